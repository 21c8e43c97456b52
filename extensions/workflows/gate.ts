import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { RunAgent } from "#core/agent";
import { errorMessage } from "#core/errors";
import type { Refusal, ToolCall } from "#core/pipeline";

export interface AgentNeeds {
  readonly runAgent: RunAgent;
  typeName(asked: string): string;
  authorizeAccess(
    ctx: ExtensionContext,
    as: Pick<ToolCall, "name" | "input" | "accesses">,
  ): Promise<Refusal | undefined>;
}

const NOTHING = { text: "", usage: { tokens: 0, outputTokens: 0, cost: 0 }, toolCalls: 0 };

/** Holds a run's agents to the rules for the Agent tool. Agents of one kind share a verdict, so an ask rule asks once. */
export function gatedAgents({ runAgent, typeName, authorizeAccess }: AgentNeeds): RunAgent {
  const verdicts = new Map<string, Promise<Refusal | undefined>>();
  return async (ctx, request) => {
    const { description, prompt, model, isolation } = request;
    const name = typeName(request.agentType || "general-purpose");
    const kind = JSON.stringify([name, model, isolation]);
    const input = { description, prompt, subagent_type: name, model, isolation };
    const verdict =
      verdicts.get(kind) ?? authorizeAccess(ctx, { name: "Agent", input, accesses: [{ kind: "name", name }] });
    verdicts.set(kind, verdict);
    const refusal = await verdict.catch((error) => ({ reason: errorMessage(error) }));
    return refusal
      ? { ...NOTHING, status: "failed", cause: "refused", message: refusal.reason }
      : runAgent(ctx, request);
  };
}
