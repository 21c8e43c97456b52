import type { Core } from "#core/core";
import { automatedNotice, jobName, jobStatus } from "#core/job-text";
import { NOTICE } from "#core/notices";
import type { PromptStep } from "#core/prompts";
import { type Handover, installEnding } from "./ending.ts";
import { installLastCall } from "./last-call.ts";
import { loopCommand } from "./loop-command.ts";
import { renderNotice } from "./notice-row.ts";
import { createDock } from "./panel-dock.ts";
import { taskOutputTool, taskStopTool } from "./task-tools.ts";
import { createTimers } from "./timers.ts";
import { jobTree } from "./tree.ts";
import { wakeupTool } from "./wakeup-tool.ts";

export type { Handover };

const MAX_RESTATED = 30;

export function installBackground(
  core: Core,
  handover: Handover,
): { showJobs(): void; listJobs(): string[]; annotate?: PromptStep } {
  const { pi, family, tools } = core;
  tools.add(taskOutputTool(core));
  tools.add(taskStopTool(core));
  core.notices.standing("jobs", (_ctx, occasion) => (occasion === "compaction" ? stillRunning(core) : undefined));
  if (!core.can.outliveTurn) installLastCall(core);
  const listJobs = (): string[] =>
    jobTree(family.jobs.list()).map(({ job, branch }) => `${branch}${jobName(job)} ${jobStatus(job)}`);
  if (core.profile.kind === "child") return { showJobs: () => undefined, listJobs };

  const timers = createTimers(core);
  const dock = createDock(core);
  tools.add(wakeupTool(core, timers));
  installEnding(core, handover);
  pi.registerMessageRenderer(NOTICE, renderNotice);
  pi.registerCommand("loop", loopCommand(core, timers));
  pi.registerCommand("background", {
    description: "List background shells, monitors, timers and agents",
    async handler() {
      const rows = listJobs();
      if (rows.length === 0) family.tell("Nothing has run in the background in this session.");
      else if (core.can.draw) dock.focus();
      else family.tell(rows.join("\n"));
    },
  });
  return { showJobs: dock.focus, listJobs, annotate: timers.annotate };
}

/** A summary may drop the ids, and the model would then start the same work again, or be unable to stop it. */
function stillRunning(core: Core): string | undefined {
  const own = core.family.jobs.active().filter(({ owner, foreground }) => owner === core && !foreground);
  if (own.length === 0) return undefined;
  const named = own.slice(0, MAX_RESTATED).map(jobName);
  if (own.length > named.length) named.push(`and ${own.length - named.length} more`);
  return automatedNotice(`These background tasks have not ended: ${named.join(", ")}.`);
}
