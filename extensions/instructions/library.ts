import { dirname, relative } from "node:path";
import ignore from "ignore";
import { braceExpand } from "minimatch";
import type { Finding } from "#core/finding";
import type { Host } from "#core/host";
import { findProjectRoot, isInside, isPresent } from "#core/paths";
import { together } from "#core/together";
import { loadRules, type Setup } from "./access.ts";
import { createLoader, type Instructions, type Loaded, type Skipped } from "./load.ts";
import { foldersDownTo, type Place, placesIn, startingPlaces } from "./places.ts";

const WARNING_LENGTH = 40_000;
const MAX_ALTERNATIVES = 256;

/** The instruction files around one working directory, as they were when they were first looked for. */
export interface Library extends Loaded {
  /** Looks in the folders down to these paths, and gives what holds for them and not from the start. */
  forPaths(paths: readonly string[]): Loaded;
  /** All that was found so far, with a scope or without. */
  found(): readonly Instructions[];
}

const presentPlaces = together((host: Host, cwd: string, root: string): readonly Place[] =>
  startingPlaces(host, cwd, root).filter(({ path }) => isPresent(path)),
);

/** `files` are those that hold from the start. */
export function openLibrary(setup: Setup, cwd: string): Library {
  const { host, project } = setup;
  const root = cwd === project.cwd ? project.root : findProjectRoot(cwd);
  const load = createLoader(loadRules(setup, root));
  const start = load(presentPlaces(host, cwd, root));
  const found = [...start.files];
  const visited = new Set(foldersDownTo(cwd));
  /** Those with a scope that no path has matched yet. */
  const waiting = new Map<Instructions, (path: string) => boolean>();
  const unscoped = (files: readonly Instructions[]): Instructions[] =>
    files.filter((one) => !(one.scope && waiting.set(one, matcherOf(one.scope))));

  return {
    files: unscoped(start.files),
    skipped: start.skipped,
    found: () => found,
    forPaths(paths) {
      const folders = paths.filter((path) => isInside(path, root)).flatMap((path) => foldersDownTo(dirname(path)));
      const fresh = folders.filter((folder) => !visited.has(folder) && visited.add(folder));
      const nested = load(fresh.flatMap((folder) => placesIn(host, folder)));
      found.push(...nested.files);
      const files = unscoped(nested.files);
      for (const [one, matches] of waiting) if (paths.some(matches) && waiting.delete(one)) files.push(one);
      return { files, skipped: nested.skipped };
    },
  };
}

/** Globs have gitignore's meaning, and `{a,b}`. They are compiled when a path first lies below their literal start. */
function matcherOf({ globs, base }: NonNullable<Instructions["scope"]>): (path: string) => boolean {
  const lines = globs.map((glob) => glob.replace(/^\.\//, "/"));
  const starts = lines.map((line) => /^\/?([^*?[{!\\/]+\/(?=.))?/.exec(line)?.[1] ?? "");
  let matcher: ReturnType<typeof ignore> | undefined;
  return (path) => {
    if (path === base || !isInside(path, base)) return false;
    if (!starts.some((start) => path.includes(start))) return false;
    matcher ??= ignore({ ignoreCase: false, allowRelativePaths: true }).add(
      lines.flatMap((line) => braceExpand(line).slice(0, MAX_ALTERNATIVES)),
    );
    return matcher.ignores(relative(base, path));
  };
}

export type Problem = Pick<Finding, "message" | "fix">;

const FIXES: Readonly<Record<Skipped["cause"], string | undefined>> = {
  excluded: undefined,
  denied: "Remove the import or link, or change the rule.",
  unapproved: "Approve it with /permissions trust, or pass --approve.",
  unreadable: "Repair or remove it.",
};

/** What the user should hear about these files. */
export function problemsOf({ files, skipped }: Loaded): Problem[] {
  const problems = skipped.flatMap(({ file, cause, reason }) => {
    const fix = FIXES[cause];
    return fix ? { message: `The instructions in ${file} are not used: ${reason}.`, fix } : [];
  });
  const total = files.reduce((sum, { text }) => sum + text.length, 0);
  if (total <= WARNING_LENGTH) return problems;
  const largest = files.reduce((a, b) => (b.text.length > a.text.length ? b : a));
  const share = files.length > 1 ? `${largest.text.length} of them in` : "all in";
  const message = `The instructions are ${total} characters, ${share} ${largest.file}. Past 40,000 they weigh on every request.`;
  return [...problems, { message, fix: 'Shorten them, or move parts into rules with "paths".' }];
}
