/** The turn, background work, and what they have used. */
import { costOf } from "#core/charges";
import { callsIn } from "#core/entries";
import type { Job } from "#core/job";
import { isObject } from "#core/json";
import { statusInput } from "../../../../extensions/status/status-input.ts";
import { usageByModel } from "../result.ts";
import { type Handlers, type MainSession, textField } from "./context.ts";

export const WORK_REQUESTS: Handlers = {
  interrupt: (request, { queue }) => ({ still_queued: queue.interrupt(request.cancel_queued === true) }),

  cancel_async_message: (request, { queue }) => ({ cancelled: queue.cancel(request.message_uuid) }),

  async stop_task(request, { core }) {
    const id = textField(request, "task_id");
    const job = core.family.jobs.get(id);
    if (!job) throw new Error(`There is no task "${id}".`);
    await job.stop("user");
    return {};
  },

  background_tasks({ tool_use_id: callId }, context) {
    const waiting = context.core.family.jobs.active().filter(({ parent }) => parent === undefined);
    const chosen = typeof callId === "string" ? waiting.filter(startedBy(callId, context)) : waiting;
    const moved = chosen.filter((job) => job.moveToBackground());
    return { backgrounded: moved.length > 0 || typeof callId !== "string" };
  },

  get_context_usage(_request, { core, ctx, controls }) {
    const usage = controls.contextUsage(ctx);
    if (!usage) throw new Error("There is no model, and so no context.");
    const { window, used, reserved, parts } = usage;
    const categories = [
      ...parts.map(({ label, tokens }) => ({ name: label, tokens, kind: "used" })),
      { name: "Kept for compaction", tokens: reserved, kind: "buffer" },
      { name: "Free", tokens: window - used - reserved, kind: "free" },
    ];
    const isAutoCompactEnabled = core.pi.getSettings().compaction?.enabled !== false;
    return {
      totalTokens: Math.round(used),
      maxTokens: window,
      rawMaxTokens: window,
      percentage: Math.round((used / window) * 100),
      model: ctx.model?.id,
      categories: categories.flatMap((each) => (each.tokens > 0 ? { ...each, tokens: Math.round(each.tokens) } : [])),
      isAutoCompactEnabled,
      // Breakdowns that onecode does not make, and that a program may walk without looking.
      ...{ gridRows: [], memoryFiles: [], mcpTools: [], agents: [], apiUsage: null },
    };
  },

  get_usage(_request, { core, ctx, turns }) {
    const { cost } = statusInput(core, ctx);
    const spend = turns.spend();
    const session = {
      ...(isObject(cost) && cost),
      total_cost_usd: costOf(spend.total),
      total_api_duration_ms: Math.round(spend.apiMs),
      model_usage: usageByModel(spend),
    };
    return { session, subscription_type: null, rate_limits_available: false, rate_limits: null, behaviors: null };
  },
};

/** A job is named after the description or the command in its call. */
function startedBy(callId: string, { ctx }: MainSession): (job: Job) => boolean {
  const input = callsIn(ctx.sessionManager.getBranch()).findLast(({ id }) => id === callId)?.arguments;
  const name = input?.description || input?.command;
  return ({ kind, label }) => (kind === "agent" ? label.endsWith(`: ${name}`) : label === name);
}
