/** Fits the parts of the dialog into the rows that there are. Knows sizes, and nothing of what the lines say. */
import type { Block } from "./rows.ts";

/** A preview's two borders and one line. */
const MIN_PREVIEW = 3;
/** The focused row's first line, and one in which the rest of it scrolls. */
const MIN_LIST = 2;
/** The blank lines around the title and above the hints. */
const BLANK_LINES = 3;

export interface Needs {
  /** Rows for the title, the list and the preview together. */
  readonly rows: number;
  readonly title: number;
  readonly blocks: readonly Block[];
  readonly cursor: number;
  /** The height that the preview would like, or 0. */
  readonly preview: number;
  readonly isBeside: boolean;
}

export interface Heights {
  readonly title: number;
  readonly list: number;
  readonly preview: number;
  readonly isSpacious: boolean;
  readonly isBrief: boolean;
}

/** Gives up blank lines, then unfocused descriptions, then the preview's height, and last scrolls the list. */
export function fit({ rows, title, blocks, cursor, preview, isBeside }: Needs): Heights {
  const together = (list: number): number => title + (isBeside ? Math.max(list, preview) : list + preview);
  const full = blocks.reduce((sum, block) => sum + block.full.length, 0);
  if (together(full) <= rows) {
    return { title, list: full, preview, isSpacious: together(full) + BLANK_LINES <= rows, isBrief: false };
  }
  // Beside the list, a tall preview gains nothing from a shorter list.
  const isBrief = !isBeside || title + full > rows;
  const brief = blocks.reduce((sum, block, index) => sum + (index === cursor ? block.full : block.brief).length, 0);
  const list = isBrief ? brief : full;
  const leastPreview = isBeside ? 0 : Math.min(preview, MIN_PREVIEW);
  const leastList = Math.min(list, Math.max(4, (blocks[cursor]?.full.length ?? 0) + 1));
  const leastTitle = Math.min(Math.ceil(rows / 4), rows - leastPreview - MIN_LIST);
  const titleRows = Math.min(title, Math.max(1, leastTitle, rows - leastList - leastPreview));
  const body = Math.max(1, rows - titleRows);
  const previewRows = Math.min(preview, isBeside ? body : Math.max(leastPreview, body - list));
  const shown = previewRows >= MIN_PREVIEW && (isBeside || body >= previewRows + MIN_LIST) ? previewRows : 0;
  const listRows = Math.min(list, isBeside ? body : body - shown);
  return { title: titleRows, list: listRows, preview: shown, isSpacious: false, isBrief };
}

/** The rows from `start` up to `end` that fit in `height` lines, around the cursor. */
export function rowsAround(sizes: readonly number[], cursor: number, height: number): { start: number; end: number } {
  let [start, end] = [cursor, cursor + 1];
  let free = height - (sizes[cursor] ?? 0);
  for (let grew = true; grew; ) {
    const before = free;
    if ((sizes[end] ?? Infinity) <= free) free -= sizes[end++] ?? 0;
    if ((sizes[start - 1] ?? Infinity) <= free) free -= sizes[--start] ?? 0;
    grew = free < before;
  }
  return { start, end };
}

/** Shares one scroll position among the parts that overflow, in the order in which they ask. */
export interface Scroller {
  /** The first line to show, of `total` lines in a window of `height`. `isMarked`: the part says how to scroll it. */
  take(total: number, height: number, isMarked: boolean): number;
  /** Whether a part overflows without saying so. */
  isUnmarked(): boolean;
  /** The furthest position that changes anything. */
  limit(): number;
}

export function createScroller(position: number): Scroller {
  let limit = 0;
  let unmarked = false;
  return {
    take(total, height, isMarked) {
      const overflow = Math.max(0, total - height);
      const offset = Math.max(0, Math.min(overflow, position - limit));
      limit += overflow;
      unmarked ||= overflow > 0 && !isMarked;
      return offset;
    },
    isUnmarked: () => unmarked,
    limit: () => limit,
  };
}
