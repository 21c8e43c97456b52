import { resolve } from "node:path";
import { expandHome } from "./paths.ts";

const LINES = /^(.+)#L?([1-9]\d{0,8})(?:-L?([1-9]\d{0,8}))?$/;

const CJK = String.raw`\u3000-\u9fff\uac00-\ud7af\uff00-\uffef`;
/** It matches only the `@`, so that one mention can start inside another's word, as in `@a.ts,@b.ts`. */
const MENTION = new RegExp(
  String.raw`(?<=^|[\s(\[,${CJK}])@(?=(?:"([^"\n]{1,1024})"(#L[\dL-]+)?|((?:\\ |[^\s\x60]){1,1024})))`,
  "g",
);
/** Where a path may end inside its word. Chinese and Japanese put no space after it. */
const PATH_END = new RegExp(String.raw`[,;:!?)\]'"\u2019\u201d]|\.+(?!\w)|(?<![${CJK}])[${CJK}]`, "g");
const MAX_ENDS = 8;

/** What an `@` names. `offset` and `limit` are as `read` takes them. */
export interface Mention {
  readonly path: string;
  readonly offset?: number;
  readonly limit?: number;
}

/** The names in a mentioned folder, without those that a rule hides. Throws if it may not be read unasked. */
export type ListFolder = (path: string) => Promise<{ text: string; count: number }>;

/** What follows each `@` that starts a word: a path, perhaps with more of the sentence after it. */
export function mentionsIn(text: string): string[] {
  return [...text.matchAll(MENTION)].map(
    ([, quoted, lines = "", bare]) => bare?.replaceAll("\\ ", " ") ?? `${quoted}${lines}`,
  );
}

/** Each thing that the text mentions, once. One that `exists` under none of `bases`, like `@types/node`, is no mention. */
export function findMentions(
  text: string,
  { bases, home, exists }: { bases: readonly string[]; home: string; exists(path: string): boolean },
): Mention[] {
  const found = [...new Set(mentionsIn(text))].flatMap((written) => {
    const ends = [...written.matchAll(PATH_END)].map(({ index }) => written.slice(0, index));
    // What ends with a slash is the folder of a file that is missing, as in `@app/[id].ts` or `@../a.ts`.
    const starts = ends.filter(
      (start) => !/(?:^|\/)\.*$/.test(start) || /^[.,;:!?)\]]+$/.test(written.slice(start.length)),
    );
    const readings = [written, ...starts.slice(0, MAX_ENDS).toReversed()].filter(Boolean).flatMap(readingsOf);
    const placed = bases.flatMap((base) =>
      readings.map((one) => ({ ...one, path: resolve(base, expandHome(one.path, home)) })),
    );
    return placed.find(({ path }) => exists(path)) ?? [];
  });
  return [...new Map(found.map((one) => [JSON.stringify(one), one])).values()];
}

function readingsOf(written: string): Mention[] {
  const [, path, from, to = from] = LINES.exec(written) ?? [];
  if (!path) return [{ path: written }];
  const [first, last] = [Number(from), Number(to)];
  return [{ path: written }, { path, offset: Math.min(first, last), limit: Math.abs(last - first) + 1 }];
}
