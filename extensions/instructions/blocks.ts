import type { Instructions } from "./load.ts";

/**
 * How a file stands in a notice. A resumed session reads these blocks back to learn what the model has been told, so
 * the text inside cannot open or close one, and is escaped as the notice's frame would escape it.
 */
export function toBlock({
  file,
  kind,
  text,
  importedBy,
  scope,
}: Omit<Instructions, "kind"> & { kind: string }): string {
  const attributes = { file, kind: importedBy ? "import" : kind, paths: scope?.globs.join(", ") };
  const head = Object.entries(attributes).flatMap(([name, value]) => (value ? `${name}=${quote(value)}` : []));
  const body = text.replace(/<(?=\s*\/?\s*(?:instructions|system-reminder))/gi, "&lt;");
  return `<instructions ${head.join(" ")}>\n${body}\n</instructions>`;
}

const quote = (value: string): string => JSON.stringify(value).replaceAll("<", "\\u003c");

/** Says that a file which was stated holds no longer. */
export function toWithdrawal(file: string): string {
  return toBlock({ file, kind: "withdrawn", text: "This file no longer applies." });
}

const BLOCK =
  /^<instructions file=("(?:[^"\\\n]|\\["\\bfnrt]|\\u[0-9a-f]{4})*") kind="(\w+)".*>\n[\s\S]*?\n<\/instructions>$/gm;

/** The latest block of each file that still holds. */
export function blocksIn(texts: readonly string[]): Map<string, string> {
  const blocks = new Map<string, string>();
  for (const [block, quoted = '""', kind] of texts.flatMap((text) => [...text.matchAll(BLOCK)])) {
    if (kind === "withdrawn") blocks.delete(JSON.parse(quoted));
    else blocks.set(JSON.parse(quoted), block);
  }
  return blocks;
}

/** A block without the line that names its file. */
export function bodyOf(block: string): string {
  return block.slice(block.indexOf("\n"));
}

export function isImport(block: string): boolean {
  return block.slice(0, block.indexOf("\n")).includes('" kind="import"');
}
