import { stripVTControlCharacters } from "node:util";
import { isObject, type JsonObject } from "#core/json";
import { counted } from "#ui/format";
import { joinLines, parseNotebook } from "./notebook.ts";

/** For all the outputs of one cell together. */
const MAX_OUTPUT_CHARS = 1500;

/** A notebook as its cells, with their outputs shortened. Undefined if the text is not a notebook. */
export function renderNotebook(text: string): string | undefined {
  const notebook = parseNotebook(text);
  if (!notebook) return undefined;
  const { cells, metadata } = notebook;
  const kernel = isObject(metadata.kernelspec) ? `, kernel ${metadata.kernelspec.name}` : "";
  const heading = `[Notebook, ${counted(cells.length, "cell")}${kernel}. Change it with notebook_edit.]`;
  return [heading, ...cells.map(renderCell)].join("\n");
}

/** A notebook for a diff: each cell's source under a heading that does not change when other cells move. */
export function cellSources(text: string): string {
  const cells = parseNotebook(text)?.cells.map(({ id, cell_type, source, outputs }) => {
    const hasOutput = Array.isArray(outputs) && outputs.length > 0;
    return `# %% [${cell_type}]${typeof id === "string" ? ` ${id}` : ""}\n${joinLines(source)}\n${hasOutput ? "# (output)\n" : ""}`;
  });
  return cells?.join("") ?? text;
}

function renderCell({ id, cell_type, source, outputs }: JsonObject, index: number): string {
  const shown = Array.isArray(outputs) ? outputs.filter(isObject).map(renderOutput).join("\n") : "";
  return [
    `<cell index="${index}"${typeof id === "string" ? ` id="${id}"` : ""} type="${cell_type}">`,
    joinLines(source),
    ...(shown ? ["<output>", shorten(shown), "</output>"] : []),
    "</cell>",
  ].join("\n");
}

function renderOutput(output: JsonObject): string {
  const plain = (text: string): string => stripVTControlCharacters(text).trimEnd();
  if (output.output_type === "stream") return plain(joinLines(output.text));
  if (output.output_type === "error") {
    return plain([`${output.ename}: ${output.evalue}`, output.traceback ?? []].flat().join("\n"));
  }
  const { "text/plain": text, ...others } = isObject(output.data) ? output.data : ({} as JsonObject);
  const omitted = Object.keys(others).map((type) => `[${type} not shown]`);
  return [plain(joinLines(text)), ...omitted].filter(Boolean).join("\n");
}

function shorten(text: string): string {
  if (text.length <= MAX_OUTPUT_CHARS) return text;
  const half = MAX_OUTPUT_CHARS / 2;
  const gap = `[${text.length - MAX_OUTPUT_CHARS} characters left out]`;
  return `${text.slice(0, half)}\n${gap}\n${text.slice(-half)}`.toWellFormed();
}
