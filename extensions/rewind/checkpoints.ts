import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import { journalFile } from "./journal.ts";
import { prune } from "./prune.ts";
import { limitsOf, REWIND_ENABLED } from "./settings.ts";
import { createTracker, type Observer, type Tracker } from "./tracker.ts";

/** What a main session and its children share. */
export interface Checkpoints {
  /** Called as the main session starts. */
  open(sessionId: string): void;
  journal(): string;
  /** Starts on first use. Undefined when no copies are kept. */
  tracker(): Tracker | undefined;
  /** The tracker, if a call has needed it. */
  started(): Tracker | undefined;
  /** Whether changes are followed at all. */
  isOn(): boolean;
  /** Never rejects. */
  prune(): Promise<void>;
}

export function createCheckpoints(family: Family, observer?: Observer): Checkpoints {
  const { host, settings } = family;
  let sessionId = "unstarted";
  let file: string | undefined;
  let hasTried = false;
  let tracker: Tracker | undefined;
  const journal = (): string => (file ??= journalFile(host, family.project(), sessionId));

  const isOn = (): boolean => !host.unsaved && settings.get(REWIND_ENABLED) !== false;

  function start(): Tracker | undefined {
    if (!isOn()) return undefined;
    try {
      return createTracker(family, journal(), observer);
    } catch (error) {
      return void family.warn(`/rewind cannot keep copies in this session: ${errorMessage(error)}`);
    }
  }

  return {
    open(id) {
      [sessionId, file] = [id, undefined];
    },
    journal,
    isOn,
    tracker() {
      if (!hasTried) tracker = start();
      hasTried = true;
      return tracker;
    },
    started: () => tracker,
    async prune() {
      if (host.unsaved) return;
      try {
        await prune(host.paths.state, limitsOf(settings), [journal(), family.folder()]);
      } catch (error) {
        family.warn(`Old checkpoints and logs could not be removed: ${errorMessage(error)}`);
      }
    },
  };
}
