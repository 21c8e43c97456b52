import { isObject, parseJson } from "#core/json";
import { plainLine, plainText } from "#core/safe-text";
import { counted } from "#ui/format";

const MAX_DEPTH = 12;
const VALUE_LENGTH = 60;
/** Longer text is shown as it is, which is cheaper than finding out whether it is JSON. */
const MAX_JSON_LENGTH = 200_000;

/** A copy of JSON in which every string is safe for a terminal. */
export function plainData<T>(data: T): T;
export function plainData(data: unknown): unknown {
  if (typeof data === "string") return plainText(data);
  if (Array.isArray(data)) return data.map(plainData);
  if (!isObject(data) || Object.getPrototypeOf(data) !== Object.prototype) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [plainText(key), plainData(value)]));
}

/** A call's arguments on one line: a lone value by itself, and otherwise `key: value, …`. */
export function argumentSummary(input: unknown): string {
  const entries = isObject(input) ? Object.entries(input) : [];
  const [first] = entries;
  if (entries.length === 1 && typeof first?.[1] === "string") return first[1];
  return entries.map(([key, value]) => `${key}: ${brief(value)}`).join(", ");
}

function brief(value: unknown): string {
  if (Array.isArray(value) && value.some(isNested)) return counted(value.length, "item");
  const text = isObject(value) ? `{${Object.keys(value).join(", ")}}` : [value].flat().join(" ");
  return text.length > VALUE_LENGTH ? `${plainLine(text.slice(0, VALUE_LENGTH)).toWellFormed()}…` : plainLine(text);
}

/** Text that is a JSON object or list as an outline, and any other text as it is. */
export function readable(text: string): string {
  if (text.length > MAX_JSON_LENGTH || !/^\s*[[{]/.test(text)) return text;
  const data = parseJson(text);
  return data === undefined ? text : outline(data).join("\n");
}

/** JSON as indented `key: value` lines. */
export function outline(data: unknown, depth = 0): string[] {
  if (!isNested(data)) return String(data).split("\n");
  if (depth >= MAX_DEPTH) return ["…"];
  const entries = Object.entries(data);
  if (entries.length === 0) return ["(none)"];
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  return entries.flatMap(([key, value]) => {
    const [first = "", ...rest] = outline(value, depth + 1);
    if (Array.isArray(data)) return [`- ${first}`, ...indented(rest)];
    const isInline = rest.length === 0 && (!isNested(value) || Object.keys(value).length === 0);
    return isInline ? [`${key}: ${first}`] : [`${key}:`, ...indented([first, ...rest])];
  });
}

function isNested(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}
