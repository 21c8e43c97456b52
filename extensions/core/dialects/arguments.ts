/** A call's arguments on their way from the model to the gate. */
import { validateToolArguments } from "@earendil-works/pi-ai";
import type { TSchema } from "typebox";
import { errorMessage } from "#core/errors";
import { isObject, type JsonObject } from "#core/json";
import { ellipsized, plainLine } from "#core/safe-text";
import { ALIASES, type Aliases, COMMON_ARGUMENTS, DESCRIPTIVE } from "./aliases.ts";
import { splitEcho } from "./echo.ts";
import { isAmong } from "./fold.ts";
import { repaired, unwrapped } from "./repair.ts";
import { shapeOf } from "./shape.ts";

const MAX_PROBLEMS_LENGTH = 1000;
const MAX_SIGNATURE_LENGTH = 1500;
const MAX_SIGNATURE_DEPTH = 5;
const MAX_NAMES_LENGTH = 200;

const unknownOnceChecked = new WeakMap<JsonObject, readonly string[]>();

export interface Callable {
  readonly name: string;
  readonly parameters: TSchema;
  /** The tool's own repairs, which follow the general ones. */
  prepareArguments?(input: unknown): unknown;
}

export interface Prepared {
  readonly input: JsonObject;
  /** The arguments that the tool does not declare, as paths. A tool of ours runs without them; a server gets them. */
  readonly unknown: readonly string[];
}

/** Arguments in any dialect, in the tool's own names and forms. Idempotent, and drops nothing that has a meaning. */
export function translateArguments({ name, parameters }: Callable, given: JsonObject): JsonObject {
  const aliases = ALIASES.get(name);
  const synonyms = aliases ? (aliases.arguments ?? {}) : COMMON_ARGUMENTS;
  const input = repaired(unwrapped(given, parameters), parameters, synonyms);
  return aliases?.reshape ? repaired(aliases.reshape(input, synonyms), parameters, synonyms) : input;
}

/** Reads a `timeout` too large to be seconds as milliseconds. Only for what a model wrote, and only once. */
export function withTimeoutInSeconds(name: string, input: JsonObject): JsonObject {
  const timeout = Number(input.timeout);
  return timeout > (ALIASES.get(name)?.maxSeconds ?? timeout) ? { ...input, timeout: timeout / 1000 } : input;
}

/** The input to judge and run. Throws what the model needs for its next try if there is none. */
export function prepareArguments(tool: Callable, given: JsonObject): Prepared {
  const { name, parameters } = tool;
  const aliases = ALIASES.get(name);
  const translated = translateArguments(tool, given);
  const found: Findings = { root: parameters, aliases, unknown: [], nulls: [] };
  const input = sift(tool.prepareArguments?.(translated) ?? translated, parameters, [], found) as JsonObject;
  const { stoppedBy } = aliases ?? {};
  const stoppers = found.unknown.filter(
    (path) => stoppedBy === "any" || (isAmong(path, stoppedBy) && translated[path]),
  );
  if (stoppers.length > 0) {
    const problem = `${name} does not take ${listed(stoppers)}, so nothing ran. Leave that out or get its effect another way.`;
    throw new Error(`${problem}\n${signatureOf(tool)}`);
  }
  // pi would turn each of these into the text "null", 0 or false.
  if (found.nulls.length > 0) {
    const problem = `Validation failed for tool "${name}":\n  - ${listed(found.nulls)}: must not be null. For no text, give ""`;
    throw new Error(`${problem}\n${signatureOf(tool)}`);
  }
  try {
    validateToolArguments(
      { description: "", name, parameters },
      { type: "toolCall", id: "", name, arguments: input as never },
    );
  } catch (error) {
    const also = found.unknown.length > 0 ? `\n  - ${listed(found.unknown)}: not among its arguments` : "";
    throw new Error(withoutEcho(tool, errorMessage(error), also));
  }
  unknownOnceChecked.set(given, found.unknown);
  return { input, unknown: found.unknown };
}

/** `Prepared.unknown`, without checking a call's arguments for a second time. */
export function unknownArguments(tool: Callable, given: JsonObject): readonly string[] {
  return unknownOnceChecked.get(given) ?? prepareArguments(tool, given).unknown;
}

/** pi's word on invalid arguments, with the tool's own in place of those that the model has just written. */
export function withoutEcho(tool: Callable, message: string, more = ""): string {
  const { problems } = splitEcho(message);
  return `${ellipsized(problems, MAX_PROBLEMS_LENGTH)}${more}\n${signatureOf(tool)}`;
}

/** What a result says of `Prepared.unknown`. */
export function unknownNote(tool: Callable, unknown: readonly string[]): string {
  const effect = ALIASES.has(tool.name) ? "it ran without that" : "that may have had no effect";
  return `${tool.name} does not take ${listed(unknown)}, so ${effect}. ${signatureOf(tool)}`;
}

function listed(paths: readonly string[]): string {
  return ellipsized(plainLine(paths.join(", ")), MAX_NAMES_LENGTH);
}

interface Findings {
  readonly root: unknown;
  /** Undefined for a tool whose schema someone else wrote, and whose unknown arguments are therefore passed on. */
  readonly aliases: Aliases | undefined;
  readonly unknown: string[];
  readonly nulls: string[];
}

/** The value without the arguments that are not to reach the tool. */
function sift(value: unknown, schema: unknown, path: readonly string[], found: Findings): unknown {
  const { types, object, items } = shapeOf(schema, found.root);
  if (value === null && types?.has("null") === false) found.nulls.push(path.join("."));
  if (Array.isArray(value)) return value.map((item, index) => sift(item, items, [...path, String(index)], found));
  if (!isObject(value) || !object) return value;
  const { aliases } = found;
  const entries = Object.entries(value).flatMap(([key, field]): [string, unknown][] => {
    if (object.properties.has(key)) return [[key, sift(field, object.properties.get(key), [...path, key], found)]];
    if (object.others === "expected" || aliases?.undeclared?.includes(key)) return [[key, field]];
    const saysNothing = isEmpty(field) || isAmong(key, DESCRIPTIVE) || isAmong(key, aliases?.ignored);
    if (!saysNothing) found.unknown.push([...path, key].join("."));
    return aliases || (saysNothing && object.others === "forbidden") ? [] : [[key, field]];
  });
  return Object.fromEntries(entries);
}

function isEmpty(value: unknown): boolean {
  return (
    value === null ||
    value === undefined ||
    value === "" ||
    (typeof value === "object" && Object.keys(value).length === 0)
  );
}

/** Such as `Its arguments: {path: string, limit?: number}`. */
function signatureOf({ parameters }: Callable): string {
  function describe(schema: unknown, depth: number): string {
    const { types, values, object, items } = shapeOf(schema, parameters);
    if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
    const named = [...(types ?? ["any"])].map((type) => {
      if (depth >= MAX_SIGNATURE_DEPTH) return type;
      if (type === "array") return `[${describe(items, depth + 1)}]`;
      if (type !== "object" || !object || (object.others === "expected" && object.properties.size === 0)) return type;
      const fields = [...object.properties].map(
        ([key, field]) => `${key}${object.required.includes(key) ? "" : "?"}: ${describe(field, depth + 1)}`,
      );
      return `{${fields.join(", ")}}`;
    });
    return named.join(" | ");
  }
  return `Its arguments: ${ellipsized(describe(parameters, 0), MAX_SIGNATURE_LENGTH)}`;
}
