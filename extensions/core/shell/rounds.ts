import type { Word } from "./types.ts";

/** `$(seq 1 20)` or `{1..20}`, with its upper end. */
const COUNT_UP = /^(?:(?:\$\(|`)seq (?:\d+ )?|\{[01]\.\.)(\d+)[)`}]$/;
const COUNTING = /^for\s*\(\(\s*(\w+)\s*=\s*\d+\s*;\s*\1\s*<=?\s*(\d+)\s*;\s*(?:\1\+\+|\+\+\1)\s*\)\)/;

/** At most how many rounds `for x in <words>` has. Infinity when that cannot be told. */
export function roundsOver(words: readonly Word[] | undefined): number {
  const count = ({ text, glob, splits }: Word): number =>
    glob || splits ? Number(COUNT_UP.exec(text)?.[1] ?? Number.POSITIVE_INFINITY) : 1;
  return words?.reduce((sum, word) => sum + count(word), 0) ?? Number.POSITIVE_INFINITY;
}

/** The same for the source of a `for ((…))` loop, which is taken to leave its counter alone. */
export function roundsOfCounting(source: string): number {
  return Number(COUNTING.exec(source)?.[2] ?? Number.POSITIVE_INFINITY) + 1;
}
