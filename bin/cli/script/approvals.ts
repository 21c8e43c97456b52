import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { CallerReply, CallerRequest } from "#core/caller";
import { claudeToolNames, fromClaudeInput, toClaudeInput } from "#core/claude-names";
import { isObject, type JsonObject } from "#core/json";

/** The `can_use_tool` requests that wait for the program on stdin. */
export interface Approvals {
  ask(request: CallerRequest): Promise<CallerReply>;
  /** Takes the `response` of a `control_response`. */
  settle(response: JsonObject): void;
  /** stdin has ended, so these and all later requests are denied. */
  close(): void;
}

const NOBODY = deny("The program that runs onecode has closed its input, so nobody can approve or answer this.");

export function createApprovals(send: (message: JsonObject) => void): Approvals {
  const waiting = new Map<unknown, (response: JsonObject | undefined) => void>();
  let closed = false;

  async function ask({ call, reason, rules = [], signal }: CallerRequest): Promise<CallerReply> {
    if (closed) return NOBODY;
    if (signal?.aborted) return deny("The turn was interrupted.");
    const id = randomUUID();
    const name = claudeToolNames(call.name)[0];
    const input = toClaudeInput(call.name, call.input);
    const answer = Promise.withResolvers<JsonObject | undefined>();
    const cancel = (): void => {
      send({ type: "control_cancel_request", request_id: id });
      answer.resolve(undefined);
    };
    waiting.set(id, answer.resolve);
    signal?.addEventListener("abort", cancel);
    const request = {
      subtype: "can_use_tool",
      tool_name: name,
      display_name: name,
      input,
      tool_use_id: call.id,
      description: input.description,
      decision_reason: reason,
      permission_suggestions: rules.length > 0 ? [suggestion(rules)] : [],
      ...(call.name === "ask_user_question" && { requires_user_interaction: true }),
    };
    send({ type: "control_request", request_id: id, request });
    const response = await answer.promise;
    waiting.delete(id);
    signal?.removeEventListener("abort", cancel);
    if (!response) return closed ? NOBODY : deny("The turn was interrupted.");
    return readReply(response, call.name, input);
  }

  return {
    ask,
    settle: (response) => waiting.get(response.request_id)?.(response),
    close() {
      closed = true;
      for (const resolve of waiting.values()) resolve(undefined);
    },
  };
}

function suggestion(rules: readonly string[]): JsonObject {
  const parts = rules.map((rule) => {
    const [, toolName = rule, ruleContent] = rule.match(/^([^(]+)\((.*)\)$/s) ?? [];
    return { toolName, ruleContent };
  });
  return { type: "addRules", rules: parts, behavior: "allow", destination: "session" };
}

function readReply({ subtype, error, response }: JsonObject, tool: string, asked: JsonObject): CallerReply {
  if (subtype !== "success" || !isObject(response))
    return deny(
      `The request for approval failed: ${typeof error === "string" ? error : (JSON.stringify(error) ?? "no reply")}`,
    );
  const { behavior, message, interrupt, updatedInput = asked, updatedPermissions } = response;
  if (behavior === "deny") {
    return {
      ...deny(typeof message === "string" && message ? message : "The call was denied."),
      interrupt: interrupt === true,
    };
  }
  if (behavior !== "allow" || !isObject(updatedInput))
    return deny("The reply to the request for approval is not valid.");
  const isSame =
    Object.keys(updatedInput).length === 0 || isDeepStrictEqual(updatedInput, JSON.parse(JSON.stringify(asked)));
  return {
    behavior,
    input: isSame ? undefined : fromClaudeInput(tool, updatedInput),
    updates: Array.isArray(updatedPermissions) ? updatedPermissions : [],
  };
}

function deny(message: string): CallerReply & { behavior: "deny" } {
  return { behavior: "deny", message };
}
