import { structuredPatch } from "diff";
import type { Hunk } from "#core/file-tools";
import { sharedEnds } from "./document.ts";

const CONTEXT_LINES = 3;
/** Unchanged text around a change is shortened when it is longer than this, as in a minified file. */
const MAX_CONTEXT_CHARS = 8000;
const SHORT_CONTEXT_CHARS = 80;
/** Finding the shortest diff takes time with the square of its length. Past this, one hunk replaces all. */
const MAX_EDIT_LENGTH = 1500;

export interface Diff {
  readonly hunks: readonly Hunk[];
  /** Something is left out, so the hunks cannot be applied. */
  readonly cut: boolean;
}

export interface DiffLimits {
  readonly lines: number;
  readonly lineChars: number;
  readonly chars: number;
}

/** Holds every changed character. Only the region that differs is compared, so a large file costs little. */
export function diffTexts(before: string, after: string): Diff {
  if (before === after) return { hunks: [], cut: false };
  const { head, tail } = sharedEnds(before, after);
  const changeEnd = before.length - tail;
  let [start, end] = [head, changeEnd];
  for (let line = 0; line <= CONTEXT_LINES; line++) {
    start = start > 0 ? before.lastIndexOf("\n", start - 1) : -1;
    end = before.indexOf("\n", end) + 1 || before.length;
  }
  start++;
  const [cutHead, cutTail] = [head - start > MAX_CONTEXT_CHARS, end - changeEnd > MAX_CONTEXT_CHARS];
  if (cutHead) start = head - SHORT_CONTEXT_CHARS;
  if (cutTail) end = changeEnd + SHORT_CONTEXT_CHARS;
  const region = (text: string): string =>
    `${cutHead ? "…" : ""}${text.slice(start, text.length - (before.length - end))}${cutTail ? "…\n" : ""}`.toWellFormed();

  const [from, to] = [region(before), region(after)];
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDIT_LENGTH };
  const hunks = structuredPatch("", "", from, to, "", "", options)?.hunks ?? [replaceAll(from, to)];
  const skipped = countLineFeeds(before, start);
  return {
    hunks: hunks.map((hunk) => ({ ...hunk, oldStart: hunk.oldStart + skipped, newStart: hunk.newStart + skipped })),
    cut: cutHead || cutTail,
  };
}

export function countLineFeeds(text: string, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at !== -1 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

function replaceAll(before: string, after: string): Hunk {
  const side = (text: string, sign: string): { count: number; lines: string[] } => {
    const lines = text.split("\n").map((line) => sign + line);
    if (lines.at(-1) === sign) return { count: lines.length - 1, lines: lines.slice(0, -1) };
    return { count: lines.length, lines: [...lines, "\\ No newline at end of file"] };
  };
  const [old, next] = [side(before, "-"), side(after, "+")];
  return { oldStart: 1, oldLines: old.count, newStart: 1, newLines: next.count, lines: old.lines.concat(next.lines) };
}

export function capDiff(diff: Diff, limits: DiffLimits): Diff {
  const hunks: Hunk[] = [];
  let { lines: linesLeft, chars: charsLeft } = limits;
  let { cut } = diff;
  for (const hunk of diff.hunks) {
    const lines: string[] = [];
    hunks.push({ ...hunk, lines });
    for (const line of hunk.lines) {
      if (linesLeft-- <= 0 || charsLeft <= 0) return { hunks: hunks.filter(({ lines }) => lines.length), cut: true };
      const isLong = line.length > limits.lineChars;
      cut ||= isLong;
      // Through a buffer, since a slice would keep the whole file's text alive.
      lines.push(Buffer.from(isLong ? `${line.slice(0, limits.lineChars)}…` : line).toString());
      charsLeft -= Math.min(line.length, limits.lineChars);
    }
  }
  return { hunks, cut };
}

/** The lines of the new text that a change touched, as in "3-5, 9". A removal counts as the line that follows it. */
export function changedLines({ hunks }: Diff, most: number): string {
  const runs: [number, number][] = [];
  for (const { newStart, newLines, lines } of hunks) {
    let line = newStart;
    for (const [sign] of lines) {
      const [last, at] = [runs.at(-1), Math.max(1, Math.min(line, newStart + newLines - 1))];
      if (sign === "+" || sign === "-") {
        if (!last || at > last[1] + 1) runs.push([at, at]);
        else if (sign === "+") last[1] = at;
      }
      if (sign === "+" || sign === " ") line++;
    }
  }
  const named = runs.slice(0, most).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return named.join(", ") + (runs.length > most ? ` and ${runs.length - most} more` : "");
}

/** A unified diff without its two lines of file names. */
export function formatUnified({ hunks }: Diff): string {
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return hunks
    .map((hunk) => {
      const header = `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`;
      return `${header}\n${hunk.lines.join("\n")}`;
    })
    .join("\n");
}

/** The format of pi's `renderDiff`: a sign, a line number and the line. */
export function formatNumbered({ hunks, cut }: Diff): string {
  const last = hunks.at(-1);
  const width = last ? String(Math.max(last.oldStart + last.oldLines, last.newStart + last.newLines) - 1).length : 0;
  const gap = ` ${" ".repeat(width)} ...`;
  const blocks = hunks.map(({ oldStart, newStart, lines }) => {
    let [oldLine, newLine] = [oldStart, newStart];
    const numbered = lines.flatMap((line) => {
      const sign = line[0];
      if (sign === "\\") return [];
      const number = sign === "-" ? oldLine : newLine;
      if (sign !== "+") oldLine++;
      if (sign !== "-") newLine++;
      return `${sign}${String(number).padStart(width)} ${line.slice(1)}`;
    });
    return numbered.join("\n");
  });
  return blocks.join(`\n${gap}\n`) + (cut ? `\n${gap}` : "");
}
