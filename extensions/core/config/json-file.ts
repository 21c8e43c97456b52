import {
  applyEdits,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { errorMessage } from "#core/errors";
import { isObject, type JsonObject } from "#core/json";
import { lockFile, saveFile } from "#core/whole-file";
import { readConfigText } from "./text-file.ts";

export type JsonFile =
  { status: "missing" } | { status: "ok"; value: JsonObject; text: string } | { status: "broken"; problem: string };

/** Parses a JSON object that may have comments and trailing commas. Blank text is an empty object. */
export function parseJsonObject(text: string): Exclude<JsonFile, { status: "missing" }> {
  try {
    const strict: unknown = JSON.parse(text);
    if (isObject(strict)) return { status: "ok", value: strict, text };
  } catch {
    // The tolerant parser is many times slower, and `~/.claude.json` can run to megabytes.
  }
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split("\n").length;
    const reason = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
    return { status: "broken", problem: `line ${line}: ${reason.toLowerCase()}` };
  }
  if (value === undefined) return { status: "ok", value: {}, text };
  return isObject(value) ? { status: "ok", value, text } : { status: "broken", problem: "line 1: expected an object" };
}

export function readJsonFile(file: string): JsonFile {
  try {
    const text = readConfigText(file);
    return text === undefined ? { status: "missing" } : parseJsonObject(text);
  } catch (error) {
    return { status: "broken", problem: errorMessage(error) };
  }
}

/** The object in a file, which is empty if there is no file. Throws, naming the file, if it cannot be read. */
export function readJsonObject(file: string): JsonObject {
  const read = readJsonFile(file);
  if (read.status === "broken") throw new Error(`${file} cannot be read: ${read.problem}.`);
  return read.status === "ok" ? read.value : {};
}

/** For a file that says nothing if it is missing or broken. */
export function readJsonValues(file: string): JsonObject {
  const read = readJsonFile(file);
  return read.status === "ok" ? read.value : {};
}

/** Of each JSON file that onecode writes. One that names none, as when written by hand, has this one. */
export const FILE_VERSION = 1;

/** `readJsonFile` for a file of onecode's, where a later version cannot be trusted to mean the same. */
export function readOwnFile(file: string): JsonFile {
  const read = readJsonFile(file);
  const version = read.status === "ok" ? read.value.version : undefined;
  if (typeof version !== "number" || version <= FILE_VERSION) return read;
  return { status: "broken", problem: `it has version ${version}, which needs a newer onecode` };
}

/** The value at a dotted key, such as `permissions.allow`, or at a path. */
export function valueAt(values: unknown, key: string | readonly string[]): unknown {
  const path = typeof key === "string" ? key.split(".") : key;
  return path.reduce((at: unknown, part) => (isObject(at) && Object.hasOwn(at, part) ? at[part] : undefined), values);
}

/** Sets the value at `path`, or removes it when `value` is undefined. */
export interface JsonEdit {
  path: (string | number)[];
  value: unknown;
}

/**
 * The one writer of JSON files: locks, reads afresh, applies the edits and renames, so that concurrent writers lose
 * nothing. Comments stay. A file that does not parse, or is of a later version, is never overwritten.
 */
export async function updateJsonFile(file: string, edit: (current: JsonObject) => JsonEdit[]): Promise<void> {
  const release = await lockFile(file);
  try {
    const current = readOwnFile(file);
    if (current.status === "broken") {
      throw new Error(`${file} was left unchanged because it cannot be read (${current.problem}). Fix it and retry.`);
    }
    const edits = edit(current.status === "ok" ? current.value : {});
    if (edits.length === 0) return;
    let text = current.status === "ok" && current.text.trim() ? current.text : "{}\n";
    for (const { path, value } of edits) {
      // The library throws when asked to delete from an object that is not there.
      if (value === undefined && !holds(text, path)) continue;
      text = applyEdits(text, modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
    }
    try {
      saveFile(file, text);
    } catch (error) {
      throw new Error(`${file} could not be saved (${errorMessage(error)}).`);
    }
  } finally {
    await release();
  }
}

/** `updateJsonFile` for a file of onecode's, which gains its version with the first change. */
export function updateOwnFile(file: string, edit: (current: JsonObject) => JsonEdit[]): Promise<void> {
  return updateJsonFile(file, (current) => {
    const edits = edit(current);
    return edits.length === 0 || "version" in current ? edits : [{ path: ["version"], value: FILE_VERSION }, ...edits];
  });
}

function holds(text: string, path: JSONPath): boolean {
  const tree = parseTree(text);
  return tree !== undefined && findNodeAtLocation(tree, path) !== undefined;
}
