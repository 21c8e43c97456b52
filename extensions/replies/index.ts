import type { FailChild } from "#core/agent";
import type { Core } from "#core/core";
import { meantTool } from "#core/dialects/names";
import { goOnWith } from "#core/notices";
import type { Stop } from "#core/session";
import { CUT_CALL_RESULT, type Fault, faultOf, MAX_TRIES } from "./faults.ts";
import { createRepeats, NOTICE_AT, STOP_AT } from "./repeats.ts";

/** Keeps a bad reply from passing as an answer, and a model from looping. */
export function installReplies(core: Core, failChild: FailChild): Stop {
  const stop: Stop = (ctx, message) => {
    if (core.profile.kind === "child") failChild({ cause: "other", message });
    else core.host.frontend.fail({ cause: "other", message });
    ctx.abort();
  };
  watchReplies(core, stop);
  watchRepeats(core, stop);
  return stop;
}

function watchReplies({ pi }: Core, stop: Stop): void {
  let tries = { unusable: 0, cut: 0 };
  let wasCut = false;

  function isTool(written: string): boolean {
    if (!written) return false;
    const names = pi.getAllTools().map(({ name }) => name);
    return names.includes(meantTool(written, names) ?? "");
  }

  // pi builds the whole context for a handler of `turn_end`, so there is one only for the turn that needs it.
  function askAgain({ text, summary }: NonNullable<Fault["nudge"]>): void {
    const stopListening = pi.on("turn_end", ({ entries }, ctx) => {
      stopListening();
      if (ctx.signal?.aborted) return undefined;
      return goOnWith(entries, text, summary);
    });
  }

  pi.on("message_end", ({ message }, ctx) => {
    if (message.role === "user") tries = { unusable: 0, cut: 0 };
    // pi's own result asks for the same call again.
    if (message.role === "toolResult" && wasCut) {
      return { message: { ...message, content: [{ type: "text", text: CUT_CALL_RESULT }] } };
    }
    if (message.role !== "assistant") return undefined;
    wasCut = message.stopReason === "length";
    if (message.stopReason === "error" || message.stopReason === "aborted" || ctx.signal?.aborted) return undefined;
    const fault = faultOf(message, pi.getActiveTools().length > 0 ? isTool : undefined);
    if (!fault) tries = { unusable: 0, cut: 0 };
    else if (++tries[fault.kind] > MAX_TRIES[fault.kind]) stop(ctx, fault.failure);
    else if (fault.nudge) askAgain(fault.nudge);
    return undefined;
  });
  pi.on("agent_settled", () => {
    tries = { unusable: 0, cut: 0 };
  });
}

function watchRepeats({ pi, notices }: Core, stop: Stop): void {
  let repeats = createRepeats();
  let reply = { number: 0, isCut: false };
  const inputs = new Map<string, unknown>();
  let failure: string | undefined;

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") reply = { number: reply.number + 1, isCut: message.stopReason === "length" };
    else if (message.role === "user") repeats = createRepeats();
  });
  pi.on("tool_execution_start", ({ toolCallId, args }) => void inputs.set(toolCallId, args));
  pi.on("tool_execution_end", ({ toolCallId, toolName: name, isError, parentToolCallId }, ctx) => {
    // Each cut falls in another place.
    const input = reply.isCut ? undefined : inputs.get(toolCallId);
    inputs.delete(toolCallId);
    if (parentToolCallId || ctx.signal?.aborted) return;
    const count = repeats.record({ name, input, isError, reply: reply.number });
    if (count === NOTICE_AT) {
      notices.add(
        `The same ${name} call has failed ${count} times. Read its error and do something else, or say what is in the way. At ${STOP_AT} failures the turn ends.`,
        { summary: `The same ${name} call has failed ${count} times` },
      );
    } else if (count >= STOP_AT) {
      failure = `The model repeated the same failing ${name} call ${count} times, so the turn was stopped. Tell it what to do instead, or choose another model.`;
    }
  });
  // The other calls of that reply finish first.
  pi.on("turn_start", (_event, ctx) => {
    if (failure) stop(ctx, failure);
    failure = undefined;
  });
  pi.on("agent_settled", () => {
    repeats = createRepeats();
    failure = undefined;
  });
}
