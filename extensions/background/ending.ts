import type { Core } from "#core/core";
import type { Family } from "#core/family";
import { automatedNotice, jobName, jobStatus } from "#core/job-text";
import { frameNotice, NOTICE, type NoticeDetails } from "#core/notices";
import { choiceDialog } from "#ui/choice";
import { tell } from "#ui/report";

/** The names of the jobs that ended with one family, for the next to report. It belongs to the process scope. */
export interface Handover {
  readonly ended: string[];
}

export function createHandover(): Handover {
  return { ended: [] };
}

/** Whether the running work may be stopped for what the user is about to do. Asks only if there is some. */
export async function mayStopWork({ jobs, dialogs }: Family, action: "leave" | "reload"): Promise<boolean> {
  const active = jobs.active();
  // A workflow stands for its agents, of which there may be a thousand.
  const running = active.filter(({ parent }) => !active.some(({ id }) => id === parent));
  if (running.length === 0 || !dialogs.available()) return true;
  const lead = action === "leave" ? "Leaving this session stops:" : "Reloading stops:";
  const outcome = await dialogs.ask(
    choiceDialog({
      kind: "question",
      title: "Stop the running work?",
      body: () => [lead, ...running.map((job) => `• ${jobName(job)} ${jobStatus(job)}`)].join("\n"),
      choices: [
        { value: true, label: `Stop it and ${action}` },
        { value: false, label: "Keep it running" },
      ],
      initial: false,
      cancel: { value: false, hint: "keep" },
    }),
  );
  return outcome.status === "answered" && outcome.answer.value;
}

/** No job outlives its main session: asks before that costs running work, and says afterwards what it cost. */
export function installEnding({ pi, family, session, notices }: Core, handover: Handover): void {
  const confirmLeaving = async (): Promise<{ cancel: boolean }> => ({ cancel: !(await mayStopWork(family, "leave")) });
  pi.on("session_before_switch", confirmLeaving);
  pi.on("session_before_fork", confirmLeaving);
  pi.registerCommand("clear", {
    description: "Start a new session, stopping background work",
    handler: async (_args, ctx) => void (await ctx.newSession()),
  });

  pi.on("session_shutdown", async () => {
    const running = family.jobs.active();
    const names = running.filter(({ foreground }) => !foreground).map(jobName);
    handover.ended.push(...names);
    if (names.length > 0) {
      // Stored now, or the model would go on waiting for them when this session is resumed.
      const details: NoticeDetails = { version: 1, topics: [], summaries: [] };
      const content = frameNotice(stoppedNotice("this session was closed", names));
      pi.sendMessage({ customType: NOTICE, content, display: false, details }, { triggerTurn: false });
    }
    await Promise.all(running.map((job) => job.stop("owner")));
  });

  session.onStart((ctx, { reason }) => {
    const names = handover.ended.splice(0);
    if (names.length === 0) return;
    const when = reason === "reload" ? "by the reload" : "with the previous session";
    tell(ctx, `Stopped ${when}: ${names.join(", ")}`, "warning");
    if (reason !== "reload") notices.add(stoppedNotice("the previous session was closed", names));
  });
}

function stoppedNotice(when: string, names: readonly string[]): string {
  return automatedNotice(`These tasks were stopped when ${when}: ${names.join(", ")}.`);
}
