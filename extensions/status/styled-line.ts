// biome-ignore-all lint/suspicious/noControlCharactersInRegex: it tells colours from other escape sequences
import type { Env } from "#core/process";
import { plainText } from "#core/safe-text";

/** A change of style, or an end of a hyperlink to a web page or a file. */
const STYLE = /(\x1b\[[\d;:]*m|\x1b\]8;[\w=:-]*;(?:(?:https?|file):[!-~]*)?(?:\x07|\x1b\\))/;
const RESET = "\x1b[0m";
const END_LINK = "\x1b]8;;\x07";

/** One line from a status command or another extension. It keeps its colours and links, and can do nothing else. */
export function styledLine(text: string, env: Env): string {
  const parts = text.split(STYLE);
  const plain = (part: string): string => plainText(part).replace(/[\n\t]/g, " ");
  if (env.NO_COLOR || parts.length === 1) return plain(text).trimEnd();
  const line = parts.map((part, index) => (index % 2 === 1 ? part : plain(part))).join("");
  return line + (line.includes("\x1b]8") ? END_LINK : "") + RESET;
}
