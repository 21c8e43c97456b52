import { Type } from "typebox";
import { isObject, parseJson } from "#core/json";
import type { Option, Question } from "#core/questions";
import { plainLine, plainText } from "#core/safe-text";

export const TOOL_NAME = "ask_user_question";
const MAX_QUESTIONS = 8;
const MAX_OPTIONS = 12;
const MAX_HEADER = 16;
const MAX_PREVIEW_BYTES = 32 * 1024;

export type { Option, Question };

/** No unions, references or limits: some providers reject them, and `repairQuestions` explains a limit better. */
export const parameters = Type.Object({
  questions: Type.Array(
    Type.Object({
      question: Type.String(),
      header: Type.String({ description: "Tab title, up to 16 characters" }),
      multiSelect: Type.Optional(Type.Boolean()),
      allowSkip: Type.Optional(Type.Boolean({ description: "false: an answer is required" })),
      options: Type.Array(
        Type.Object({
          label: Type.String({ description: "Up to 60 characters" }),
          description: Type.Optional(Type.String({ description: "What choosing it means" })),
          preview: Type.Optional(Type.String({ description: "Markdown" })),
        }),
      ),
    }),
  ),
});

/** A model's own version of the row that the dialog always has. */
const OWN_ANSWER_LABEL = /^(?:other|type something)(?:\s*[(:,-]?\s*(?:please )?specify\)?)?[.…:]*$/i;

/**
 * The questions in a model's input, with plain mistakes repaired, since a rejection costs a turn. Every other key is
 * dropped, so a model cannot supply answers. Idempotent. Throws with all that is wrong and how to fix it.
 */
export function repairQuestions(input: unknown): Question[] {
  const sent = isObject(input) ? parsed(input.questions ?? ("question" in input ? input : undefined)) : undefined;
  const list = isObject(sent) ? [sent] : sent;
  if (!Array.isArray(list) || list.length === 0) {
    throw new Error('Nothing was shown. Send "questions": an array of {question, header, options: [{label}]}.');
  }
  if (list.length > MAX_QUESTIONS) {
    throw new Error(`Nothing was shown. Ask at most ${MAX_QUESTIONS} questions at a time, not ${list.length}.`);
  }
  const questions = list.map(toQuestion);
  const problems = questions.flatMap((question, index) =>
    problemsOf(question, questions.slice(0, index)).map((problem) => `Question ${index + 1} ${problem}`),
  );
  if (problems.length > 0) throw new Error(`Nothing was shown. Fix this and call again:\n${problems.join("\n")}`);
  return questions;
}

/** Folds a model-written "Other" into the dialog's own-answer row. */
export function withoutOwnAnswerOptions(question: Question): Question {
  return { ...question, options: question.options.filter(({ label }) => !OWN_ANSWER_LABEL.test(label)) };
}

/** Reads whatever is there as a question. Its text and labels may come out blank. */
export function toQuestion(raw: unknown, index: number): Question {
  const fields = isObject(raw) ? raw : { question: raw };
  const options = parsed(fields.options);
  const multiSelect = parsed(fields.multiSelect ?? fields.multi_select);
  const allowSkip = parsed(fields.allowSkip);
  return {
    question: prose(fields.question),
    header: shorten(plainLine(text(fields.header))) || `Q${index + 1}`,
    ...(typeof multiSelect === "boolean" && { multiSelect }),
    ...(typeof allowSkip === "boolean" && { allowSkip }),
    options: Array.isArray(options) ? options.map(toOption) : [],
  };
}

function toOption(raw: unknown): Option {
  const fields = isObject(raw) ? raw : { label: raw };
  const description = prose(fields.description);
  const preview = capPreview(plainText(text(fields.preview)));
  return {
    label: plainLine(text(fields.label)),
    ...(description && { description }),
    ...(preview.trim() && { preview }),
  };
}

function problemsOf(asked: Question, earlier: readonly Question[]): string[] {
  const problems: string[] = [];
  const labels = asked.options.map(({ label }) => label);
  const choices = withoutOwnAnswerOptions(asked).options.length;
  const repeated = labels.find((label, index) => label && labels.indexOf(label) < index);
  if (!asked.question) problems.push('has no text: put it in "question".');
  else if (earlier.some(({ question }) => question === asked.question)) {
    problems.push("is a duplicate of an earlier one: remove or reword it.");
  }
  if (labels.length < 2 || choices === 0) {
    problems.push("needs at least 2 options: add some, or ask an open question in your reply.");
  }
  if (choices > MAX_OPTIONS) problems.push(`has ${choices} options: keep at most ${MAX_OPTIONS}.`);
  if (labels.includes("")) problems.push('has a blank label: give every option a "label".');
  if (repeated) problems.push(`has the duplicate label ${JSON.stringify(repeated)}: make each label different.`);
  return problems;
}

/** Models often send an array or a boolean as a string of JSON. */
function parsed(value: unknown): unknown {
  return typeof value === "string" ? parseJson(value) : value;
}

function text(value: unknown): string {
  return ["string", "number", "boolean"].includes(typeof value) ? String(value) : "";
}

/** Outside text that may have several lines. */
export function prose(value: unknown): string {
  return plainText(text(value)).replaceAll("\t", "  ").trim();
}

export function graphemes(value: string): string[] {
  return Array.from(new Intl.Segmenter().segment(value), ({ segment }) => segment);
}

function shorten(header: string): string {
  if (header.length <= MAX_HEADER) return header;
  const parts = graphemes(header.slice(0, 1024));
  return parts.length <= MAX_HEADER ? parts.join("") : `${parts.slice(0, MAX_HEADER - 1).join("")}…`;
}

function capPreview(preview: string): string {
  if (Buffer.byteLength(preview) <= MAX_PREVIEW_BYTES) return preview;
  const mark = "\n… cut at 32 KB";
  const kept = Buffer.from(preview).toString("utf8", 0, MAX_PREVIEW_BYTES - Buffer.byteLength(mark));
  return kept.replace(/\ufffd$/, "") + mark;
}
