import { isObject, type JsonObject, objectOf } from "./json.ts";
import { type Answer, type Answerer, blankAnswer, isAnswered, type Question, type Result } from "./questions.ts";
import { plainLine, plainText } from "./safe-text.ts";
import type { Checked } from "./schema.ts";

/** Both map a question's text or header to a value. Claude Code's `updatedInput` has this shape. */
export interface OutsideAnswers {
  /** To a label, a list of labels, or free text. */
  readonly answers?: unknown;
  /** To `{notes}`. */
  readonly annotations?: unknown;
}

/** Turns answers that did not come from the dialog into the result that it would have given. Pure. */
export function resultFromOutside(
  questions: readonly Question[],
  given: OutsideAnswers,
  answeredBy: Exclude<Answerer, "user">,
): Checked<Result> {
  if (!isObject(given.answers)) {
    return { ok: false, problem: "the answers must be an object from a question's header or text to its answer" };
  }
  const problems: string[] = [];
  const values = byQuestion(questions, given.answers, problems);
  const annotations = byQuestion(questions, objectOf(given.annotations), problems);
  const answers = questions.map((question, index): Answer => {
    const annotation = annotations.get(question);
    const note = isObject(annotation) && typeof annotation.notes === "string" && plainText(annotation.notes).trim();
    const answer = { ...blankAnswer(question, index), ...choice(question, values.get(question), problems) };
    if (question.allowSkip === false && !isAnswered(answer)) problems.push(`"${question.header}" needs an answer`);
    return note ? { ...answer, note } : answer;
  });
  if (problems.length > 0) return { ok: false, problem: problems.join("; ") };
  return { ok: true, value: { version: 1, status: "submitted", answeredBy, answers } };
}

function byQuestion(questions: readonly Question[], given: JsonObject, problems: string[]): Map<Question, unknown> {
  const values = new Map<Question, unknown>();
  for (const [key, value] of Object.entries(given)) {
    const byText = named(questions, key, ({ question }) => question);
    const [match, second] = byText.length > 0 ? byText : named(questions, key, ({ header }) => header);
    const name = JSON.stringify(plainLine(key));
    if (!match) problems.push(`${name} is none of ${questions.map(({ header }) => `"${header}"`).join(", ")}`);
    else if (second) problems.push(`${name} fits several questions, so use the question's text`);
    else if (values.has(match)) problems.push(`"${match.header}" is given twice`);
    else values.set(match, value);
  }
  return values;
}

/** The exact matches, or else those that differ only in case or a "(Recommended)" mark. */
function named<T>(items: readonly T[], name: string, nameOf: (item: T) => string): T[] {
  const loose = (text: string): string =>
    plainLine(text)
      .toLowerCase()
      .replace(/ ?\(recommended\)$/, "");
  const exact = items.filter((item) => nameOf(item) === name);
  return exact.length > 0 ? exact : items.filter((item) => loose(nameOf(item)) === loose(name));
}

function choice(question: Question, value: unknown, problems: string[]): Partial<Answer> {
  if (value === undefined || value === null) return {};
  const items: unknown[] = Array.isArray(value) ? value : [value];
  if (items.some((item) => typeof item === "object")) {
    problems.push(`the answer to "${question.header}" must be text or a list of labels`);
    return {};
  }
  if (items.length === 0) return question.multiSelect ? { none: true } : {};
  const labels = question.options.map(({ label }) => label);
  const labelFor = (text: string): string | undefined => {
    const matches = named(labels, text, (label) => label);
    return matches.length === 1 ? matches[0] : undefined;
  };
  const texts = items.map((item) => plainText(String(item)).trim()).filter(Boolean);
  const isJoined = question.multiSelect && !Array.isArray(value);
  const parts = isJoined ? texts.flatMap((text) => splitJoined(text, labelFor)) : texts;
  const chosen = parts.map(labelFor);
  const custom = parts.filter((_, index) => chosen[index] === undefined).join("\n");
  return {
    selected: labels.filter((label) => chosen.includes(label)),
    ...(custom && { custom }),
    ...(!question.multiSelect && parts.length > 1 && { switchedTo: "many" }),
  };
}

/** Claude Code joins choices with ", ", which labels may hold too: take the longest leading labels, then the rest. */
function splitJoined(text: string, labelFor: (text: string) => string | undefined): string[] {
  const pieces = text.split(", ");
  const mostPiecesInLabel = 16;
  for (let count = Math.min(pieces.length, mostPiecesInLabel); count > 0; count--) {
    const head = pieces.slice(0, count).join(", ");
    if (labelFor(head) === undefined) continue;
    return count === pieces.length ? [head] : [head, ...splitJoined(pieces.slice(count).join(", "), labelFor)];
  }
  return [text];
}
