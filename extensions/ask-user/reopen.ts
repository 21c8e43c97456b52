import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { attempt } from "#core/errors";
import { askQuestions } from "./ask.ts";
import { callsLeftOpen, RESULT_ENTRY } from "./history.ts";
import { type Question, repairQuestions, withoutOwnAnswerOptions } from "./questions.ts";
import { modelText } from "./tool.ts";

/** Asks again what was open when the process ended. That call is over, so the answer goes as a user message. */
export async function reopenQuestions(core: Core, ctx: ExtensionContext): Promise<void> {
  const texts: string[] = [];
  for (const call of callsLeftOpen(ctx.sessionManager.getBranch())) {
    const questions = validQuestions(call.arguments);
    if (!questions) continue;
    const result = await askQuestions(core, questions);
    if (!result) return;
    core.pi.appendEntry(RESULT_ENTRY, { ...result, toolCallId: call.id });
    if (result.status !== "cancelled") texts.push(await modelText(core, result));
    if (result.status !== "submitted") break;
  }
  if (texts.length > 0) core.pi.sendUserMessage(texts.join("\n\n"), { deliverAs: "steer" });
}

function validQuestions(input: unknown): Question[] | undefined {
  // A call that throws here would have been rejected, so it was never open.
  return attempt(() => repairQuestions(input).map(withoutOwnAnswerOptions));
}
