import type { AskStep } from "#core/ask";
import { toClaudeInput } from "#core/claude-names";
import { callOf, fromPermissionReply, type PermissionReply, toPermissionRequest } from "#core/claude-permission";
import type { Core } from "#core/core";
import { isObject } from "#core/json";
import type { ToolCall } from "#core/pipeline";
import { plainLine } from "#core/safe-text";
import { type Dispatcher, gather } from "./dispatch.ts";
import { callFields, isApproved, type Part, partsOf, rewritten, UNMERGEABLE } from "./parts.ts";
import type { HookRegistry } from "./registry.ts";
import type { Reply } from "./reply.ts";
import type { Halt } from "./turn-events.ts";

/** Runs `PermissionRequest` for every kind of request. A hook can answer only one that comes with its call. */
export function createRequestEvent(
  { can, family }: Core,
  dispatcher: Dispatcher,
  registry: HookRegistry,
  halt: Halt,
): AskStep {
  return async (request, call) => {
    const ctx = call?.ctx ?? family.mainContext();
    if (!ctx || !dispatcher.has("PermissionRequest")) return undefined;
    const { input, ...rest } = toPermissionRequest(request, "localSettings");
    const fields = { ...rest, tool_input: input, request_kind: request.kind };
    if (!call) {
      const fire = dispatcher.select("PermissionRequest", callOf(request).name);
      if (fire && can.ask(request.kind)) registry.detach(fire({ ctx, fields, signal: registry.signal }));
      return undefined;
    }
    const parts = partsOf(dispatcher, "PermissionRequest", call);
    const heard: Reply[][] = [];
    for (const { kind, call: seen, fire } of parts) {
      heard.push((await fire?.({ ctx, fields: { ...fields, ...(kind === "step" && callFields(seen)) } })) ?? []);
    }
    halt(gather(heard.flat(), "stop"));
    const reply = parts.length > 1 ? decisionOfAll(call, parts, heard) : decisionOf(heard.flat());
    if (!reply) return undefined;
    const answer = fromPermissionReply(request, reply, "hook");
    if (reply.behavior === "deny") return answer;
    // A hook that allows everything has not thereby answered a question.
    if ("problem" in answer) {
      if (reply.updatedInput?.answers) family.warn(`The answers from a hook were not used: ${answer.problem}.`);
      return undefined;
    }
    if (can.reachUser) family.tell(plainLine(`A PermissionRequest hook approved a ${rest.tool_name} call.`));
    return answer;
  };
}

/** What is approved only in part, or in a form that the call cannot take, is left to the user. */
function decisionOfAll(call: ToolCall, parts: readonly Part[], heard: readonly Reply[][]): PermissionReply | undefined {
  const reply = decisionOf(heard.flat());
  if (reply?.behavior !== "allow") return reply;
  const each = heard.map(decisionOf);
  const updates = each.map((one) => (one?.behavior === "allow" ? one.updatedInput : undefined));
  const input = rewritten(call, parts, updates);
  if (input === UNMERGEABLE || !isApproved(parts, (index) => each[index] !== undefined)) return undefined;
  return { ...reply, updatedInput: input && toClaudeInput(call.name, input) };
}

/** Deny beats allow. */
function decisionOf(replies: readonly Reply[]): PermissionReply | undefined {
  const decisions = replies.map(({ specific }) => specific.decision).filter(isObject);
  const denials = decisions.filter(({ behavior }) => behavior === "deny");
  if (denials.length > 0) {
    const reason = [...new Set(denials.map(({ message }) => message || "no reason was given"))].join("\n");
    const interrupt = denials.some((denial) => denial.interrupt === true);
    return { behavior: "deny", message: `A PermissionRequest hook refused this call: ${reason}`, interrupt };
  }
  const approvals = decisions.filter(({ behavior }) => behavior === "allow");
  if (approvals.length === 0) return undefined;
  return {
    behavior: "allow",
    updatedInput: approvals.map(({ updatedInput }) => updatedInput).findLast(isObject),
    updatedPermissions: approvals.flatMap(({ updatedPermissions }) => updatedPermissions ?? []),
  };
}
