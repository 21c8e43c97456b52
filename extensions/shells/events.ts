import { ellipsized, plainText } from "#core/safe-text";

const MAX_LINE_LENGTH = 500;
const MAX_BATCH_LINES = 40;
const MAX_BATCH_LENGTH = 4000;
/** What the frame around a batch costs, in characters. */
const FRAME_LENGTH = 300;
/** A monitor may put this much into the conversation in any ten minutes. */
const BUDGET_LENGTH = 24_000;
const BUDGET_WINDOW_MS = 10 * 60_000;

export interface Batch {
  readonly text: string;
  /** Its events, those left out included. */
  readonly count: number;
  /** The source has used up its share of the conversation. */
  readonly isTooNoisy: boolean;
}

/** Turns a stream into batches of lines, each of bounded size however much came. */
export interface Events {
  write(text: string): void;
  /** The stream has ended, so an unfinished line counts. */
  end(): void;
  /** The lines since the last batch, if any. */
  take(now: number): Batch | undefined;
}

export function createEvents(): Events {
  let partial = "";
  let lines: string[] = [];
  let length = 0;
  let leftOut = 0;
  let spent: { at: number; length: number }[] = [];

  function add(raw: string): void {
    if (lines.length >= MAX_BATCH_LINES || length >= MAX_BATCH_LENGTH) {
      if (raw) leftOut++;
      return;
    }
    const line = plainText(ellipsized(raw, MAX_LINE_LENGTH)).trimEnd();
    if (line) lines.push(line.toWellFormed());
    length += line.length;
  }

  return {
    write(text) {
      const parts = (partial + text).split("\n");
      partial = parts.pop()?.slice(0, MAX_LINE_LENGTH + 1) ?? "";
      for (const part of parts) add(part);
    },
    end() {
      add(partial);
      partial = "";
    },
    take(now) {
      if (lines.length === 0) return undefined;
      // A batch that overflows counts in full, or a torrent of short lines would wake the model for minutes.
      spent = spent.filter(({ at }) => now - at < BUDGET_WINDOW_MS);
      spent.push({ at: now, length: FRAME_LENGTH + (leftOut > 0 ? MAX_BATCH_LENGTH : length) });
      const batch = {
        text: [...lines, ...(leftOut > 0 ? [`[${leftOut} more lines are only in the log]`] : [])].join("\n"),
        count: lines.length + leftOut,
        isTooNoisy: spent.reduce((sum, each) => sum + each.length, 0) > BUDGET_LENGTH,
      };
      [lines, length, leftOut] = [[], 0, 0];
      return batch;
    },
  };
}
