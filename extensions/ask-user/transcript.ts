import type { ExtensionAPI, Theme, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { isObject } from "#core/json";
import { plainLine, plainText } from "#core/safe-text";
import { textOf } from "#core/tool";
import { asResult, RESULT_ENTRY } from "./history.ts";
import { asParked } from "./park.ts";
import { type Question, toQuestion } from "./questions.ts";
import { type Answer, isAnswered, type Result } from "./result.ts";
import { STRINGS } from "./strings.ts";

const FOLDED_LENGTH = 200;

/** The call's row: its headers, then `question → answer`, and every option when expanded. */
export const renderers: ToolRenderers = {
  renderCall(input, theme) {
    const headers = questionsIn(input).map(({ header }) => header);
    return new Text(
      theme.fg("toolTitle", theme.bold(STRINGS.toolLabel)) + (headers.length > 0 ? `(${headers.join(", ")})` : ""),
      0,
      0,
    );
  },
  renderResult({ content, details }, { expanded }, theme, { args, isError }) {
    if (asParked(details)) return new Text(theme.fg("muted", STRINGS.parked), 0, 0);
    const result = asResult(details);
    const lines = result
      ? resultLines(result, expanded ? questionsIn(args) : undefined, theme)
      : [theme.fg(isError ? "error" : "muted", plainText(textOf(content)))];
    return new Text(lines.join("\n"), 0, 0);
  },
};

/** A parked call's row is drawn from its stand-in result, so its answers get a row of their own. */
export function showLateAnswers(pi: ExtensionAPI): void {
  pi.registerEntryRenderer(RESULT_ENTRY, ({ data }, _options, theme) => {
    const result = isObject(data) && data.wasParked === true ? asResult(data) : undefined;
    return result && new Text(resultLines(result, undefined, theme).join("\n"), 2, 0);
  });
}

/** The input is as the model sent it, and may still be streaming in. */
function questionsIn(input: unknown): Question[] {
  return isObject(input) && Array.isArray(input.questions) ? input.questions.map(toQuestion) : [];
}

/** Expanded if there are `questions`. */
function resultLines(result: Result, questions: readonly Question[] | undefined, theme: Theme): string[] {
  const show = (text: string): string => {
    if (questions) return plainText(text);
    const line = plainLine(text.slice(0, FOLDED_LENGTH + 1));
    return text.length > FOLDED_LENGTH ? `${line}…` : line;
  };
  const aside = (label: string, text: string | undefined): string[] =>
    text ? [theme.fg("muted", `${label}: ${show(text)}`)] : [];
  const answerLines = (answer: Answer): string[] => {
    const parts = [...answer.selected, answer.custom, answer.none && STRINGS.none].flatMap((part) => part || []);
    const chosen = isAnswered(answer) ? parts.map(show).join(" · ") : STRINGS.unanswered;
    const tone = isAnswered(answer) && result.status === "submitted" ? "success" : "muted";
    const options = (questions?.[answer.index]?.options ?? []).map(({ label, description }) => {
      const mark = answer.selected.includes(label) ? "●" : "○";
      return theme.fg("muted", `  ${mark} ${label}${description ? `: ${plainLine(description)}` : ""}`);
    });
    return [
      `${show(answer.question)} → ${theme.fg(tone, chosen)}`,
      ...options,
      ...aside(`  ${STRINGS.note}`, answer.note),
      ...aside(`  ${STRINGS.draft}`, answer.draft),
    ];
  };
  const status = { submitted: undefined, cancelled: STRINGS.cancelled, chat: STRINGS.chatting }[result.status];
  const answerer = result.answeredBy !== "user" && STRINGS.answeredBy(result.answeredBy);
  return [
    ...[status, answerer].flatMap((text) => (text ? theme.fg("warning", text) : [])),
    ...result.answers.flatMap(answerLines),
    ...aside(STRINGS.overallNote, result.note),
  ];
}
