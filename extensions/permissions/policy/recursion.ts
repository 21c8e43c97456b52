import { type Dirent, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import ignore from "ignore";
import { isFolder } from "#core/paths";
import { hasOption, names, optionValues, readArguments } from "#core/shell/options";
import type { Command } from "#core/shell/types";
import type { Files, Use } from "./files.ts";
import { byRule, mightMatch } from "./judgement.ts";
import type { Place } from "./places.ts";
import type { Judgement, Policy } from "./types.ts";

const MAX_ENTRIES = 2000;
const NOT_SEARCHED = names(".git node_modules");
const SEARCHES = /^(?:[ef]?grep|rg)$/;
const FILTERS = names("-e -g -t --glob --type --include --exclude --exclude-dir");

/** Whether a command leaves out an entry, given by its path below the folder that the command was pointed at. */
type Skips = (path: string, isFolder: boolean) => boolean;

/**
 * Looks below a folder that a command searches, copies or removes whole, for a file that a deny or ask rule covers.
 * The look is bounded and nearest first, so it can miss one in a large tree.
 */
export function restrictedBelow(
  command: Command,
  use: Use,
  root: Place,
  files: Files,
  policy: Policy,
): Judgement | undefined {
  if (files.restrictions(use).length === 0 || !isFolder(root.real)) return undefined;
  const skips = use === "write" ? () => false : skipsOf(command, root.real);
  if (!skips) return undefined;
  const folders = [""];
  let seen = 0;
  for (const folder of folders) {
    for (const entry of entriesOf(join(root.real, folder))) {
      if (++seen > MAX_ENTRIES) return undefined;
      const path = join(folder, entry.name);
      if (skips(path, entry.isDirectory())) continue;
      if (entry.isDirectory()) {
        if (!NOT_SEARCHED.has(entry.name)) folders.push(path);
        continue;
      }
      const targets = root.targets.map((target) => join(target, path));
      const place = { written: join(root.written, path), real: join(root.real, path), targets };
      const rule = files.restriction(use, place);
      if (!rule || files.isEnforced(rule)) continue;
      const subject = `this command, which reaches ${files.show(place)}`;
      if (!SEARCHES.test(command.program ?? "")) return mightMatch(rule, subject);
      // Whoever bypasses permissions wants no prompt, and the model can mend a search by itself.
      const found = (policy.mode === "bypassPermissions" ? byRule : mightMatch)(rule, subject);
      return { ...found, reason: `${found.reason} A search that excludes it can run.` };
    }
  }
  return undefined;
}

/** Undefined for a command that does not read the contents of a whole folder. */
function skipsOf({ program = "", words }: Command, root: string): Skips | undefined {
  const parsed = readArguments(words.slice(1), FILTERS);
  const globs = (list: string): string[] => optionValues(parsed, list).map(({ shape }) => shape);
  const matcher = (patterns: string[]): Skips => {
    const test = ignore({ allowRelativePaths: true, ignoreCase: false }).add(patterns);
    return (path, folder) => test.ignores(folder ? `${path}/` : path);
  };
  const filter = (wanted: string[], unwanted: string[]): Skips => {
    const [includes, excludes] = [matcher(wanted), matcher(unwanted)];
    const narrowed = wanted.length > 0 && !wanted.some((glob) => glob.includes("{"));
    return (path, folder) => excludes(path, folder) || (narrowed && !folder && !includes(path, folder));
  };
  if (/^[ef]?grep$/.test(program)) {
    if (!hasOption(parsed, "-r -R -d --recursive --dereference-recursive --directories")) return undefined;
    return filter(globs("--include"), globs("--exclude --exclude-dir"));
  }
  if (program !== "rg") return /^(?:cp|diff)$/.test(program) ? () => false : undefined;
  if (hasOption(parsed, "--files")) return undefined;
  const given = globs("-g --glob");
  const wanted = given.filter((glob) => !glob.startsWith("!"));
  const unwanted = given.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const filtered = filter(wanted, unwanted);
  // A glob that names a file overrides the ignore files.
  if (wanted.length > 0 || parsed.options.some(({ name }) => /^-u|^--(?:no-ignore|unrestricted)/.test(name))) {
    return filtered;
  }
  const ignored = matcher(gitignoreOf(root));
  const hidden = hasOption(parsed, "-. --hidden");
  return (path, folder) =>
    (!hidden && basename(path).startsWith(".")) || ignored(path, folder) || filtered(path, folder);
}

function gitignoreOf(folder: string): string[] {
  const present = entriesOf(folder).some((entry) => entry.name === ".gitignore" && entry.isFile());
  return present ? readFileSync(join(folder, ".gitignore"), "utf8").split(/\r?\n/) : [];
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return []; // Nor can the command list it.
  }
}
