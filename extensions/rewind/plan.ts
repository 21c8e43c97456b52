import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { followLinks } from "#core/paths";
import type { History, Prompt } from "./history.ts";
import type { JournalRecord } from "./journal.ts";
import { otherSpellings } from "./spelling.ts";
import { ABSENT, type Change, capture, isSame, type Omission, type State, statOf } from "./state.ts";
import type { Store } from "./store.ts";

/** One path to put back: `before` is what stands there now. */
export interface Step extends Change {
  /** Why it is left alone unless the user confirms. */
  readonly conflict?: string;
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
}

const OMISSIONS: Readonly<Record<Omission, string>> = {
  ignored: "ignored, so there is no copy",
  large: "too large to copy",
  unreadable: "could not be read",
  full: "the store was full",
  linked: "outside the project, behind a link",
};
/** One name for all restores, so that the next clears away what a killed one left. */
export const TEMPORARY = ".onecode-rewind.tmp";
const UNCOVERED = "Some edits have no checkpoint: it was pruned, rewind was off, or the conversation was imported.";
const CUT_OFF = "A call never ended, as when onecode is killed, so what it changed may not be undone.";
export const NO_COPY = "its copy is no longer stored";
export const BEHIND_LINK = "a link now stands in its path";

export function planRewind({ store, records, uncoveredUntil, cutOffAt }: History, prompt: Prompt): Plan {
  const since = records.filter(({ at }) => at > prompt.at);
  const plan = planUndo(store, since);
  const gaps = [...(uncoveredUntil >= prompt.at ? [UNCOVERED] : []), ...(cutOffAt >= prompt.at ? [CUT_OFF] : [])];
  return { ...plan, caveats: [...gaps, ...plan.caveats] };
}

/** How to take back these records. Changes nothing, but saves each file that it would overwrite. */
export function planUndo(store: Store, records: readonly JournalRecord[]): Plan {
  const trails = Map.groupBy(
    records.flatMap((each) => each.changes.map((change) => ({ ...change, isRestore: !("since" in each) }))),
    ({ path }) => path,
  );
  const renamed = otherSpellings(trails.keys());
  const steps: Step[] = [];
  const skipped: Skipped[] = [];
  for (const path of [...trails.keys()].sort()) {
    const trail = trails.get(path) ?? [];
    const [target, last] = [trail[0]?.before ?? ABSENT, trail.at(-1)?.after ?? ABSENT];
    const link = linkAbove(path);
    const current = link || renamed.has(path) ? ABSENT : capture(store, path);
    if (isSame(current, target)) continue;
    const omitted = [target, current, last].find((state) => state.kind === "unsaved");
    // A shell's change to a file that a file tool has saved can still be undone, if the user confirms.
    if (omitted && (omitted !== last || omitted === target || target.kind === "absent" || current.kind === "folder")) {
      skipped.push({ path, reason: OMISSIONS[omitted.why] });
    } else if (link && !trails.has(link)) skipped.push({ path, reason: BEHIND_LINK });
    else if (target.kind === "file" && !store.has(target.id)) skipped.push({ path, reason: NO_COPY });
    else steps.push({ path, before: current, after: target, conflict: conflictOf(trail, target, current) });
  }
  return { ...withoutStayingFolders(steps, skipped), caveats: caveatsOf(records) };
}

/** A new folder stays while it holds something that no step removes. It is named unless that thing already is. */
function withoutStayingFolders(steps: readonly Step[], skipped: readonly Skipped[]): Omit<Plan, "caveats"> {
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
  try {
    return readdirSync(folder).flatMap((name) => (name === TEMPORARY ? [] : join(folder, name)));
  } catch {
    return []; // Removing it will fail, and say why.
  }
}

/** Follows a path through the session's changes. Wherever two do not join up, someone else was at work. */
function conflictOf(trail: readonly (Change & { isRestore: boolean })[], start: State, now: State): string | undefined {
  let possible = [start];
  const isPossible = (state: State): boolean => possible.some((each) => isSame(each, state));
  const foreign = "also changed outside this session";
  for (const { before, after, doubtful, movedIn, isRestore } of trail) {
    // Two calls that run at once can both report one change.
    if (!isPossible(before) && !isPossible(after)) return foreign;
    if (doubtful) return "may have been changed by someone else";
    if (movedIn && now.kind === "file") return "was moved here, and may be the only copy";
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
    return [...reasons].map((reason) => `What shell commands did is not undone, because ${reason}.`);
  return commands.length > 0
    ? ["What commands did to ignored files, to git or outside the project is not undone."]
    : [];
}
