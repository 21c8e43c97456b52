/** Reads what a JSON Schema asks of one value. Any schema may come from a server, so nothing about it is assumed. */
import { isObject, type JsonObject, objectOf } from "#core/json";

const MAX_BRANCHES = 64;

export interface Shape {
  /** JSON Schema's names, with `number` for integers too. Undefined if the schema allows any, or cannot be read. */
  readonly types?: ReadonlySet<string>;
  /** The only values that it allows, if it lists them. */
  readonly values?: readonly unknown[];
  /** The schema for an object, if there is exactly one. */
  readonly object?: ObjectShape;
  /** The schema for an array's items, if there is exactly one. */
  readonly items?: unknown;
}

export interface ObjectShape {
  readonly properties: ReadonlyMap<string, unknown>;
  readonly required: readonly unknown[];
  /** Whether it provides for other properties than those it names, forbids them, or does not say. */
  readonly others: "expected" | "forbidden" | "unstated";
}

function typeOf(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

/** A call's arguments are compared with their schema several times on their way to the tool. */
const known = new WeakMap<object, { root: unknown; shape: Shape }>();

/** `root` is the whole schema, in which references are looked up. */
export function shapeOf(schema: unknown, root: unknown): Shape {
  if (!isObject(schema)) return {};
  const earlier = known.get(schema);
  if (earlier && earlier.root === root) return earlier.shape;
  const shape = readShape(schema, root);
  known.set(schema, { root, shape });
  return shape;
}

function readShape(schema: JsonObject, root: unknown): Shape {
  const branches = branchesOf(schema, root);
  if (!branches || branches.some((branch) => typesOf(branch).length === 0)) return {};
  const only = (type: string): JsonObject | undefined => {
    const [first, second] = branches.filter((branch) => typesOf(branch).includes(type));
    return second ? undefined : first;
  };
  const lists = branches.filter(({ type }) => type !== "null").map(valuesOf);
  const object = only("object");
  return {
    types: new Set(branches.flatMap(typesOf)),
    values: lists.every(Boolean) ? lists.flat() : undefined,
    object: object && objectShape(object),
    items: only("array")?.items,
  };
}

/** The alternatives that a schema offers, with references followed. Undefined if they cannot be told. */
function branchesOf(schema: unknown, root: unknown): JsonObject[] | undefined {
  const branches: JsonObject[] = [];
  const queue = [schema];
  for (const [index, next] of queue.entries()) {
    if (!isObject(next) || index > MAX_BRANCHES) return undefined;
    const choice = next.anyOf ?? next.oneOf;
    if (typeof next.$ref === "string") queue.push(referenced(next.$ref, root));
    else if (next.properties) branches.push(next);
    else if (Array.isArray(choice)) queue.push(...choice);
    else if (Array.isArray(next.allOf) && next.allOf.length === 1) queue.push(next.allOf[0]);
    else branches.push(next);
  }
  return branches;
}

function referenced(pointer: string, root: unknown): unknown {
  const [start, ...keys] = pointer.split("/");
  return keys.reduce((node, key) => (isObject(node) ? node[key] : undefined), start === "#" ? root : undefined);
}

function valuesOf(branch: JsonObject): unknown[] | undefined {
  return Array.isArray(branch.enum) ? branch.enum : "const" in branch ? [branch.const] : undefined;
}

function typesOf(branch: JsonObject): string[] {
  const named = [branch.type ?? valuesOf(branch)?.map(typeOf) ?? (branch.properties ? "object" : [])].flat();
  const types = named.map((type) => (type === "integer" ? "number" : String(type)));
  return branch.nullable === true && types.length > 0 ? [...types, "null"] : types;
}

function objectShape(branch: JsonObject): ObjectShape {
  const { properties, required, additionalProperties: rest } = branch;
  const hasMore = ["patternProperties", "anyOf", "oneOf", "allOf", "if"].some((keyword) => keyword in branch);
  return {
    properties: new Map(Object.entries(objectOf(properties))),
    required: Array.isArray(required) ? required : [],
    others: hasMore || rest ? "expected" : rest === false ? "forbidden" : properties ? "unstated" : "expected",
  };
}
