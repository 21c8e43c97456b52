import { structuredPatch } from "diff";
import { detectEncoding } from "#core/charset";
import type { FileDiff } from "#core/file-tools";
import type { Plan } from "../plan.ts";
import { bytesOf, type State } from "../state.ts";
import type { Store } from "../store.ts";

/** How one file differs between two times. */
export interface FileChange {
  readonly path: string;
  readonly verb?: "new" | "deleted";
  /** What a revert goes back to, such as `before this session`. */
  readonly base: string;

  counts(): { added: number; removed: number };
  content(): Promise<Content>;
  planRevert(): Promise<Plan>;
}

export interface Content {
  readonly diff: FileDiff;
  /** What the lines do not show. */
  readonly notes: readonly string[];
}

/** Finding the shortest diff takes time with the square of its length. */
const MAX_EDIT_LENGTH = 2000;
const MAX_BYTES = 2 * 1024 * 1024;

export function verbOf(before: State, after: State): FileChange["verb"] {
  return before.kind === "absent" ? "new" : after.kind === "absent" ? "deleted" : undefined;
}

export function compare(store: Store, path: string, before: State, after: State): Content {
  const notes: string[] = [];
  if (before.kind === "file" && after.kind === "file" && before.mode !== after.mode) {
    notes.push(`Its mode went from ${before.mode.toString(8)} to ${after.mode.toString(8)}.`);
  }
  const without = (note: string): Content => ({ diff: { path, hunks: [] }, notes: [...notes, note] });
  const [from, to] = [bytesOf(store, before), bytesOf(store, after)];
  if (!from || !to) return without("There is no copy to compare: it is ignored, too large or no longer stored.");
  const [old, now] = [from, to].map(textOf);
  if (old === undefined || now === undefined) {
    return without(`It is binary or very large, and went from ${from.length} to ${to.length} bytes.`);
  }
  if (old === now) return without(now ? "Its text is the same." : "It is empty.");
  const hunks = structuredPatch("", "", old, now, "", "", { context: 3, maxEditLength: MAX_EDIT_LENGTH })?.hunks;
  const lines = (text: string, sign: string): string[] =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => sign + line)
      : [];
  if (hunks) return { diff: { path, hunks }, notes };
  const [removed, added] = [lines(old, "-"), lines(now, "+")];
  const whole = { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length };
  return { diff: { path, hunks: [{ ...whole, lines: [...removed, ...added] }] }, notes };
}

function textOf(bytes: Buffer): string | undefined {
  const found = bytes.length > MAX_BYTES ? undefined : detectEncoding(bytes);
  return found?.encoding.decode(bytes.subarray(found.bom)).toWellFormed();
}
