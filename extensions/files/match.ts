import type { Splice } from "#core/file-tools";
import { countLineFeeds } from "./diff.ts";

export interface Edit {
  readonly oldText: string;
  readonly newText: string;
  readonly replaceAll?: boolean;
}

/** Characters that a model takes for one another. */
const LOOKALIKES = ["'‘’‚‛", '"“”„‟', "-‐‑‒–—―−", " \u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000"];
/** A longer text makes a pattern too large to compile, and must match exactly. */
const MAX_LOOSE_CHARS = 5000;
const MAX_MATCHES = 100_000;
const MAX_LINES_NAMED = 8;

type Span = Pick<Splice, "start" | "end">;

/** Finds every edit in `text`. Throws, saying how to mend the call, unless each has its own certain place. */
export function matchEdits(text: string, edits: readonly Edit[]): { splices: Splice[]; isLoose: boolean } {
  let isLoose = false;
  const splices = edits.flatMap((edit, index) => {
    const label = edits.length > 1 ? `edits[${index}].oldText` : "oldText";
    const oldText = edit.oldText.replaceAll("\r\n", "\n");
    const newText = edit.newText.replaceAll("\r\n", "\n");
    if (oldText === "") {
      if (text === "") return [{ start: 0, end: 0, text: edit.newText, index }];
      throw new Error(`${label} is empty, but the file is not. Give the text to replace, or use write.`);
    }
    if (!oldText.isWellFormed()) throw new Error(`${label} holds half of a character. Give the whole of it.`);
    let spans = findExactly(text, oldText, edit.replaceAll ? oldText.length : 1);
    if (spans.length === 0) {
      spans = findLoosely(text, oldText);
      isLoose = true;
    }
    if (spans.length === 0) throw new Error(`${label} was not found, so nothing changed. ${hint(text, oldText)}`);
    if (spans.length > 1 && !edit.replaceAll) throw ambiguous(label, text, spans);
    if (spans.length > MAX_MATCHES) throw new Error(`${label} occurs over ${MAX_MATCHES} times. Use sed in bash.`);
    return spans.map((span) => ({ ...span, text: newText, index }));
  });
  splices.sort((a, b) => a.start - b.start);
  for (const [at, { start, index }] of splices.entries()) {
    const previous = splices[at - 1];
    if (previous && start < previous.end) {
      throw new Error(`edits[${previous.index}] and edits[${index}] overlap, so nothing changed. Merge them into one.`);
    }
  }
  if (splices.every((splice) => splice.text === text.slice(splice.start, splice.end)) && text !== "") {
    throw new Error("newText is the same as the text that it replaces, so there is nothing to change.");
  }
  return { splices, isLoose };
}

function findExactly(text: string, wanted: string, step: number): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(wanted); at !== -1 && spans.length <= MAX_MATCHES; at = text.indexOf(wanted, at + step)) {
    spans.push({ start: at, end: at + wanted.length });
  }
  return spans;
}

/** Lets lookalikes stand for each other, and ignores spaces at the ends of lines. */
function findLoosely(text: string, wanted: string): Span[] {
  if (wanted.length > MAX_LOOSE_CHARS || wanted.trim() === "") return [];
  const patternFor = (char: string): string => {
    const alike = LOOKALIKES.find((group) => group.includes(char));
    return alike ? `[${alike}]` : char.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
  };
  const lines = wanted.split(/[ \t]*\n/).map((line) => [...line].map(patternFor).join(""));
  return text
    .matchAll(new RegExp(lines.join("[ \\t]{0,200}\\n"), "g"))
    .take(MAX_MATCHES + 1)
    .map(({ index, 0: found }) => ({ start: index, end: index + found.length }))
    .toArray();
}

function ambiguous(label: string, text: string, spans: readonly Span[]): Error {
  const lines = new Set(spans.slice(0, MAX_LINES_NAMED).map(({ start }) => countLineFeeds(text, start) + 1));
  const where = `line ${[...lines].join(", ")}${spans.length > MAX_LINES_NAMED ? ", …" : ""}`;
  return new Error(
    `${label} occurs ${spans.length} times (${where}), so nothing changed. Add text around it, or set replaceAll.`,
  );
}

/** Points at the line where the text stops matching, which often saves the model a read. */
function hint(text: string, wanted: string): string {
  const wantedLines = wanted.replace(/^\n+/, "").split("\n");
  const first = wantedLines[0]?.trim();
  const at = first ? text.indexOf(first) : -1;
  if (!first || at === -1 || text.includes(first, at + 1))
    return "It must match the file exactly, whitespace included.";
  const lines = text.slice(text.lastIndexOf("\n", at) + 1).split("\n", wantedLines.length);
  const differing = lines.findIndex((line, index) => {
    const expected = wantedLines[index] ?? "";
    if (index === 0) return !line.endsWith(expected);
    return index === wantedLines.length - 1 ? !line.startsWith(expected) : line !== expected;
  });
  if (differing === -1) return "It runs past the start or the end of the file.";
  const number = countLineFeeds(text, at) + 1 + differing;
  return `The nearest match differs at line ${number}, which is ${JSON.stringify(lines[differing]?.slice(0, 200))}.`;
}
