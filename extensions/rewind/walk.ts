import { type Dirent, readdirSync, type Stats } from "node:fs";
import ignore, { type Ignore } from "ignore";
import { readConfigText } from "#core/config/text-file";
import { statOf } from "./state.ts";

/** Holds outside git too. A project's own rules can take these back. */
const DEFAULT_RULES = "node_modules/\n.venv/\n__pycache__/\n";
/** File systems take their time from a clock that ticks about this often, unless they keep whole seconds. */
const TICK_MS = { fine: 20, coarse: 2000 };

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
  readonly rules: Rules | undefined;
  readonly children: readonly { readonly path: string; readonly ignored: boolean }[];
}

/** Returns false to end the walk. `stats` is undefined for a folder that cannot be listed. */
export type Visit = (path: string, stats: Stats | undefined, ignored: boolean) => boolean;

/** Whether something that happens at `now` could still get this time stamp. */
export function isRecent(stamp: number, now: number): boolean {
  return now - stamp < (stamp % 1000 === 0 ? TICK_MS.coarse : TICK_MS.fine);
}

/**
 * Visits everything below `root`, but not what is inside `.git`, a link or an ignored folder. Listings and the verdicts
 * of ignore rules are kept between walks, so a walk of an unchanged tree costs one `lstat` for each entry.
 */
export function createWalker(root: string, excluded: readonly string[]): (visit: Visit) => boolean {
  let listings = new Map<string, Listing>();
  let base: Rules | undefined;

  return (visit) => {
    const now = Date.now();
    const earlier = listings;
    listings = new Map();

    function walk(folder: string, stats: Stats | undefined, outer: Rules | undefined): boolean {
      const known = earlier.get(folder);
      const isCurrent = known !== undefined && known.changed === stats?.ctimeMs;
      const mayHaveRules = !isCurrent || known.rules?.folder === folder;
      const text = mayHaveRules ? readRules(`${folder}/.gitignore`) : undefined;
      const rules = text === undefined ? outer : rulesOf(folder, text, outer, known?.rules);
      const children = isCurrent && known.rules === rules ? known.children : list(folder, rules, excluded);
      if (!children) return visit(folder, undefined, false);
      listings.set(folder, {
        changed: stats && !isRecent(stats.ctimeMs, now) ? stats.ctimeMs : Number.NaN,
        rules,
        children,
      });
      for (const { path, ignored } of children) {
        const child = statOf(path);
        if (!child) continue;
        if (!visit(path, child, ignored)) return false;
        if (!ignored && child.isDirectory() && !walk(path, child, rules)) return false;
      }
      return true;
    }

    base = rulesOf(root, DEFAULT_RULES + (readRules(`${root}/.git/info/exclude`) ?? ""), undefined, base);
    return walk(root, statOf(root), base);
  };
}

function readRules(file: string): string | undefined {
  try {
    return readConfigText(file);
  } catch {
    return undefined; // git does without an unreadable one too.
  }
}

function rulesOf(folder: string, text: string, outer: Rules | undefined, known: Rules | undefined): Rules {
  if (known?.folder === folder && known.text === text && known.outer === outer) return known;
  return { folder, text, outer, matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) };
}

function list(folder: string, rules: Rules | undefined, excluded: readonly string[]): Listing["children"] | undefined {
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch {
    return undefined; // Reported to the visitor.
  }
  return entries.flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.name === ".git" || excluded.includes(path)) return [];
    return { path, ignored: isIgnored(entry.isDirectory() ? `${path}/` : path, rules) };
  });
}

/** The innermost file with an opinion decides. */
function isIgnored(path: string, rules: Rules | undefined): boolean {
  if (!rules) return false;
  const { ignored, unignored } = rules.matcher.test(path.slice(rules.folder.length + 1));
  return ignored || (!unignored && isIgnored(path, rules.outer));
}
