import type { Diff } from "./diff.ts";

/** A line that is only a comment, or a block that holds only one. The first group is what it says. */
const COMMENT = /^(?:.*\{\s*(?=\/\*.*\*\/\s*\}))?\s*(?:\/\/+|#+|\/\*+|<!--|--|;+|%|\(\*)(.*?)(?:\*+\/.*|-->|\*\))?$/;
const DOCSTRING = /^"""\s*(\.{3}.*)"""$/;
const ELLIPSIS = /^[\s([]*(?:\.{3}|…)|(?:\.{3}|…)[\s)\]]*$/;
const REFERS_BACK =
  /\b(?:existing|rest|remain(?:s|ing|der)|unchanged|same|previous|original|other|omitted|before|keep)\b/i;
const SAYS_SO =
  /^\W*(?:(?:the )?(?:rest|remainder) of (?:the )?(?:code|file|function|class|method|implementation|module|component)s?|(?:keep )?(?:existing|previous|original) (?:code|implementation|logic|content)s?|(?:[\w ]{1,40} )?(?:remains?|stays?) (?:unchanged|the same)|(?:[\w ]{1,40} )?omitted for brevity|unchanged|same as before)(?: (?:goes )?here| (?:is |are )?(?:unchanged|the same|as before))?\W*$/i;
/** Words that an honest comment may hold too, and so count only where the text shrinks. */
const HINTS =
  /^\W*(?:(?:\.{3}|…)[\w ()]{0,40}(?:\.{3}|…)|(?:\.{3}|…) ?\(?(?:truncated|snip|etc)|(?:the )?rest of (?:the |your )?(?:\w+ )?(?:code|file|function|class|methods?|tests)(?: (?:stays?|remains?|is|are|as is|the same|unchanged|here))*|(?:keep )?existing (?:imports|methods|functions|tests|fields|routes|props|cases)(?: (?:go )?here| unchanged)?|same as above|no changes (?:below|above))\W*$/i;
const DOTS = /^(?:\.{3}|…)$/;
const DECLARES_STUB = /@(?:\w+\.)?(?:abstractmethod|overload)\b|\bclass .*\bProtocol\b/;
const MAX_PLACEHOLDER_CHARS = 200;

/** A new line such as `// ... existing code ...` or a bare `...` that stands where lines vanish, and how many do. */
export function findPlaceholder({ hunks }: Diff, path: string): { line: string; lost: number } | undefined {
  for (const { lines } of hunks) {
    const signed = (sign: string): string[] =>
      lines.flatMap((line) => (line[0] === sign && line.slice(1).trim()) || []);
    const [removed, added] = [signed("-"), signed("+")];
    const [old, kept] = [new Set(removed), new Set(added)];
    // A comment that is reworded loses no code.
    const lost = removed.filter((line) => !kept.has(line) && !isPlaceholder(line, true)).length;
    const standsIn = (line: string): boolean =>
      isPlaceholder(line, removed.length > added.length) && !(line === "..." && areDotsSyntax(path, lines));
    const line = added.find((line) => !old.has(line) && standsIn(line));
    if (line && lost > 0) return { line, lost };
  }
  return undefined;
}

/** Whether a bare `...` in this hunk is the body of a Python stub, or the end of a YAML document. */
function areDotsSyntax(path: string, lines: readonly string[]): boolean {
  if (/\.ya?ml$/.test(path)) return !lines.some((line) => /^\+\s+\.{3}\s*$/.test(line));
  return path.endsWith(".pyi") || lines.some((line) => DECLARES_STUB.test(line));
}

/** @param isShrinking Three dots alone are common in examples, and count only where the text shrinks. */
function isPlaceholder(line: string, isShrinking: boolean): boolean {
  if (line.length > MAX_PLACEHOLDER_CHARS) return false;
  const comment = (COMMENT.exec(line) ?? DOCSTRING.exec(line))?.[1]?.trim();
  if (DOTS.test(comment ?? line)) return isShrinking;
  if (comment === undefined) return /^[[(]?(?:\.{3}|…) [\w ]+(?:\.{3}|…)[\])]?$/.test(line) && REFERS_BACK.test(line);
  if (isShrinking && HINTS.test(comment)) return true;
  return (ELLIPSIS.test(comment) && REFERS_BACK.test(comment)) || SAYS_SO.test(comment);
}
