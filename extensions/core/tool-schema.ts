/** Tool schemas as providers take them. Fitting only loosens a schema, and puts what it drops into words. */
import { unescape as percentDecoded } from "node:querystring";
import type { Tool } from "@earendil-works/pi-ai";
import { succeeds } from "./errors.ts";
import { isObject, type JsonObject, objectOf } from "./json.ts";
import { ellipsized, plainText } from "./safe-text.ts";

/** `grammar` is for a server that may compile schemas to a grammar, as llama.cpp and all that is built on it do. */
export type SchemaDialect = "standard" | "grammar";

/** llama.cpp writes a bound out as so many rules, multiplies nested ones, and gives up at 2,000. */
const MAX_GRAMMAR_BOUND = 20;
/** References can multiply, so no more subschemas than this come from following them. */
const MAX_INLINED = 2000;
export const MAX_SCHEMA_LENGTH = 32 * 1024;

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const TYPE_NAMES: Readonly<Record<string, string>> = {
  str: "string",
  int: "integer",
  float: "number",
  bool: "boolean",
  list: "array",
  dict: "object",
};
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];
const NUMBERS = [...COUNTS, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const CHOICES = ["anyOf", "oneOf"];
/** Keywords that few providers read and some refuse. The model gets them as words. */
const RARE = ["not", "if", "then", "else", "contains", "dependencies", "dependentRequired", "dependentSchemas"];
/** A lookaround, or an escape that the regular expressions of Python or Go lack. */
const UNPORTABLE_PATTERN = /\(\?[<=!]|\\[pPkuc0-9]|\[\^?\]/;

interface Walk {
  readonly root: JsonObject;
  readonly dialect: SchemaDialect;
  /** The references that are being followed. */
  readonly within: readonly string[];
  readonly inlined: { count: number };
}

/** Every agent declares the same tools. */
const converted: Record<SchemaDialect, WeakMap<object, JsonObject>> = {
  standard: new WeakMap(),
  grammar: new WeakMap(),
};

/** The tool with a schema in the part of draft 2020-12 that every provider takes. What that cannot say, it describes. */
export function fitTool(tool: Tool, dialect: SchemaDialect): Tool {
  const root = tool.parameters as JsonObject;
  const whole = converted[dialect].get(root) ?? convert(root, { root, dialect, within: ["#"], inlined: { count: 0 } });
  converted[dialect].set(root, whole);
  const { anyOf, enum: _enum, description, ...parameters } = whole;
  const forms = Array.isArray(anyOf) ? anyOf.filter(isObject) : [];
  const notes = [tool.description, description === tool.description ? undefined : description, describeForms(forms)];
  return {
    ...tool,
    description: notes.filter(Boolean).join("\n"),
    parameters: {
      ...parameters,
      type: "object",
      properties: forms.length > 0 ? propertiesOfAll([parameters, ...forms]) : propertiesOf(parameters),
    },
  };
}

/** The tool with its schema in its description, where no provider can object to it. */
export function describeTool(tool: Tool): Tool {
  const isLong = JSON.stringify(tool.parameters).length > MAX_SCHEMA_LENGTH;
  const bare = JSON.stringify(tool.parameters, (key, value) =>
    isLong && key === "description" && typeof value === "string" ? undefined : value,
  );
  return {
    name: tool.name,
    description: `${tool.description}\nIts arguments follow this JSON Schema: ${ellipsized(plainText(bare), MAX_SCHEMA_LENGTH)}`,
    parameters: { type: "object", properties: {}, additionalProperties: true },
  };
}

function convert(given: unknown, walk: Walk): JsonObject {
  if (!isObject(given)) return typeof given === "string" ? convert({ type: given }, walk) : {};
  if (walk.within.length > 1) walk.inlined.count++;
  const { $ref, allOf, ...own } = given;
  const parts = [
    ...(typeof $ref === "string" ? [follow($ref, walk)] : []),
    ...(Array.isArray(allOf) ? allOf.map((part) => convert(part, walk)) : []),
  ];
  const schema = [...parts, convertKeywords(modernized(own), walk)].reduce(merged);
  if ([schema.type].flat().includes("array")) schema.items ??= {};
  return schema;
}

function follow(ref: string, walk: Walk): JsonObject {
  const target = ref.startsWith("#") ? resolve(walk.root, ref) : undefined;
  if (!walk.within.includes(ref) && walk.inlined.count < MAX_INLINED && target !== undefined) {
    return convert(target, { ...walk, within: [...walk.within, ref] });
  }
  const name = ref === "#" ? "the arguments as a whole" : ref.split("/").at(-1);
  return convert({ type: isObject(target) ? target.type : undefined, description: `Shaped like ${name}.` }, walk);
}

function resolve(root: JsonObject, ref: string): unknown {
  const steps = ref.split("/").slice(1);
  if (steps.length === 0) return ref === "#" ? root : undefined;
  return steps
    .map((step) => percentDecoded(step).replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce<unknown>((at, key) => (at && Object.hasOwn(at, key) ? (at as JsonObject)[key] : undefined), root);
}

/** Respells what older drafts and OpenAPI say in another way. */
function modernized(old: JsonObject): JsonObject {
  const schema = { ...old };
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (schema[flag] !== true) continue;
    schema[flag] = schema[bound];
    delete schema[bound];
  }
  if (schema.nullable === true && schema.type) schema.type = [schema.type, "null"].flat();
  const marked = Object.entries(propertiesOf(schema)).filter(([, each]) => isObject(each) && each.required === true);
  if (marked.length > 0) schema.required = [...namesIn(schema.required), ...marked.map(([name]) => name)];
  const tuple = [schema.prefixItems, schema.items].find(Array.isArray);
  if (tuple) {
    const rest = [schema.additionalItems, schema.items].filter(isObject);
    schema.items = anyOfThese([...tuple, ...rest]);
    const order = tuple.map((item) => (isObject(item) && (item.title ?? item.type)) || "any");
    if (new Set(order).size > 1) schema.description = withNote(schema.description, `In order: ${order.join(", ")}.`);
  }
  return schema;
}

/** Keeps the keywords that mean something to a model, if their values are of the right type. */
function convertKeywords(given: JsonObject, walk: Walk): JsonObject {
  const isGrammar = walk.dialect === "grammar";
  const schema: JsonObject = {};
  const notes: string[] = [];
  for (const [key, value] of Object.entries(given)) {
    const isLargeBound = COUNTS.includes(key) && Number(value) > MAX_GRAMMAR_BOUND;
    const isHardPattern = key === "pattern" && typeof value === "string" && (isGrammar || !isPortable(value));
    if (RARE.includes(key) || isHardPattern || (isGrammar && isLargeBound)) {
      notes.push(`${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
      continue;
    }
    const converted = convertValue(key, value, walk);
    // Ollama reads neither `const` nor `oneOf`, and two loosened choices of a `oneOf` might both match.
    if (isGrammar && key === "const" && converted !== undefined) schema.enum = [converted];
    else if (converted !== undefined) schema[key === "oneOf" ? "anyOf" : key] = converted;
  }
  if (notes.length > 0) schema.description = withNote(schema.description, `(${notes.join("; ")})`);
  return schema;
}

function convertValue(key: string, value: unknown, walk: Walk): unknown {
  // Generators give an integer the bounds of its type, which say nothing, and which llama.cpp cannot hold.
  if (NUMBERS.includes(key))
    return typeof value === "number" && Math.abs(value) < Number.MAX_SAFE_INTEGER ? value : undefined;
  if (CHOICES.includes(key)) return nonEmpty(value)?.map((choice) => convert(choice, walk));
  switch (key) {
    case "type":
      return typeOf(value);
    case "properties":
    case "patternProperties": {
      const allowed = Object.entries(objectOf(value)).filter(([, each]) => each !== false);
      return Object.fromEntries(allowed.map(([name, each]) => [name, convert(each, walk)]));
    }
    case "required":
      return Array.isArray(value) ? namesIn(value) : undefined;
    case "items":
      return convert(value, walk);
    case "additionalProperties":
      return typeof value === "boolean" ? value : convert(value, walk);
    case "enum":
    case "examples":
      return nonEmpty(value);
    case "uniqueItems":
    case "deprecated":
      return value === true || undefined;
    case "title":
    case "description":
    case "format":
    case "pattern":
      return typeof value === "string" ? value : undefined;
    default:
      return key === "const" || key === "default" ? value : undefined;
  }
}

function typeOf(value: unknown): string | string[] | undefined {
  const names = namesIn([value].flat()).map((name) => TYPE_NAMES[name.toLowerCase()] ?? name.toLowerCase());
  const types = [...new Set(names)];
  if (!types.every((type) => TYPES.includes(type))) return undefined;
  return types.length > 1 ? types : types[0];
}

function isPortable(pattern: string): boolean {
  return succeeds(() => new RegExp(pattern)) && !UNPORTABLE_PATTERN.test(pattern);
}

/** Both schemas at once, as near as one can say it. The later wins a conflict. */
function merged(first: JsonObject, second: JsonObject): JsonObject {
  const schema = { ...first, ...second };
  if (first.properties && second.properties) schema.properties = { ...propertiesOf(first), ...propertiesOf(second) };
  if (first.required && second.required) schema.required = namesIn([first.required, second.required].flat());
  return schema;
}

/** No provider takes a choice at the root, so every form's properties are offered, and the forms are described. */
function propertiesOfAll(forms: readonly JsonObject[]): JsonObject {
  const all = Map.groupBy(
    forms.flatMap((form) => Object.entries(propertiesOf(form))),
    ([name]) => name,
  );
  return Object.fromEntries([...all].map(([name, entries]) => [name, anyOfThese(entries.map(([, each]) => each))]));
}

function anyOfThese(schemas: readonly unknown[]): unknown {
  const kinds = [...new Map(schemas.map((each) => [JSON.stringify(each), each])).values()];
  return kinds.length > 1 ? { anyOf: kinds } : kinds[0];
}

function describeForms(forms: readonly JsonObject[]): string | undefined {
  const lines = forms.map((form) => {
    const required = namesIn(form.required);
    const properties = propertiesOf(form);
    const fields = namesIn([...Object.keys(properties), ...required]).map((name) => {
      const { const: fixed, enum: values = [fixed] } = isObject(properties[name]) ? properties[name] : {};
      const value = Array.isArray(values) && values.length === 1 ? JSON.stringify(values[0]) : undefined;
      return `${name}${required.includes(name) ? "" : "?"}${value ? `: ${value}` : ""}`;
    });
    return `{${fields.join(", ")}}`;
  });
  return lines.length > 0 ? `The arguments take one of these forms: ${lines.join(" or ")}` : undefined;
}

function propertiesOf({ properties }: JsonObject): JsonObject {
  return objectOf(properties);
}

function namesIn(list: unknown): string[] {
  return [...new Set((Array.isArray(list) ? list : []).filter((name) => typeof name === "string"))];
}

function nonEmpty(value: unknown): unknown[] | undefined {
  return Array.isArray(value) && value.length > 0 ? value : undefined;
}

function withNote(description: unknown, note: string): string {
  return typeof description === "string" && description ? `${description} ${note}` : note;
}
