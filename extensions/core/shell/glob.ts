import { isAbsolute } from "node:path";
import { Minimatch, unescape as unescapeGlob } from "minimatch";
import { isPresent, namesIn } from "../paths.ts";
import type { Word } from "./types.ts";
import { literalWord, unknownWord } from "./words.ts";

const MAX_MATCHES = 1000;
const AS_BASH = { nobrace: true, noext: true, noglobstar: true, nonegate: true, nocomment: true };

/** The words that a glob becomes in `cwd` as the disk is now. One with too many matches becomes an unknown word. */
export function expandGlob(word: Word, cwd: string, maxMatches = MAX_MATCHES): Word[] {
  if (!word.glob) return [word];
  if (word.glob.length > 1024 || /(?:\*[^*/]+){6}/.test(word.glob)) return [unknownWord(word.text)]; // Slow to match.
  const onDisk = (path: string): string => (isAbsolute(path) ? path : `${cwd}/${path}`);
  let paths = [""];
  for (const [index, segment] of word.glob.split("/").entries()) {
    const folders = index === 0 ? paths : paths.map((path) => `${path}/`);
    const pattern = /[*?[]/.test(segment) ? new Minimatch(segment, AS_BASH) : undefined;
    paths = folders.flatMap((folder) => {
      if (!pattern) return [folder + unescapeGlob(segment)];
      // Before version 5.2, Bash matches `..` with `.*`.
      const entries = namesIn(onDisk(folder)).filter((name) => pattern.match(name));
      return (/^\.[*?.]\**$/.test(segment) ? ["..", ...entries] : entries).map((name) => folder + name);
    });
    if (paths.length > maxMatches) return [unknownWord(word.text)];
  }
  const found = paths.filter((path) => isPresent(onDisk(path)));
  // Such a name is taken for an option, and what it then does depends on the order of the names.
  if (found.some((path) => path.startsWith("-"))) return [...found.map(literalWord), unknownWord(word.text)];
  return found.length > 0 ? found.map(literalWord) : [literalWord(word.shape)];
}
