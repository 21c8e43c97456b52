import { isObject, type JsonObject, parseJson } from "#core/json";

export interface Notebook {
  readonly cells: readonly JsonObject[];
  /** From nbformat 4.5 a cell must have an id, and before it must not. */
  readonly hasIds: boolean;
  readonly metadata: JsonObject;
}

/** Undefined unless the text is a notebook of nbformat 4. Any other file is read and mended as text. */
export function parseNotebook(text: string): Notebook | undefined {
  const parsed = parseJson(asStrictJson(text));
  if (!isObject(parsed) || parsed.nbformat !== 4) return undefined;
  const { cells, metadata, nbformat_minor } = parsed;
  if (!Array.isArray(cells) || !cells.every(isObject)) return undefined;
  return { cells, hasIds: Number(nbformat_minor) >= 5, metadata: isObject(metadata) ? metadata : {} };
}

/** Python writes NaN and Infinity into outputs. Each becomes a number of the same length, so offsets hold. */
export function asStrictJson(text: string): string {
  if (!/NaN|Infinity/.test(text)) return text;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|NaN|Infinity/g, (found) =>
    found.startsWith('"') ? found : "0".padEnd(found.length),
  );
}

/** nbformat stores text as one string or as a list of lines. */
export function joinLines(value: unknown): string {
  return [value ?? ""].flat().join("");
}
