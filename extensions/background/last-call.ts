import type { AgentBeforeSettleEvent, AgentBeforeSettleEventResult } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import type { Job } from "#core/job";
import { automatedNotice, jobName, jobStatus } from "#core/job-text";
import { goOnWith } from "#core/notices";

const MAX_NAMED = 10;

/** For a session that ends with its turn: tells the model once of each job whose end it has not heard of. */
export function installLastCall(core: Core): void {
  const { pi, family, notices } = core;
  const told = new WeakSet<Job>();
  /** The jobs that were running when the model last got news. Some may have ended during its reply. */
  let unheard: Job[] = [];
  let isListening = false;

  notices.poll(() => {
    unheard = family.jobs.active().filter((job) => job.owner === core && !job.foreground && !told.has(job));
    return undefined;
  });

  function beforeSettle({
    outcome,
    entries,
    continue: goesOn,
  }: AgentBeforeSettleEvent): AgentBeforeSettleEventResult | undefined {
    if (outcome !== "completed" || goesOn || unheard.length === 0) return undefined;
    const jobs = unheard.splice(0);
    for (const job of jobs) told.add(job);
    return goOnWith(entries, lastCall(jobs));
  }

  // pi builds the whole context for a handler of that event, so there is none until a job needs it.
  pi.on("agent_end", () => {
    if (isListening || unheard.length === 0) return;
    isListening = true;
    pi.on("agent_before_settle", beforeSettle);
  });
}

function lastCall(jobs: readonly Job[]): string {
  const lines = jobs.slice(0, MAX_NAMED).map((job) => `- ${jobName(job)} ${jobStatus(job)}`);
  if (jobs.length > lines.length) lines.push(`- and ${jobs.length - lines.length} more`);
  const advice =
    "If you need one's result, call task_output with block: true. Otherwise give your whole final answer again, " +
    "since only your last message is returned.";
  return automatedNotice(
    `This run ends with your reply, and stops the tasks that still run.\n${lines.join("\n")}\n${advice}`,
  );
}
