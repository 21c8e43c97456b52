/** What the session's branch says about earlier questions. */
import type { ToolCall } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isObject } from "#core/json";
import { textOf } from "#core/tool";
import { TOOL_NAME } from "./questions.ts";
import { INTERRUPTED, isAnswered, type Result, resultText } from "./result.ts";

/** The entry that holds the `Result` of a questionnaire that ended outside a tool call. */
export const RESULT_ENTRY = "onecode:ask-user:result";

export function asResult(value: unknown): Result | undefined {
  return isObject(value) && value.version === 1 && Array.isArray(value.answers)
    ? (value as unknown as Result)
    : undefined;
}

function resultIn(entry: SessionEntry): Result | undefined {
  if (entry.type === "custom" && entry.customType === RESULT_ENTRY) return asResult(entry.data);
  if (entry.type !== "message" || entry.message.role !== "toolResult") return undefined;
  return entry.message.toolName === TOOL_NAME ? asResult(entry.message.details) : undefined;
}

/** The submitted questionnaires, oldest first, whoever answered them. */
export function submittedResults(branch: readonly SessionEntry[]): Result[] {
  return branch.flatMap((entry) => resultIn(entry) ?? []).filter(({ status }) => status === "submitted");
}

/** The decisions so far, word for word, for after a compaction. */
export function restateDecisions(branch: readonly SessionEntry[]): string | undefined {
  const texts = submittedResults(branch).flatMap((result) => {
    const answers = result.answers.filter((answer) => isAnswered(answer) || answer.note);
    return answers.length > 0 || result.note ? [resultText({ ...result, answers })] : [];
  });
  if (texts.length === 0) return undefined;
  return [
    "Questions answered earlier, oldest first. They hold unless the user has since said otherwise.",
    ...texts,
  ].join("\n\n");
}

/** The calls in the conversation's last step that have no result, or were interrupted, as they are by a hang-up. */
export function callsLeftOpen(branch: readonly SessionEntry[]): ToolCall[] {
  const settled = new Set<unknown>();
  for (const entry of branch.toReversed()) {
    if (entry.type === "custom" && entry.customType === RESULT_ENTRY && isObject(entry.data)) {
      settled.add(entry.data.toolCallId);
    }
    if (entry.type !== "message") continue;
    const { message } = entry;
    if (message.role === "user") break;
    if (message.role === "toolResult" && textOf(message.content) !== INTERRUPTED) settled.add(message.toolCallId);
    // A shutdown can leave an aborted reply after the call.
    if (message.role !== "assistant" || message.stopReason === "aborted" || message.stopReason === "error") continue;
    return message.content.filter(
      (part): part is ToolCall => part.type === "toolCall" && part.name === TOOL_NAME && !settled.has(part.id),
    );
  }
  return [];
}
