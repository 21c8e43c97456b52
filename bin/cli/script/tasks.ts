import { claudeToolNames } from "#core/claude-names";
import type { Core } from "#core/core";
import { jobStatus } from "#core/job-text";
import type { JsonObject } from "#core/json";
import type { Emit } from "./stream.ts";

/** Reports a subagent's start, each of its calls and its end. `toolCallId` is the call that it works for. */
export function streamTask({ pi, family, profile }: Core, emit: Emit, toolCallId: string): void {
  const job = profile.kind === "child" ? family.jobs.get(profile.id) : undefined;
  if (!job || profile.kind !== "child") return;
  const startedAt = performance.now();
  let toolUses = 0;
  const line = (subtype: string, fields: JsonObject): void =>
    emit({ type: "system", subtype, task_id: job.id, tool_use_id: toolCallId, ...fields });
  const usage = (): JsonObject => ({
    total_tokens: job.progress.tokens ?? 0,
    tool_uses: toolUses,
    duration_ms: Math.round(performance.now() - startedAt),
  });
  const about = { description: job.label, subagent_type: profile.agentType };

  line("task_started", { ...about, task_type: "local_agent" });
  pi.on("tool_execution_start", ({ toolName }) => {
    toolUses++;
    line("task_progress", { ...about, usage: usage(), last_tool_name: claudeToolNames(toolName)[0] });
  });
  void job.ended.then(({ status, output }) => {
    const outcome = { status, summary: output ?? jobStatus(job), output_file: job.log.file() ?? "" };
    line("task_notification", { ...outcome, task_type: "local_agent", usage: usage() });
  });
}
