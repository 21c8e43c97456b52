/** What the classifier reads. It only grows, so each request extends the last, until it is too long and is halved. */
import type { JsonObject } from "#core/json";

/** `key` identifies it for as long as it is on the session's branch. */
export type Happening = { readonly key: string } & (
  | { readonly kind: "user"; readonly text: string }
  | { readonly kind: "answer"; readonly question: string; readonly answer: string }
  | { readonly kind: "call"; readonly name: string; readonly input: unknown }
);

export interface Pending {
  /** That of its own happening, if it has one. */
  readonly key?: string;
  readonly name: string;
  readonly input: Readonly<JsonObject>;
  readonly cwd?: string;
  readonly flagged?: string;
}

export interface Log {
  /** Adds what is new, then the call. `limit` is in characters. Undefined if the call alone takes more than half of it. */
  extend(history: readonly Happening[], pending: Pending, limit: number): string[] | undefined;
}

interface Line {
  readonly text: string;
  readonly isUsers: boolean;
}

const MAX_USER_TEXT = 8000;
const MAX_EARLIER_VALUE = 4000;
const GAP: Line = { text: JSON.stringify({ omitted: "Older lines were dropped." }), isUsers: false };

export function createLog(): Log {
  let blocks: Line[][] = [];
  const seen = new Set<string>();
  return {
    extend(history, { key, name, ...details }, limit) {
      const own: Line = { text: JSON.stringify({ judge: name, ...details }), isUsers: false };
      if (own.text.length > limit / 2) return undefined;
      // After a move to another branch, what was taken back must not count.
      const present = new Set(history.map((happening) => happening.key));
      if (!seen.isSubsetOf(present)) {
        blocks = [];
        seen.clear();
      }
      const news = history.filter((happening) => !seen.has(happening.key) && happening.key !== key);
      for (const known of present) seen.add(known);
      blocks.push([...news.map(toLine), own]);
      const lines = blocks.flat();
      if (sizeOf(lines) > limit) blocks = [[GAP, ...shrink(lines.slice(0, -1), limit / 2), own]];
      return blocks.map((block) => block.map(({ text }) => `${text}\n`).join(""));
    },
  };
}

/** What a quote may come from. */
export function wordsIn(history: readonly Happening[]): string[] {
  return history.flatMap((one) => (one.kind === "user" ? one.text : one.kind === "answer" ? one.answer : []));
}

/** JSON keeps each on one line, so nothing that the agent writes can pass for a line of the user's. */
function toLine(happening: Happening): Line {
  switch (happening.kind) {
    case "user":
      return { text: JSON.stringify({ user: cut(happening.text, MAX_USER_TEXT) }), isUsers: true };
    case "answer": {
      const [asked, answer] = [happening.question, happening.answer].map((text) => cut(text, MAX_EARLIER_VALUE));
      return { text: JSON.stringify({ asked, answer }), isUsers: true };
    }
    case "call": {
      const shorten = (_key: string, value: unknown): unknown =>
        typeof value === "string" ? cut(value, MAX_EARLIER_VALUE) : value;
      return { text: JSON.stringify({ call: happening.name, input: happening.input }, shorten), isUsers: false };
    }
  }
}

function cut(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max / 2)}[…]${text.slice(-max / 2)}`.toWellFormed();
}

function sizeOf(lines: readonly Line[]): number {
  return lines.reduce((sum, { text }) => sum + text.length, 0);
}

/** The user's words come before calls, and the newest of each before the oldest. The first prompt often sets the limits. */
function shrink(lines: readonly Line[], room: number): Line[] {
  const kept = new Set<Line>();
  let used = 0;
  const keep = (candidates: readonly Line[], limit: number): void => {
    for (const line of candidates) {
      if (used + line.text.length > limit) continue;
      used += line.text.length;
      kept.add(line);
    }
  };
  const users = lines.filter(({ isUsers }) => isUsers);
  keep([...users.slice(0, 1), ...users.slice(1).reverse()], room * 0.75);
  keep(lines.filter((line) => !line.isUsers && line !== GAP).reverse(), room);
  return lines.filter((line) => kept.has(line));
}
