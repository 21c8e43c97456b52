import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { AgentBeforeSettleEvent, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { FailChild } from "#core/agent";
import type { Core } from "#core/core";
import { messagesIn } from "#core/entries";
import type { JsonObject } from "#core/json";
import { type Boundary, goOnWith } from "#core/notices";
import { textOf } from "#core/tool";
import { type Dispatcher, fromHook, gather } from "./dispatch.ts";

/** In a row, with no tool call between them: a hook may keep a working model going for as long as it likes. */
const MAX_CONTINUATIONS = 8;
const MAX_SUMMARY_LENGTH = 300;

/** Claude Code's names for a provider's error, which `StopFailure` is matched by. The first that fits counts. */
const ERROR_KINDS: readonly (readonly [kind: string, pattern: RegExp])[] = [
  ["billing_error", /\b402\b|billing|credit balance|insufficient.quota/i],
  ["rate_limit", /\b429\b|rate.?limit/i],
  ["authentication_failed", /\b40[13]\b|authentication|api.key/i],
  ["server_error", /\b5\d\d\b|overloaded/i],
  ["invalid_request", /\b4\d\d\b|invalid.request/i],
];

/** What `continue: false` does: the calls under way finish, and no further request is sent. */
export type Halt = (reason: string | undefined) => void;

export function installHalt({ pi, host, family, profile, can }: Core, failChild: FailChild): Halt {
  let message: string | undefined;
  pi.on("turn_start", (_event, ctx) => {
    if (!message) return;
    if (!can.reachUser && profile.kind === "main") host.frontend.fail({ cause: "other", message });
    else family.warn(message);
    // The reason is for the user. A parent hears only that trying again is no use.
    failChild({ cause: "other", message: "A hook of the user's stopped it." });
    message = undefined;
    ctx.abort();
  });
  pi.on("agent_settled", () => {
    message = undefined;
  });
  return (reason) => {
    if (reason) message = `A hook stopped the run: ${reason}`;
  };
}

/** `Stop` and `StopFailure`, or in a child `SubagentStart` and `SubagentStop`. */
export function installStopEvents(core: Core, { has, select }: Dispatcher): void {
  const { pi, family, profile } = core;
  const event = profile.kind === "main" ? "Stop" : "SubagentStop";
  const agentType = profile.kind === "child" ? profile.agentType : undefined;
  let continuations = 0;
  let hasContinued = false;
  let isListening = false;

  async function beforeSettle(boundary: AgentBeforeSettleEvent, ctx: ExtensionContext): Promise<Boundary | undefined> {
    if (boundary.outcome === "aborted" || boundary.continue || ctx.hasPendingMessages()) return undefined;
    const last = messagesIn(ctx.sessionManager.getBranch()).findLast((message) => message.role === "assistant");
    if (boundary.outcome === "error") {
      const message = last?.errorMessage ?? "";
      const error = ERROR_KINDS.find(([, pattern]) => pattern.test(message))?.[0] ?? "unknown";
      await select("StopFailure", error)?.({ ctx, fields: { error, last_assistant_message: message } });
      return undefined;
    }
    const fields = { ...stopFields(core, last), stop_hook_active: hasContinued };
    const replies = (await select(event, agentType)?.({ ctx, fields })) ?? [];
    const [stop, text] = [gather(replies, "stop"), gather(replies, "block", "context")];
    if (stop) family.warn(`A hook stopped the run: ${stop}`);
    if (stop || !text) return undefined;
    hasContinued = true;
    if (++continuations > MAX_CONTINUATIONS) {
      family.warn(`A ${event} hook still objects after ${MAX_CONTINUATIONS} continuations, so the turn ends: ${text}`);
      return undefined;
    }
    return goOnWith(boundary.entries, fromHook(event, text), `${event} hook: ${text.slice(0, MAX_SUMMARY_LENGTH)}`);
  }

  // pi builds the whole context for a handler of this event, so there is none until a hook needs it.
  pi.on("agent_end", () => {
    if (isListening || !(has(event) || has("StopFailure"))) return;
    isListening = true;
    pi.on("agent_before_settle", beforeSettle);
    pi.on("tool_execution_start", () => {
      continuations = 0;
    });
  });
  pi.on("agent_settled", () => {
    continuations = 0;
    hasContinued = false;
  });

  if (profile.kind === "child") {
    let isAnnounced = false;
    core.notices.poll(async (ctx) => {
      if (isAnnounced) return undefined;
      isAnnounced = true;
      const context = gather((await select("SubagentStart", agentType)?.({ ctx, fields: {} })) ?? [], "context");
      return context && fromHook("SubagentStart", context);
    });
  }
}

function stopFields({ family, profile }: Core, last: AssistantMessage | undefined): JsonObject {
  const jobs = family.jobs.active().filter(({ id }) => profile.kind === "main" || id !== profile.id);
  const listed = jobs.map(({ id, kind, label }) => ({ id, type: kind, status: "running", description: label }));
  return {
    last_assistant_message: last ? textOf(last.content) : "",
    background_tasks: listed.filter(({ type }) => type !== "timer"),
    session_crons: listed.filter(({ type }) => type === "timer"),
  };
}
