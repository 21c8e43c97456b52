import { attempt } from "./errors.ts";
export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Outside data as an object. Anything else has no fields. */
export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** Undefined if the text is not JSON, as a line is that a crash has torn. */
export function parseJson(text: string): unknown {
  return attempt(() => JSON.parse(text));
}

/** The object in a model's reply, which may have words or a fence around it. Empty if there is none. */
export function objectIn(text: string): JsonObject {
  return objectOf(parseJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)));
}

export function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value)) {
    for (const child of Object.values(Object.freeze(value))) deepFreeze(child);
  }
  return value;
}
