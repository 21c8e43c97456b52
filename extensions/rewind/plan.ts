import { basename, dirname, join } from "node:path";
import { followLinks, namesIn } from "#core/paths";
import { heirsOf } from "./heirs.ts";
import type { History, Prompt } from "./history.ts";
import type { JournalRecord } from "./journal.ts";
import { otherSpellings } from "./spelling.ts";
import { stashAt } from "./stash.ts";
import { ABSENT, type Change, capture, isSame, type Omission, omissionOf, type State, statOf } from "./state.ts";
import type { Store } from "./store.ts";

/** One path to put back: `before` is what stands there now. */
export interface Step extends Change {
  /** Why it is left alone unless the user confirms. */
  readonly conflict?: string;
  /** Where the large file that is wanted here has been moved to. The store need not have it. */
  readonly source?: string;
}

export interface Skipped {
  readonly path: string;
  readonly reason: string;
}

export interface Plan {
  readonly steps: readonly Step[];
  readonly skipped: readonly Skipped[];
  /** What else is not undone. */
  readonly caveats: readonly string[];
  /** The records that it takes back. */
  readonly undone: readonly JournalRecord[];
}

/** One change in the history of a path. */
type Link = Change & { readonly isRestore: boolean };

const OMISSIONS: Readonly<Record<Omission, string>> = {
  ignored: "ignored, so there is no copy",
  large: "too large to copy",
  unreadable: "could not be read",
  full: "the store was full",
  disk: "the disk was full",
  many: "too many files to copy",
  remade: "not copied, since it can be made again",
  lent: "git no longer has its copy",
  linked: "outside the project, behind a link",
};
/** One name for all restores, so that the next clears away what a killed one left. */
export const TEMPORARY = ".onecode-rewind.tmp";
const UNCOVERED = "Some edits have no checkpoint: it was pruned, rewind was off, or the conversation was imported.";
const CUT_OFF = "A call never ended, as when onecode is killed, so what it changed may not be undone.";
const EARLIEST = "it had changed before it was first copied, so it goes back only that far";
export const ONLY_COPY = "may be the only copy of something that cannot be put back";
export const NO_COPY = "its copy is no longer stored";
export const BEHIND_LINK = "a link now stands in its path";

export function planRewind({ store, records, uncoveredUntil, cutOffAt }: History, prompt: Prompt): Plan {
  const since = records.filter(({ at }) => at > prompt.at);
  const plan = planUndo(store, since);
  const gaps = [...(uncoveredUntil >= prompt.at ? [UNCOVERED] : []), ...(cutOffAt >= prompt.at ? [CUT_OFF] : [])];
  return { ...plan, caveats: [...gaps, ...plan.caveats] };
}

/**
 * How to take back these records, or what they did to the path `only`. Changes nothing, but saves each file that it would
 * overwrite, unless it is large.
 */
export function planUndo(store: Store, records: readonly JournalRecord[], only?: string): Plan {
  const trails = Map.groupBy(
    records.flatMap((each) => each.changes.map((change): Link => ({ ...change, isRestore: !("since" in each) }))),
    ({ path }) => path,
  );
  const renamed = otherSpellings(trails.keys());
  const living = largeFilesAt(store, trails);
  const steps: Step[] = [];
  const skipped: Skipped[] = [];
  const lost = new Set(only ? [...trails.keys()].filter((path) => path !== only) : []);
  const sourceOf = (state?: State): string | undefined => (state?.kind === "file" ? living.get(state.id) : undefined);
  for (const path of only ? [only] : [...trails.keys()].sort()) {
    const whole = trails.get(path) ?? [];
    // A file that changed unseen, and was then kept, goes back to its earliest copy.
    const start = whole.findIndex(
      ({ before }, at) => (!omissionOf(store, before) || sourceOf(before)) && (at === 0 || before.kind !== "absent"),
    );
    const trail = whole.slice(Math.max(start, 0));
    const outcome = outcomeOf(store, path, trail, {
      source: sourceOf(trail[0]?.before),
      isGone: renamed.has(path),
      isPlanned: (link) => trails.has(link),
    });
    if (start > 0 && trail[0]?.before.kind === "file") skipped.push({ path, reason: EARLIEST });
    if (!outcome) continue;
    if ("reason" in outcome || outcome.conflict) lost.add(path);
    if (lost.has(path) && trail[0]?.minor) continue;
    if ("reason" in outcome) skipped.push(outcome);
    else steps.push(outcome);
  }
  const heirs = heirsOf(records, lost);
  const guarded = steps.map((step) =>
    step.before.kind === "file" && heirs.has(step.path) ? { ...step, conflict: step.conflict ?? ONLY_COPY } : step,
  );
  return { ...withoutStayingFolders(guarded, skipped), caveats: caveatsOf(records), undone: records };
}

/** By id, the paths whose large file is still as the session left it. */
function largeFilesAt(store: Store, trails: ReadonlyMap<string, readonly Link[]>): Map<string, string> {
  const large = [...trails].filter(([, trail]) => trail.some(({ after }) => after.kind === "file" && after.size));
  return new Map(large.flatMap(([path]) => (statOf(path)?.isFile() ? [[store.whole.identify(path), path]] : [])));
}

/** Undefined when there is nothing to do. */
function outcomeOf(
  store: Store,
  path: string,
  trail: readonly Link[],
  { source, isGone, isPlanned }: { source: string | undefined; isGone: boolean; isPlanned(path: string): boolean },
): Step | Skipped | undefined {
  const [target, last] = [trail[0]?.before ?? ABSENT, trail.at(-1)?.after ?? ABSENT];
  const stash = [target, trail[0]?.after].find((state) => state?.kind === "stash");
  // A stash that the session made stays, since it also holds what was staged.
  if (stash && stash !== target && !trail[0]?.isRestore) return undefined;
  const link = linkAbove(path);
  const current = stash ? stashAt(path, stash) : link || isGone ? ABSENT : capture(store, path);
  if (isSame(current, target)) return undefined;
  if (stash) return { path, before: current, after: target };
  // A shell's change to a file that has been saved can still be undone, if the user confirms.
  const isUnknown = last.kind === "unsaved" && (target.kind === "absent" || current.kind === "folder");
  const omission =
    (source ? undefined : omissionOf(store, target)) ?? [current, ...(isUnknown ? [last] : [])].find(isUnsaved)?.why;
  if (omission) return { path, reason: OMISSIONS[omission] };
  if (link && !isPlanned(link)) return { path, reason: BEHIND_LINK };
  if (target.kind === "file" && target.size === undefined && !store.has(target.id)) return { path, reason: NO_COPY };
  return { path, before: current, after: target, conflict: conflictOf(trail, target, current), source };
}

function isUnsaved(state: State): state is Extract<State, { kind: "unsaved" }> {
  return state.kind === "unsaved";
}

/** A new folder stays while it holds something that no step removes. It is named unless that thing already is. */
function withoutStayingFolders(steps: readonly Step[], skipped: readonly Skipped[]): Pick<Plan, "steps" | "skipped"> {
  const going = new Map(steps.map((step) => [step.path, step]));
  const explained = new Set(skipped.map(({ path }) => path));
  const staying: Skipped[] = [];
  for (const { path, before, after } of steps.toReversed()) {
    if (before.kind !== "folder" || after.kind !== "absent") continue;
    const left = entriesOf(path).filter((entry) => !going.has(entry));
    if (left.length === 0) continue;
    const other = left.find((entry) => !explained.has(entry));
    if (other) staying.unshift({ path, reason: `it still holds ${basename(other)}` });
    explained.add(path);
    going.delete(path);
  }
  return { steps: [...going.values()], skipped: [...skipped, ...staying] };
}

function entriesOf(folder: string): string[] {
  return namesIn(folder).flatMap((name) => (name === TEMPORARY ? [] : join(folder, name)));
}

/** Follows a path through the session's changes. Wherever two do not join up, someone else was at work. */
function conflictOf(trail: readonly Link[], start: State, now: State): string | undefined {
  let possible = [start];
  const isPossible = (state: State): boolean => possible.some((each) => isSame(each, state));
  const foreign = "also changed outside this session";
  for (const { before, after, doubtful, isRestore } of trail) {
    // Two calls that run at once can both report one change.
    if (!isPossible(before) && !isPossible(after)) return foreign;
    if (doubtful) return "may have been changed by someone else";
    possible = isRestore ? [before, after] : [after];
  }
  return isPossible(now) ? undefined : foreign;
}

/** The outermost link among a path's folders. */
export function linkAbove(path: string): string | undefined {
  const folder = dirname(path);
  if (followLinks(folder) === folder) return undefined;
  return linkAbove(folder) ?? (statOf(folder)?.isSymbolicLink() ? folder : undefined);
}

function caveatsOf(records: readonly JournalRecord[]): string[] {
  const commands = records.filter((each) => each.kind === "command");
  const reasons = new Set(commands.flatMap(({ unwatched }) => unwatched ?? []));
  if (reasons.size > 0)
    return [...reasons].map(
      (reason) => `What shell commands did is not undone, except to the files that they name, because ${reason}.`,
    );
  return commands.length > 0
    ? ["Not undone: commits, the index, and what programs did to ignored files or outside the project."]
    : [];
}
