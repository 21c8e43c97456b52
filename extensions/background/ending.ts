import type { ChoiceAsk } from "#core/ask";
import type { Core } from "#core/core";
import { automatedNotice, jobName, jobStatus } from "#core/job-text";
import { noticeMessage } from "#core/notices";

/** The event under which the build hands over `/quit` and Ctrl+D. See its `ask-before-exit` patch. */
const EXIT_EVENT = "onecode:exit";
const LEADS = {
  leave: "Leaving this session stops:",
  reload: "Reloading stops:",
  exit: "Exiting stops:",
  detach: "These cannot come along, so detaching stops them:",
};

/** The names of the jobs that ended with one family, for the next to report. It belongs to the process scope. */
export interface Handover {
  readonly ended: string[];
}

/** The question whether to stop the running work for what the user is about to do. Undefined if there is none. */
export function aboutRunningWork({ family }: Core, action: keyof typeof LEADS, also?: string): ChoiceAsk | undefined {
  const active = family.jobs.active();
  // A workflow stands for its agents, of which there may be a thousand.
  const running = active.filter(({ parent }) => !active.some(({ id }) => id === parent));
  if (running.length === 0) return undefined;
  return {
    kind: "choice",
    closesOnText: true,
    title: "Stop the running work?",
    body: [LEADS[action], ...running.map((job) => `• ${jobName(job)} ${jobStatus(job)}`), ...(also ? [also] : [])].join(
      "\n",
    ),
    choices: [
      { value: "stop", label: `Stop it and ${action}` },
      { value: "keep", label: "Keep it running" },
    ],
    initial: "keep",
    cancel: { value: "keep", hint: "keep" },
  };
}

/** Whether the running work may be stopped. Asks only if there is some. */
export async function mayStopWork(core: Core, action: keyof typeof LEADS, also?: string): Promise<boolean> {
  const question = aboutRunningWork(core, action, also);
  if (!question) return true;
  const outcome = await core.ask(question);
  return outcome.status === "unavailable" || (outcome.status === "answered" && outcome.answer.value === "stop");
}

/** Returns whether the user still wants to exit, asking first if that stops background work or leaves work behind. */
export function installExit(core: Core, leftBehind: () => Promise<string | undefined>): () => Promise<boolean> {
  async function mayExit(): Promise<boolean> {
    if (!core.can.draw) return true;
    const body = await leftBehind();
    if (core.family.jobs.active().some(({ foreground }) => !foreground)) return mayStopWork(core, "exit", body);
    if (!body) return true;
    const stay = { value: "stay", label: "Stay" };
    const choices = [{ value: "exit", label: "Exit, and keep it" }, stay];
    const outcome = await core.ask({
      kind: "choice",
      closesOnText: true,
      title: "Leave this work?",
      body,
      choices,
      cancel: { ...stay, hint: "stay" },
    });
    return outcome.status === "unavailable" || (outcome.status === "answered" && outcome.answer.value === "exit");
  }
  (core.pi.on as unknown as (event: string, handler: typeof mayExit) => void)(EXIT_EVENT, mayExit);
  return mayExit;
}

/** No job outlives its main session: asks before that costs running work, and says afterwards what it cost. */
export function installEnding(core: Core, handover: Handover): void {
  const { pi, family, session, notices } = core;
  const confirmLeaving = async (): Promise<{ cancel: boolean }> => ({ cancel: !(await mayStopWork(core, "leave")) });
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
      pi.sendMessage(noticeMessage(stoppedNotice("this session was closed", names)), { triggerTurn: false });
    }
    await Promise.all(running.map((job) => job.stop("owner")));
  });

  session.onStart((_ctx, { reason }) => {
    const names = handover.ended.splice(0);
    if (names.length === 0) return;
    const when = reason === "reload" ? "by the reload" : "with the previous session";
    family.tell(`Stopped ${when}: ${names.join(", ")}`, "warning");
    if (reason !== "reload") notices.add(stoppedNotice("the previous session was closed", names));
  });
}

function stoppedNotice(when: string, names: readonly string[]): string {
  return automatedNotice(`These tasks were stopped when ${when}: ${names.join(", ")}.`);
}
