import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { CONVERSATION, tokensOf } from "#core/charges";
import { transcriptPath } from "#core/claude-transcript/index";
import { OUTPUT_STYLE } from "#core/config/style";
import type { Core } from "#core/core";
import { isObject, type JsonObject } from "#core/json";
import { modelInUse } from "#core/models";
import { factsOf } from "./facts.ts";
import { STATUS_LINE } from "./settings.ts";
import { TURN_ENTRY, turnOf } from "./turn-entry.ts";

/** The session in the shape that Claude Code gives a `statusLine` command. */
export function statusInput(core: Core, ctx: ExtensionContext): JsonObject {
  const { host, family, session, pi } = core;
  const { sessionManager } = ctx;
  const isOwn = family.settings.all(STATUS_LINE)[0]?.layer.source.startsWith("onecode");
  const { charges, cost, context } = factsOf(ctx);
  const model = modelInUse(ctx);
  const replies = charges.filter(({ kind }) => kind === CONVERSATION);
  const total = tokensOf(replies);
  const last = replies.findLast(({ usage }) => usage.totalTokens > 0)?.usage;
  const used = typeof context?.percent === "number" ? Math.round(context.percent) : null;
  const entries = sessionManager.getEntries();
  const details = entries.map((entry) =>
    entry.type === "message" && entry.message.role === "toolResult" ? entry.message.details : undefined,
  );
  const lines = (field: string): number =>
    details.reduce((sum: number, each) => sum + (isObject(each) && "hunks" in each ? Number(each[field]) || 0 : 0), 0);
  const turns = entries.map((entry) => (entry.type === "custom" && entry.customType === TURN_ENTRY ? entry.data : 0));
  return {
    hook_event_name: "Status",
    session_id: sessionManager.getSessionId(),
    session_name: sessionManager.getSessionName(),
    transcript_path: isOwn ? (sessionManager.getSessionFile() ?? "") : transcriptPath(core, ctx),
    cwd: session.cwd(),
    model: { id: model?.id ?? "none", display_name: model?.name ?? "none" },
    workspace: { current_dir: session.cwd(), project_dir: family.project().cwd },
    version: host.installation.version,
    output_style: { name: family.settings.get(OUTPUT_STYLE) ?? "default" },
    effort: model?.reasoning ? { level: pi.getThinkingLevel() } : undefined,
    cost: {
      total_cost_usd: cost,
      total_duration_ms: Math.round(performance.now()),
      total_api_duration_ms: turns.reduce((sum: number, data) => sum + (turnOf(data)?.modelMs ?? 0), 0),
      total_lines_added: lines("added"),
      total_lines_removed: lines("removed"),
    },
    context_window: {
      total_input_tokens: total.input + total.cacheRead + total.cacheWrite,
      total_output_tokens: total.output,
      context_window_size: context?.contextWindow ?? 0,
      used_percentage: used,
      remaining_percentage: used === null ? null : Math.max(0, 100 - used),
      current_usage: last
        ? {
            input_tokens: last.input,
            output_tokens: last.output,
            cache_creation_input_tokens: last.cacheWrite,
            cache_read_input_tokens: last.cacheRead,
          }
        : null,
    },
    exceeds_200k_tokens: (context?.tokens ?? 0) > 200_000,
  };
}
