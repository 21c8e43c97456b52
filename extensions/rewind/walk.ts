import { readdirSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import ignore, { type Ignore } from "ignore";
import { readConfigText } from "#core/config/text-file";
import { attempt } from "#core/errors";
import { statOf } from "./state.ts";

/** Holds outside git too. A project's own rules can take these back. */
const DEFAULT_RULES = "node_modules/\n.venv/\n__pycache__/\n";
/** File systems take their time from a clock that ticks about this often, unless they keep whole seconds. */
const TICK_MS = { fine: 20, coarse: 2000 };
/** What stands for the bytes of a name that is not UTF-8. Such a name cannot be opened. */
const UNDECODED = "\ufffd";

/** A walk gives the terminal, and the git that runs beside it, a turn after this many entries. */
const SLICE = 1000;

/** One ignore file, and those of the folders above it. */
interface Rules {
  readonly folder: string;
  readonly text: string;
  readonly matcher: Ignore;
  readonly outer: Rules | undefined;
}

interface Listing {
  /** The folder's change time, or NaN when it was too recent to rely on. */
  readonly changed: number;
  /** For a repository: the rules that hold before any `.gitignore`. Those of an outer one do not reach in. */
  readonly base: Rules | undefined;
  readonly rules: Rules | undefined;
  readonly children: readonly { readonly path: string; readonly ignored: boolean }[];
}

/** Returns false to end the walk. `stats` is undefined for what cannot be listed or opened. */
export type Visit = (path: string, stats: Stats | undefined, ignored: boolean) => boolean;

export type Walk = (visit: Visit, counts: (path: string) => boolean) => Promise<boolean>;

/** Whether something that happens at `now` could still get this time stamp. */
export function isRecent(stamp: number, now: number): boolean {
  return now - stamp < (stamp % 1000 === 0 ? TICK_MS.coarse : TICK_MS.fine);
}

/**
 * Visits everything below `root`, but not what is inside `.git`, a link or an ignored folder. Listings and the verdicts
 * of ignore rules are kept between walks, so a walk of an unchanged tree costs one `lstat` for each entry. No rule
 * is tried on a file that `counts`.
 */
export function createWalker(root: string, excluded: readonly string[]): Walk {
  const skipped = [...excluded, `${root}/.git`];
  let listings = new Map<string, Listing>();

  return (visit, counts) => {
    const now = Date.now();
    const earlier = listings;
    listings = new Map();
    let count = 0;

    async function walk(folder: string, stats: Stats | undefined, inherited: Rules | undefined): Promise<boolean> {
      const known = earlier.get(folder);
      const isCurrent = known !== undefined && known.changed === stats?.ctimeMs;
      const isRepository = folder === root || (isCurrent ? known.base : statOf(`${folder}/.git`)) !== undefined;
      const base = isRepository ? baseRules(folder, known?.base) : undefined;
      const outer = base ?? inherited;
      const mayHaveRules = !isCurrent || known.rules?.folder === folder;
      const text = mayHaveRules ? readRules(`${folder}/.gitignore`) : undefined;
      const rules = text === undefined ? outer : rulesOf(folder, text, outer, known?.rules);
      const children = isCurrent && known.rules === rules ? known.children : list(folder, rules, skipped, counts);
      if (!children) return visit(folder, undefined, false);
      listings.set(folder, {
        changed: stats && !isRecent(stats.ctimeMs, now) ? stats.ctimeMs : Number.NaN,
        base,
        rules,
        children,
      });
      for (const { path, ignored } of children) {
        if (++count % SLICE === 0) await setImmediate();
        const child = statOf(path);
        if (!child && !path.includes(UNDECODED)) continue;
        if (!visit(path, child, ignored)) return false;
        if (!ignored && child?.isDirectory() && !(await walk(path, child, rules))) return false;
      }
      return true;
    }

    return walk(root, statOf(root), undefined);
  };
}

function baseRules(repository: string, known: Rules | undefined): Rules {
  return rulesOf(repository, DEFAULT_RULES + (readRules(`${repository}/.git/info/exclude`) ?? ""), undefined, known);
}

function readRules(file: string): string | undefined {
  return attempt(() => readConfigText(file)); // git does without an unreadable one too.
}

function rulesOf(folder: string, text: string, outer: Rules | undefined, known: Rules | undefined): Rules {
  if (known?.folder === folder && known.text === text && known.outer === outer) return known;
  return { folder, text, outer, matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) };
}

function list(
  folder: string,
  rules: Rules | undefined,
  excluded: readonly string[],
  counts: (path: string) => boolean,
): Listing["children"] | undefined {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })); // A failure is reported to the visitor.
  return entries?.flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    // A submodule's `.git` is a file, without which its other files would come back as strays.
    if ((entry.name === ".git" && !entry.isFile()) || excluded.includes(path)) return [];
    return {
      path,
      ignored: entry.isDirectory() ? isIgnored(`${path}/`, rules) : !counts(path) && isIgnored(path, rules),
    };
  });
}

/** The innermost file with an opinion decides. */
function isIgnored(path: string, rules: Rules | undefined): boolean {
  if (!rules) return false;
  const { ignored, unignored } = rules.matcher.test(path.slice(rules.folder.length + 1));
  return ignored || (!unignored && isIgnored(path, rules.outer));
}
