import type { Message } from "@earendil-works/pi-ai";
import { buildSessionContext, convertToLlm, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { openCalls, resultFor } from "#core/open-calls";
import { spokenText } from "#core/reply-text";
import type { ModelRequest } from "#core/requests";
import { askSideModel } from "#core/side-model";

const FRAME =
  "This is a side question from the user. Answer it briefly from the conversation so far, and say so if that does not tell. No tool will run, so call none and promise no action. The work goes on separately and will not see this exchange.";

/** The conversation's own request with the question at its end. It lists the tools, or the cache would not match. */
export async function answer(
  core: Core,
  ctx: ExtensionContext,
  question: string,
  given: ModelRequest["options"],
): Promise<string> {
  const { model, sessionManager } = ctx;
  if (!model) throw new Error("There is no model to ask. /setup adds one.");
  const past = convertToLlm(buildSessionContext(sessionManager.getEntries(), sessionManager.getLeafId()).messages);
  const asked: Message = { role: "user", content: `${FRAME}\n\n${question}`, timestamp: Date.now() };
  const messages = [...past, ...stillRunning(past), asked];
  const level = core.pi.getThinkingLevel();
  const options = {
    ...given,
    reasoning: level === "off" ? undefined : level,
    sessionId: sessionManager.getSessionId(),
    // A provider's socket remembers the last reply, for the conversation to go on from.
    transport: "sse",
    apiKey: undefined,
  } as const;
  // Forbidding calls costs the cache with some providers, so it is kept for a model that makes one.
  for (const toolChoice of [undefined, "none"] as const) {
    const reply = await askSideModel(core, ctx, {
      purpose: "btw",
      model,
      messages,
      options: { ...options, toolChoice },
    });
    const text = spokenText(reply);
    if (text && (toolChoice || reply.stopReason !== "toolUse")) return text;
  }
  throw new Error("The model gave no answer that needs no tool. Ask it as a prompt instead.");
}

/** Results for the calls that have none yet, which would otherwise be shown to the model as failed. */
function stillRunning(messages: readonly Message[]): Message[] {
  // pi has closed the calls of a reply that anything but their results follows.
  if (messages.findLast(({ role }) => role !== "toolResult")?.role !== "assistant") return [];
  return openCalls(messages).map((call) => resultFor(call, "This call has not ended yet.", { timestamp: 0 }));
}
