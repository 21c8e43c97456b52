/** The files behind a word that another command fills in, found by running that command's listing. */
import { lstatSync } from "node:fs";
import { basename, dirname } from "node:path";
import { attempt } from "#core/errors";
import { isReadOnly } from "#core/shell/effects";
import { expandGlob } from "#core/shell/glob";
import { type Listing, UNKNOWN, type Word } from "#core/shell/types";
import { literalWord } from "#core/shell/words";
import type { Files } from "./files.ts";
import { isOwnRepository } from "./git-files.ts";
import { below, type Place } from "./places.ts";
import type { Survey } from "./survey.ts";

/** Every path that a listing may yield. Undefined if that cannot be told. */
export function listedPaths({ source, stages, exact }: Listing, { files, probe }: Survey): string[] | undefined {
  if (source.program === "git" && !isOwnRepository(source, files)) return undefined;
  const paths = new Set<string>();
  for (const cwd of source.cwds) {
    let output: string | undefined;
    for (const words of stages) {
      const argv = words.flatMap((word) => expandGlob(word, cwd)).map(({ value }) => value);
      if (argv.includes(undefined)) return undefined;
      output = probe.run(argv as string[], cwd, output)?.output;
      if (output === undefined) return undefined;
    }
    // A name that is not UTF-8 cannot be looked up again.
    if (output?.includes("\ufffd")) return undefined;
    for (const name of output?.split(exact ? "\0" : /[\0\n]/) ?? []) {
      for (const path of exact ? [name] : readings(name, cwd)) paths.add(path);
    }
  }
  paths.delete("");
  return [...paths];
}

/** What xargs or the shell may make of a line: they split it at blanks, and one unquotes it where the other globs. */
function readings(line: string, cwd: string): string[] {
  if (!/[\s"'\\*?[]/.test(line)) return [line];
  const fields = [line, line.trim(), ...(line.match(/(?:"[^"]*"|'[^']*'|\\.|\S)+/g) ?? []), ...line.split(/\s+/)];
  return fields.flatMap((field) => [
    field,
    field.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, "$1$2$3"),
    ...(/[*?[]/.test(field) ? expandGlob({ ...literalWord(field), glob: field }, cwd) : []).map(({ shape }) => shape),
  ]);
}

/**
 * Of the files that a word stands for, those that need a judgement: most lie in a working directory under no rule.
 * Undefined if the files cannot be told, or one of them would be taken for an option.
 */
export function notableListed(word: Word, cwd: string, survey: Survey): Place[] | undefined {
  const { files, earlier, probe } = survey;
  const isDiskAsSeen = isReadOnly({ commands: earlier, obstacles: [], incomplete: false });
  const listed = word.listing && isDiskAsSeen ? listedPaths(word.listing, survey) : undefined;
  const paths = listed?.map((name) => word.shape.replaceAll(UNKNOWN, () => name));
  if (!paths || paths.some((path) => path.startsWith("-") || path.includes(UNKNOWN))) return undefined;
  const isRestricted = files.restrictions("read").length > 0;
  const notable: Place[] = [];
  // With no operand at all, a search takes the directory.
  for (const path of paths.length > 0 ? paths : ["."]) {
    if (probe.isSpent()) return undefined;
    const { place, isFolder } = look(path, cwd, files);
    const isPlain = files.isWorking(place) && files.objections("read", place).length === 0;
    if (!isPlain || (isFolder && isRestricted)) notable.push(place);
  }
  return notable;
}

/** Only a link is followed by itself: `locate` remembers the folders, which thousands of files share. */
function look(path: string, cwd: string, files: Files): { place: Place; isFolder: boolean } {
  const place = below(files.locate(dirname(path), cwd), basename(path));
  // What is missing or closed to us is judged by its name.
  const stats = /^\.{0,2}$/.test(basename(path)) ? undefined : attempt(() => lstatSync(place.real));
  if (stats && !stats.isSymbolicLink()) return { place, isFolder: stats.isDirectory() };
  return { place: files.locate(path, cwd), isFolder: true };
}
