const MIN_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 60_000;

/** One agent's place in the pool. */
export interface Slot {
  /** Resolves when the agent may send a request, or when `signal` aborts. Called before each one. */
  hold(): Promise<void>;
  /** Call it also before waiting for another agent, or a full pool of waiting parents would never move. */
  release(): void;
  isHeld(): boolean;
}

/** Decides which agents of a tree work now: first come, first served, but one that has begun goes before a new one. */
export interface Pool {
  slot(signal: AbortSignal): Slot;
  /** After a rate limit: nobody sends for a while, and then half as many do. */
  slowDown(askedMs: number | undefined): void;
  /** After a request that went through: room for one more, up to the limit. */
  speedUp(): void;
}

export function createPool(limit: () => number): Pool {
  const returning = new Set<() => void>();
  const arriving = new Set<() => void>();
  let working = 0;
  let throttle = Number.POSITIVE_INFINITY;
  let pause: NodeJS.Timeout | undefined;
  let pausedUntil = 0;
  const width = (): number => (pause ? 0 : Math.min(limit(), throttle));

  function admit(): void {
    for (const queue of [returning, arriving]) {
      for (const enter of queue) {
        if (working >= width()) return;
        enter();
      }
    }
  }

  function slot(signal: AbortSignal): Slot {
    let held = false;
    let queue = arriving;
    function release(): void {
      if (!held) return;
      held = false;
      working--;
      admit();
    }
    async function hold(): Promise<void> {
      if (held && working > width()) release();
      if (held || signal.aborted) return;
      const turn = Promise.withResolvers<void>();
      const leave = (): void => {
        queue.delete(enter);
        signal.removeEventListener("abort", leave);
        turn.resolve();
      };
      const enter = (): void => {
        held = true;
        working++;
        leave();
        queue = returning;
      };
      signal.addEventListener("abort", leave);
      queue.add(enter);
      admit();
      await turn.promise;
    }
    return { hold, release, isHeld: () => held };
  }

  return {
    slot,
    slowDown(askedMs = 0) {
      // Requests that were sent together are refused together, which is one sign and not many.
      if (!pause) throttle = Math.max(1, Math.floor(Math.min(working, width()) / 2));
      pausedUntil = Math.max(pausedUntil, Date.now() + Math.min(Math.max(askedMs, MIN_PAUSE_MS), MAX_PAUSE_MS));
      clearTimeout(pause);
      pause = setTimeout(() => {
        pause = undefined;
        admit();
      }, pausedUntil - Date.now());
    },
    speedUp() {
      if (pause) return;
      throttle++;
      admit();
    },
  };
}
