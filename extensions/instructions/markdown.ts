/** A fenced block, which may be left open, or a code span. Nothing inside either has a meaning. */
const CODE = /^[ \t>]*(`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^[ \t>]*\1[`~]*[ \t]*$|(?![\s\S]))|(`+)[^`\n][^\n]*?\2(?!`)/;
const COMMENT_OR_CODE = new RegExp(`${CODE.source}|<!--[\\s\\S]*?(?:-->|(?![\\s\\S]))`, "gm");
const IMPORT_OR_CODE = new RegExp(`${CODE.source}|(?<!\\S)@((?:\\\\ |\\S)+)`, "gm");

/** Drops `<!-- -->` comments outside code. One that is never closed stays, rather than hide the rest of the file. */
export function withoutComments(text: string): string {
  if (!text.includes("<!--")) return text;
  return text
    .replace(COMMENT_OR_CODE, (found) => (found.startsWith("<!--") && found.endsWith("-->") ? "" : found))
    .trim();
}

/** For each `@path` outside code, the paths that it may mean: as written, then without an anchor or punctuation. */
export function importsOf(text: string): string[][] {
  if (!text.includes("@")) return [];
  return [...text.matchAll(IMPORT_OR_CODE)].flatMap(([, , , written]) => {
    const path = written?.replaceAll("\\ ", " ");
    return path ? [[...new Set([path, path.replace(/#.*|[.,;:!?)]{1,3}$/, "")])].filter(Boolean)] : [];
  });
}
