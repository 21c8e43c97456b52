import type { Core } from "#core/core";
import { jobStatus } from "#core/job-text";
import type { Emit } from "./stream.ts";

/** Reports a subagent's start and end. `toolCallId` is the call that it works for. */
export function streamTask({ pi, family, profile }: Core, emit: Emit, toolCallId: string): void {
  const job = profile.kind === "child" ? family.jobs.get(profile.id) : undefined;
  if (!job || profile.kind !== "child") return;
  const task = { task_id: job.id, tool_use_id: toolCallId, task_type: "local_agent" };
  const startedAt = performance.now();
  let toolUses = 0;
  pi.on("tool_execution_end", () => {
    toolUses++;
  });
  emit({ type: "system", subtype: "task_started", ...task, description: job.label, subagent_type: profile.agentType });
  void job.ended.then(({ status, output }) => {
    const duration = Math.round(performance.now() - startedAt);
    emit({
      type: "system",
      subtype: "task_notification",
      ...task,
      status,
      summary: output ?? jobStatus(job),
      output_file: job.log.file() ?? "",
      usage: { total_tokens: job.progress.tokens ?? 0, tool_uses: toolUses, duration_ms: duration },
    });
  });
}
