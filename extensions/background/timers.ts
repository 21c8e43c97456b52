import { setTimeout as sleep } from "node:timers/promises";
import { raceWithAbortSignal } from "@earendil-works/pi-ai/utils/abort";
import type { Core } from "#core/core";
import type { Job, JobResult, JobRun } from "#core/job";
import { automatedNotice, formatDuration } from "#core/job-text";
import type { PromptStep } from "#core/prompts";

export const MIN_DELAY_S = 1;
export const MAX_DELAY_S = 24 * 3600;

/** How often a timer that is due looks for an idle session. pi has no one event for that: compaction also counts. */
const IDLE_POLL_MS = 100;
/** A turn takes a moment to start, and until it has the session still looks idle. */
const TURN_START_MS = 500;

const FIXED_NOTE = "It repeats by itself, so do it once and do not schedule it.";
const SELF_PACED_NOTE =
  "You set its pace: to run it again, load schedule_wakeup with tool_search and call it before you finish this " +
  "reply. If you do not, the loop ends.";

/** Jobs that start a turn later. They fire only while the session is idle, and once however long they were due. */
export interface Timers {
  /** Tells the model that a prompt is a loop's. A task that is a command may send none, and its note is then dropped. */
  readonly annotate: PromptStep;
  /** Runs `task` now and then repeatedly. Without an interval the model sets each delay, through `wakeAfter`. */
  loop(task: string, intervalMs: number | undefined): Job;
  loops(): Job[];
  /** Paces the self-paced loop whose turn it is. Otherwise wakes the model once, replacing an earlier wake-up. */
  wakeAfter(delayMs: number, prompt: string): Job;
}

/** One turn of a self-paced loop. */
interface Round {
  readonly id: string;
  readonly settled: PromiseWithResolvers<void>;
  nextDelayMs?: number;
}

export function createTimers(core: Core): Timers {
  const { pi, family, notices } = core;
  const waitToFire = createFiring(core);
  const loops = new Set<Job>();
  let wakeup: Job | undefined;
  let round: Round | undefined;
  let loopNote: string | undefined;

  pi.on("agent_settled", () => {
    round?.settled.resolve();
    round = undefined;
  });

  async function repeat(job: JobRun, task: string, intervalMs: number | undefined): Promise<JobResult> {
    for (let delayMs: number | undefined = 0, count = 1; delayMs !== undefined; count++) {
      await waitToFire(job, delayMs);
      const pace = intervalMs === undefined ? SELF_PACED_NOTE : FIXED_NOTE;
      loopNote = automatedNotice(`This prompt is the user's /loop task (${job.id}), not an answer to you. ${pace}`);
      job.log.append(`Run ${count} at ${new Date().toLocaleTimeString()}\n`);
      job.report({ activity: `run ${count}` });
      pi.sendUserMessage(task, { deliverAs: "followUp", expandPromptTemplates: true });
      delayMs = intervalMs ?? (await chosenDelay(job));
    }
    const ctx = family.mainContext();
    if (ctx) family.tell(`The loop ${job.id} has ended: the model scheduled no further run.`);
    return { status: "completed", silent: true };
  }

  async function chosenDelay({ id, signal }: JobRun): Promise<number | undefined> {
    const current: Round = { id, settled: Promise.withResolvers() };
    round?.settled.resolve();
    round = current;
    await raceWithAbortSignal(current.settled.promise, signal);
    return current.nextDelayMs;
  }

  return {
    annotate({ isFromUser, notice }) {
      if (loopNote && !isFromUser) notice(loopNote);
      loopNote = undefined;
    },
    loops: () => [...loops].filter(({ state }) => state.phase !== "ended"),
    loop(task, intervalMs) {
      const label = `${intervalMs === undefined ? "self-paced" : `every ${formatDuration(intervalMs)}`}: ${task}`;
      const job = family.jobs.start({ kind: "timer", label, owner: core, run: (run) => repeat(run, task, intervalMs) });
      loops.add(job);
      return job;
    },
    wakeAfter(delayMs, prompt) {
      const loop = round && family.jobs.get(round.id);
      if (round && loop) {
        round.nextDelayMs = delayMs;
        return loop;
      }
      void wakeup?.stop("model");
      wakeup = family.jobs.start({
        kind: "timer",
        label: `wake-up: ${prompt}`,
        owner: core,
        async run(job) {
          await waitToFire(job, delayMs);
          const text = automatedNotice(`The wake-up that you scheduled is due. Your own note was: ${prompt}`);
          notices.add(text, { wake: true, summary: `Wake-up: ${prompt}` });
          return { status: "completed", silent: true };
        },
      });
      return wakeup;
    },
  };
}

/** Returns a wait for a delay and then for this timer's turn to fire. The wait rejects when the job is stopped. */
function createFiring({ pi, family }: Core): (job: JobRun, delayMs: number) => Promise<void> {
  let isInterrupted = false;
  let lastFired = Number.NEGATIVE_INFINITY;
  pi.on("agent_settled", ({ aborted }) => {
    isInterrupted = aborted;
  });

  function isFree(): boolean {
    const ctx = family.mainContext();
    return !!ctx?.isIdle() && !ctx.hasPendingMessages() && performance.now() - lastFired > TURN_START_MS;
  }

  return async ({ signal, report }, delayMs) => {
    // No delay is the user's own `/loop`, which like any prompt ends the hush after an interrupt.
    if (delayMs === 0) isInterrupted = false;
    else report({ activity: `next at ${new Date(Date.now() + delayMs).toLocaleTimeString()}` });
    await sleep(delayMs, undefined, { signal });
    while (isInterrupted || !isFree()) {
      report({ activity: isInterrupted ? "paused until your next prompt" : "due when idle" });
      await sleep(IDLE_POLL_MS, undefined, { signal });
    }
    lastFired = performance.now();
  };
}
