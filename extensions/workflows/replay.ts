import type { FinishedLine } from "./journal.ts";

export interface Replayable extends Pick<FinishedLine, "request" | "place"> {
  replay(line: FinishedLine): void;
  runAfresh(): void;
}

/**
 * Answers a resumed script's calls from its journal, each line once.
 *
 * Answers go out one at a time, in the order in which they first came, so a script that depends on that order asks
 * again what it asked before. A call takes the line from its own place. Only when no such call is left may another,
 * which an edit has moved, take a line of the same request from elsewhere.
 */
export interface Replay {
  submit(call: Replayable): void;
  /** Call whenever the script is waiting. Settles at most one call from the journal, and returns whether it did. */
  step(): boolean;
}

export function createReplay(finished: readonly FinishedLine[]): Replay {
  const unclaimed = Map.groupBy(
    finished.map((line, order) => ({ line, order })),
    ({ line }) => line.request,
  );
  const due: { line: FinishedLine; order: number; call: Replayable }[] = [];
  const moved: Replayable[] = [];

  function claim(call: Replayable, fits: (line: FinishedLine) => boolean): boolean {
    const candidates = unclaimed.get(call.request) ?? [];
    const index = candidates.findIndex(({ line }) => fits(line));
    const [found] = index < 0 ? [] : candidates.splice(index, 1);
    if (found) due.splice(due.findLastIndex(({ order }) => order < found.order) + 1, 0, { ...found, call });
    return found !== undefined;
  }

  return {
    submit(call) {
      if (claim(call, ({ place }) => place === call.place)) return;
      if (unclaimed.get(call.request)?.length) moved.push(call);
      else call.runAfresh();
    },
    step() {
      while (due.length === 0 && moved.length > 0) {
        const call = moved.shift();
        if (call && !claim(call, () => true)) call.runAfresh();
      }
      const next = due.shift();
      next?.call.replay(next.line);
      return next !== undefined;
    },
  };
}
