import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { unlessAborted, watching } from "./abort.ts";
import { errorMessage } from "./errors.ts";
import type { Job, JobResult, JobRun, JobSpec, Stopper } from "./job.ts";
import { completionNotice, jobName, jobStatus } from "./job-text.ts";
import { createLog } from "./log.ts";
import { spillIfLong } from "./spill.ts";

/** How long a stopped job may take to settle before it is written off, so that nothing can hang an exit. */
const STOP_GRACE_MS = 5000;

/** The one registry of a family's shells, monitors, timers, agents and workflows. */
export interface Jobs {
  /** Throws if `spec.id` names a job that has not ended. */
  start(spec: JobSpec): Job;
  get(id: string): Job | undefined;
  /** In the order in which they first started, ended ones included. */
  list(): Job[];
  /** The queued and running ones. */
  active(): Job[];
  /** Drops an ended job that nobody will ask about. */
  forget(id: string): void;
  /** Called when a job starts, reports, moves or ends; not for output. Returns the way to unsubscribe. */
  onChange(listener: () => void): () => void;
}

interface Registry {
  folder(): string;
  changed(): void;
  stopChildren(id: string): Promise<unknown>;
}

type Live<T> = { -readonly [K in keyof T]: T[K] };

export function createJobs(folder: () => string): Jobs {
  const jobs = new Map<string, Job>();
  const listeners = new Set<() => void>();
  const active = (): Job[] => [...jobs.values()].filter(({ state }) => state.phase !== "ended");
  const registry: Registry = {
    folder,
    changed() {
      for (const listener of listeners) listener();
    },
    stopChildren: (id) => Promise.all(active().flatMap((job) => (job.parent === id ? [job.stop("owner")] : []))),
  };

  return {
    start(spec) {
      const id = spec.id ?? `${spec.kind}-${randomUUID().slice(0, 6)}`;
      const earlier = jobs.get(id);
      if (earlier && earlier.state.phase !== "ended") throw new Error(`${id} is still running.`);
      const { job, launch } = createJob(registry, id, spec, earlier);
      jobs.set(id, job);
      launch();
      registry.changed();
      return job;
    },
    get: (id) => jobs.get(id),
    list: () => [...jobs.values()],
    active,
    forget(id) {
      if (jobs.get(id)?.state.phase === "ended") jobs.delete(id);
    },
    onChange(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

function createJob(registry: Registry, id: string, spec: JobSpec, earlier?: Job): { job: Job; launch(): void } {
  const { kind, label, owner, view } = spec;
  const stopping = new AbortController();
  const ended = Promise.withResolvers<JobResult>();
  const moved = Promise.withResolvers<undefined>();
  const writtenOff = Promise.withResolvers<JobResult>();
  let stoppedBy: Stopper | undefined;
  let collectors = 0;

  const job: Live<Job> = {
    id,
    kind,
    label,
    owner,
    view,
    parent: spec.parent ?? (owner.profile.kind === "child" ? owner.profile.id : undefined),
    state: spec.queued ? { phase: "queued" } : { phase: "running", startedAt: Date.now() },
    progress: { ...earlier?.progress, activity: undefined },
    foreground: spec.foreground ?? false,
    isAttended: false,
    log: earlier?.log ?? createLog(join(registry.folder(), `${encodeURIComponent(id)}.log`)),
    ended: ended.promise,
    attend(signal) {
      job.isAttended = true;
      return watching(signal, () => void job.stop("owner"), Promise.race([moved.promise, ended.promise]));
    },
    async collect(by, signal) {
      const share = by.notices === owner.notices ? 1 : 0;
      collectors += share;
      const result = await unlessAborted(job.ended, signal);
      collectors -= share;
      return result;
    },
    moveToBackground() {
      if (!job.isAttended || !job.foreground || stoppedBy || job.state.phase === "ended") return false;
      job.foreground = false;
      job.log.save();
      moved.resolve(undefined);
      registry.changed();
      return true;
    },
    stop(by) {
      if (job.state.phase === "ended" || stoppedBy) return job.ended;
      stoppedBy = by;
      void registry.stopChildren(id);
      stopping.abort();
      setTimeout(writtenOff.resolve, STOP_GRACE_MS, { status: "stopped" }).unref();
      return job.ended;
    },
  };

  async function live(): Promise<void> {
    if (!job.foreground) job.log.save();
    const outcome = await Promise.race([attempt(spec, controls(job, stopping.signal, registry)), writtenOff.promise]);
    const result = await settle(outcome, stoppedBy, job, registry);
    const endedAt = Date.now();
    const startedAt = job.state.phase === "running" ? job.state.startedAt : endedAt;
    job.state = { phase: "ended", startedAt, endedAt, result, stoppedBy };
    job.log.close();
    const isKnown = job.foreground || collectors > 0 || result.silent || (stoppedBy && stoppedBy !== "user");
    if (!isKnown) announce(job, result);
    ended.resolve(result);
    registry.changed();
  }

  return { job, launch: () => void live() };
}

function controls(job: Live<Job>, signal: AbortSignal, registry: Registry): JobRun {
  return {
    id: job.id,
    signal,
    log: job.log,
    inBackground: () => !job.foreground,
    begin() {
      if (job.state.phase === "queued") job.state = { phase: "running", startedAt: Date.now() };
      registry.changed();
    },
    report(progress) {
      job.progress = { ...job.progress, ...progress };
      registry.changed();
    },
  };
}

async function attempt(spec: JobSpec, run: JobRun): Promise<JobResult> {
  try {
    return await spec.run(run);
  } catch (error) {
    return run.signal.aborted ? { status: "stopped" } : { status: "failed", detail: errorMessage(error) };
  }
}

/** Ends the job's descendants, and keeps a result that will travel as a notice to the size of a tool result. */
async function settle(result: JobResult, by: Stopper | undefined, job: Job, registry: Registry): Promise<JobResult> {
  await registry.stopChildren(job.id);
  const limits = { maxBytes: job.owner.window?.largestResultBytes() };
  const output =
    result.output && !job.foreground ? await spillIfLong(result.output, registry.folder(), limits) : result.output;
  return { ...result, output, status: by ? "stopped" : result.status };
}

/** What the user stopped is news for the model, but no reason to start a turn. */
function announce(job: Job, { status, output }: JobResult): void {
  const summary = `${jobName(job)} ${jobStatus(job)}`;
  job.owner.notices.add(completionNotice(job, output), { wake: status !== "stopped", summary });
}
