import { countChanges } from "#ui/diff";
import type { History, Prompt } from "../history.ts";
import type { JournalRecord } from "../journal.ts";
import { ONLY_COPY, type Plan, planUndo } from "../plan.ts";
import { ABSENT, isFileLike, isSame } from "../state.ts";
import { type Content, compare, type FileChange, verbOf } from "./file-change.ts";

/** What the session's tools, commands and agents have changed and no rewind has taken back. */
export function sessionChanges(history: History): FileChange[] {
  return changesIn(history, history.records, history.records, "before this session");
}

export function promptChanges(history: History, prompt: Prompt): FileChange[] {
  const since = history.records.filter(({ at }) => at > prompt.at);
  const end = history.prompts[prompt.number]?.at ?? Number.POSITIVE_INFINITY;
  const paths = new Set(prompt.paths);
  const own = since.filter(
    (each) => "since" in each && each.at <= end && each.changes.some(({ path }) => paths.has(path)),
  );
  return changesIn(history, own, since, `before prompt ${prompt.number}`);
}

/** Why the records may not tell all. */
export function gapIn({ records, uncoveredUntil }: History): string | undefined {
  const [why] = records.flatMap((each) => (each.kind === "command" && each.unwatched) || []);
  if (why) return `Some changes by commands may be missing, because ${why}.`;
  return uncoveredUntil > 0 ? "Some earlier edits are missing, because they have no checkpoint." : undefined;
}

/** A revert takes back `undone`, since a file cannot lose one change and keep those that were made on top of it. */
function changesIn(
  { store }: History,
  shown: readonly JournalRecord[],
  undone: readonly JournalRecord[],
  base: string,
): FileChange[] {
  const trails = Map.groupBy(
    shown.flatMap(({ changes }) => changes),
    ({ path }) => path,
  );
  return [...trails.keys()].sort().flatMap((path): FileChange[] => {
    const trail = trails.get(path) ?? [];
    const [before, after] = [trail[0]?.before ?? ABSENT, trail.at(-1)?.after ?? ABSENT];
    if (isSame(before, after) || ![before, after].some(isFileLike)) return [];
    let content: Content | undefined;
    const compared = (): Content => (content ??= compare(store, path, before, after));
    const plan = (): Plan => ({ ...planUndo(store, undone, path), caveats: [] });
    const change: FileChange = {
      path,
      base,
      verb: verbOf(before, after),
      counts: () => countChanges(compared().diff.hunks),
      async content() {
        // Being the only copy is true only of a revert of this file alone, whose preview says so.
        const conflicts = plan().steps.flatMap(({ conflict }) =>
          conflict && conflict !== ONLY_COPY ? `Note: ${conflict}.` : [],
        );
        return { diff: compared().diff, notes: [...conflicts, ...compared().notes] };
      },
      planRevert: async () => plan(),
    };
    return [change];
  });
}
