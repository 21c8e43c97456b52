import { DEFAULT_MAX_LINES } from "@earendil-works/pi-coding-agent";
import type { ReadDetails } from "#core/file-tools";
import { MAX_RESULT_BYTES } from "#core/spill";
import { countLineFeeds } from "./diff.ts";

/** Leaves room for the notes, so that a page is never itself spilled to a file. */
export const PAGE_BYTES = MAX_RESULT_BYTES - 512;

export interface PageRequest {
  readonly offset?: number;
  readonly limit?: number;
  readonly column?: number;
}

export interface Page {
  readonly text: string;
  readonly lines: NonNullable<ReadDetails["lines"]>;
  /** How to get what follows. */
  readonly note?: string;
}

/** As many whole lines as fit, or a part of the first when even that does not. */
export function pageOf(text: string, { offset = 1, limit = DEFAULT_MAX_LINES, column = 1 }: PageRequest): Page {
  const total = countLineFeeds(text) + (text === "" || text.endsWith("\n") ? 0 : 1);
  const first = offset < 0 ? Math.max(1, total + offset + 1) : Math.max(1, offset);
  const page = (shown: string, count: number, note?: string): Page => ({
    text: shown,
    lines: { start: first, count, total, chars: shown.length },
    note,
  });
  if (total === 0) return page("", 0, "The file is empty.");
  if (first > total) throw new Error(`Offset ${offset} is beyond the end of the file, which has ${total} lines.`);

  const nextLine = (at: number): number => text.indexOf("\n", at) + 1 || text.length;
  let lineStart = 0;
  for (let line = 1; line < first; line++) lineStart = nextLine(lineStart);
  const start = lineStart + Math.max(1, column) - 1;
  if (start >= nextLine(lineStart)) throw new Error(`Column ${column} is beyond the end of line ${first}.`);
  const fits =
    start + new TextEncoder().encodeInto(text.slice(start, start + PAGE_BYTES + 1), new Uint8Array(PAGE_BYTES)).read;

  const most = limit > 0 ? Math.min(limit, DEFAULT_MAX_LINES) : DEFAULT_MAX_LINES;
  let [end, count] = [start, 0];
  for (; count < most && end < text.length && nextLine(end) <= fits; count++) end = nextLine(end);
  // Through a buffer, since a slice would keep the whole file's text alive in the conversation.
  const upTo = (at: number): string => Buffer.from(text.slice(start, at)).toString();
  if (count === 0) {
    const note = `Line ${first} of ${total} goes on. Use offset=${first} column=${fits - lineStart + 1} to continue.`;
    return page(upTo(fits), 1, note);
  }
  if (end === text.length) return page(upTo(end), count);
  const note = `Showing lines ${first}-${first + count - 1} of ${total}. Use offset=${first + count} to continue.`;
  return page(upTo(end - 1), count, note);
}
