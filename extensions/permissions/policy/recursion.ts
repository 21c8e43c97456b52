/** The files below a folder that a command searches, copies or removes whole. */
import { type Dirent, readdirSync } from "node:fs";
import ignore from "ignore";
import { attempt } from "#core/errors";
import { isFolder } from "#core/paths";
import { GREP_RECURSES } from "#core/shell/effects";
import { readGitCall } from "#core/shell/git";
import { type Arguments, hasOption, names, readArguments } from "#core/shell/options";
import { PROGRAMS } from "#core/shell/programs";
import type { Command } from "#core/shell/types";
import type { Use } from "./files.ts";
import { below, type Place } from "./places.ts";
import { bindingRule, restrictedAmong, type Survey } from "./survey.ts";
import type { Judgement } from "./types.ts";

/** The options by which ripgrep chooses its files. */
const RG_SELECTS =
  /^(?:-[gtTuLd.]|--(?:i?glob|glob-case-insensitive|type(?:-not|-add|-clear)?|(?:no-)?(?:hidden|follow|ignore[\w-]*|require-git)|unrestricted|max-?depth|no-config))$/;
/** Programs that read all of a folder which they are given, by the arguments with which they do. */
const READS_FOLDERS: Readonly<Record<string, RegExp>> = {
  cp: /^/,
  diff: /^/,
  ag: /^/,
  ack: /^/,
  rsync: /^/,
  scp: /^/,
  zip: /^/,
  tar: /^-?[a-zA-Z]*[cru]|(?:^| )(?:-[a-zA-Z]*c|--create)/,
};

/** How a command goes through a folder. */
interface Descent {
  /** Patterns for the only files that it takes, and for the files and the folders that it leaves out. */
  readonly only?: readonly string[];
  readonly skipsFiles?: readonly string[];
  readonly skipsFolders?: readonly string[];
  readonly followsLinks?: boolean;
}

/** Looks below a folder for a file that a deny or ask rule covers. `arrival` is where a copy of the folder goes. */
export function restrictedBelow(
  command: Command,
  use: Use,
  root: Place,
  survey: Survey,
  arrival?: Place,
): Judgement | undefined {
  if (!bindingRule(use, survey) || !isFolder(root.real)) return undefined;
  if (use === "read" && command.program === "rg") return restrictedForRipgrep(command, root, survey);
  const descent = use === "write" ? {} : descentOf(command);
  const key = JSON.stringify([use, root, arrival, descent]);
  if (!descent || survey.cleared.has(key)) return undefined;
  const found = restrictedAmong(walk(root, arrival ?? root, use, descent, survey), use, command, survey);
  if (!found) survey.cleared.add(key);
  return found;
}

/** Nearest first. It yields only what a rule covers, as it will lie below `as`. */
function* walk(root: Place, as: Place, use: Use, descent: Descent, { files, probe }: Survey): Generator<Place> {
  const { only = [], skipsFiles = [], skipsFolders = [], followsLinks } = descent;
  const [isWanted, skipsFile, skipsFolder] = [matcher(only), matcher(skipsFiles), matcher(skipsFolders)];
  const takes = (path: string): boolean => !skipsFile(path) && (only.length === 0 || isWanted(path));
  const folders = [{ path: "", source: root.real, place: as }];
  const entered = new Set([root.real]);
  for (const folder of folders) {
    if (probe.isSpent()) return;
    if (!followsLinks && !files.mayRestrictBelow(use, folder.place)) continue;
    for (const entry of entriesOf(folder.source)) {
      const path = folder.path + entry.name;
      const isLink = followsLinks && entry.isSymbolicLink();
      const place = isLink ? files.locate(entry.name, folder.place.written) : below(folder.place, entry.name);
      if (!(isLink ? isFolder(place.real) : entry.isDirectory())) {
        if (files.restriction(use, place) && takes(path)) yield place;
      } else if (!skipsFolder(`${path}/`) && !(isLink && entered.has(place.real))) {
        if (isLink) entered.add(place.real);
        folders.push({ path: `${path}/`, source: `${folder.source}/${entry.name}`, place });
      }
    }
  }
}

function matcher(patterns: readonly string[]): (path: string) => boolean {
  if (patterns.length === 0) return () => false;
  const test = ignore({ allowRelativePaths: true, ignoreCase: false }).add([...patterns]);
  return (path) => test.ignores(path);
}

function argumentsOf({ program = "", words }: Command): Arguments {
  const { text = "--exclude", read = "" } = PROGRAMS.get(program) ?? {};
  return readArguments(words.slice(1), names(`${text} ${read}`));
}

/** Undefined for a command that does not read the contents of a whole folder. */
function descentOf(command: Command): Descent | undefined {
  const { program = "", words } = command;
  const parsed = argumentsOf(command);
  // By whole names: `--exclude` is not short for `--exclude-dir`.
  const given = (name: string): string[] =>
    parsed.options.flatMap((option) => (option.name === name && option.value?.value) || []);
  if (/^[ef]?grep$/.test(program)) {
    if (!hasOption(parsed, GREP_RECURSES)) return undefined;
    const filters = parsed.options.filter(({ name }) => name === "--include" || name === "--exclude");
    // The last filter that matches wins, and a file that matches none is taken unless the first is `--include`.
    const narrows = filters[0]?.name === "--include" && filters.every(({ value }) => value?.value !== undefined);
    const lastWanted = filters.findLastIndex(({ name }) => name === "--include");
    const byName = (patterns: string[]): string[] => patterns.filter((pattern) => !pattern.includes("/"));
    return {
      only: narrows ? given("--include") : [],
      skipsFiles: byName(filters.slice(lastWanted + 1).flatMap(({ value }) => value?.value ?? [])).flatMap(
        (pattern) => [pattern, "!*/"],
      ),
      skipsFolders: byName(given("--exclude-dir").map((pattern) => pattern.replace(/\/$/, ""))),
      followsLinks: hasOption(parsed, "-R --dereference-recursive"),
    };
  }
  if (program === "git") return readGitCall(command)?.subcommand?.value === "diff" ? {} : undefined;
  const args = words.slice(1).map(({ shape }) => shape);
  if (!Object.hasOwn(READS_FOLDERS, program) || !READS_FOLDERS[program]?.test(args.join(" "))) return undefined;
  const skipped = [...given("--exclude"), ...(program === "diff" ? given("-x") : [])].map((pattern) =>
    pattern.replace(/^\.\//, "/"),
  );
  const followsLinks = /^(?:diff|zip|scp)$/.test(program) || hasOption(parsed, "-L -h --dereference --copy-links");
  return { skipsFiles: skipped, skipsFolders: skipped, followsLinks };
}

/** ripgrep is asked which files it would search, since ignore files, types and globs all bear on that. */
function restrictedForRipgrep(command: Command, root: Place, survey: Survey): Judgement | undefined {
  const { files, probe } = survey;
  const parsed = argumentsOf(command);
  const follows = hasOption(parsed, "-L --follow");
  if (parsed.options.some(({ name }) => name === "--files")) return undefined;
  if (!follows && !files.mayRestrictBelow("read", root)) return undefined;
  const selecting = parsed.options.filter(({ name }) => RG_SELECTS.test(name));
  const args = selecting.flatMap(({ name, value }) => (value ? [name, value.value] : [name]));
  const known = args.filter((arg) => arg !== undefined);
  const [cwd = root.real] = command.cwds;
  // Globs match the path as the command spells it.
  const spelled = parsed.operands.find(
    ({ value }) => value && files.locate(value, cwd).written === root.written,
  )?.value;
  const argv = ["rg", "--files", "--null", ...known, ...(spelled ? ["--", spelled] : [])];
  const key = JSON.stringify([cwd, argv]);
  if (survey.cleared.has(key)) return undefined;
  const listed = known.length === args.length ? probe.run(argv, cwd)?.output.split("\0").filter(Boolean) : undefined;
  const start = spelled ? spelled.replace(/\/?$/, "/").length : 0;
  const places = listed?.values().map((path) => (follows ? files.locate(path, cwd) : below(root, path.slice(start))));
  const found = restrictedAmong(
    places ?? walk(root, root, "read", { followsLinks: follows }, survey),
    "read",
    command,
    survey,
  );
  if (!found) survey.cleared.add(key);
  return found;
}

function entriesOf(folder: string): Dirent[] {
  return attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []; // Nor can the command list it.
}
