import { randomBytes } from "node:crypto";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { Job, JobResult, JobRun } from "#core/job";
import type { Plugins } from "#core/plugin";
import { type CallParts, createCalls } from "./calls.ts";
import { type AgentNeeds, gatedAgents } from "./gate.ts";
import { type History, isRunningElsewhere, journalFolder, openJournal, readHistory } from "./journal.ts";
import { findSaved, type Library, loadLibrary, readScript, workflowFolders } from "./library.ts";
import { type Progress, tally } from "./progress.ts";
import { report } from "./report.ts";
import { execute } from "./sandbox.ts";
import { parseScript, type Script } from "./script.ts";
import { DEFAULT_COMPUTE_SECONDS, MAX_COMPUTE_SECONDS } from "./settings.ts";
import { progressLines } from "./view.ts";

const REPORT_MS = 200;

export interface RunNeeds extends AgentNeeds {
  readonly plugins: Plugins;
}

export interface RunRequest {
  readonly script?: string;
  readonly scriptPath?: string;
  readonly name?: string;
  readonly args?: unknown;
  readonly resumeFromRunId?: string;
  readonly tokenBudget?: number;
}

export interface Run {
  readonly job: Job;
  readonly progress: Progress;
}

export interface Runs {
  /** Throws, having started nothing, if the request or its script cannot be used. */
  start(ctx: ExtensionContext, request: RunRequest, foreground: boolean): Run;
  /** This session's, the latest first. */
  list(): Run[];
  library(): Library;
}

export function createRuns(core: Core, needs: RunNeeds): Runs {
  const { host, family } = core;
  const runs = new Map<string, Run>();
  const library = (): Library => loadLibrary(workflowFolders(host, family.project(), needs.plugins()));

  function historyOf(id: string): History {
    const history = readHistory(journalFolder(family), id);
    if (family.jobs.active().some((job) => job.id === id)) throw new Error(`${id} is still running. Stop it first.`);
    if (isRunningElsewhere(history)) throw new Error(`${id} is still running in process ${history.start.pid}.`);
    return history;
  }

  function scriptOf({ script, scriptPath, name }: RunRequest, history: History | undefined): Script {
    if ([script, scriptPath, name].filter(Boolean).length > 1)
      throw new Error("Give only one of script, scriptPath and name.");
    if (scriptPath) return readScript(scriptPath);
    if (name) return findSaved(library(), name);
    const source = script || history?.start.source;
    if (!source) throw new Error("Give script, scriptPath, name or resumeFromRunId.");
    return parseScript(source);
  }

  function start(ctx: ExtensionContext, request: RunRequest, foreground: boolean): Run {
    const id = request.resumeFromRunId || `workflow-${randomBytes(4).toString("hex")}`;
    const history = request.resumeFromRunId ? historyOf(id) : undefined;
    const script = scriptOf(request, history);
    const { args = history?.start.args, tokenBudget = history?.start.tokenBudget } = request;
    const { name, phases } = script.meta;
    const journal = openJournal(journalFolder(family), id, { name, source: script.source, args, tokenBudget });
    const progress: Progress = { id, script, tokenBudget, phases: new Set(phases), calls: [], spent: 0 };
    // Every agent starts where the run did, wherever the session goes meanwhile.
    const cwd = core.session.cwd();
    const runAgent = gatedAgents(needs);
    const job = family.jobs.start({
      id,
      kind: "workflow",
      label: name,
      owner: core,
      foreground,
      view: (width, theme) => progressLines(progress, family.jobs, theme, width),
      run: (run) =>
        attempt(core, run, {
          progress,
          journal,
          args,
          library,
          finished: history?.finished ?? [],
          runAgent: (agent) => runAgent(ctx, { ...agent, cwd }),
        }),
    });
    runs.delete(id);
    runs.set(id, { job, progress });
    return { job, progress };
  }

  return { start, library, list: () => [...runs.values()].reverse() };
}

interface Attempt extends Omit<CallParts, "job" | "changed"> {
  readonly args: unknown;
  library(): Library;
}

async function attempt({ host, family }: Core, job: JobRun, parts: Attempt): Promise<JobResult> {
  const { progress, args } = parts;
  let pending: NodeJS.Timeout | undefined;
  const changed = (): void => {
    pending ??= setTimeout(() => {
      pending = undefined;
      job.report({ activity: [progress.calls.at(-1)?.phase, tally(progress.calls)].filter(Boolean).join(": ") });
    }, REPORT_MS);
  };
  const calls = createCalls({ ...parts, job, changed });
  const ending = await execute(
    {
      bundle: host.installation.bundle,
      body: progress.script.body,
      args,
      tokenBudget: progress.tokenBudget,
      computeSeconds: family.settings.get(MAX_COMPUTE_SECONDS) ?? DEFAULT_COMPUTE_SECONDS,
      signal: job.signal,
    },
    {
      agent: calls.ask,
      waiting: calls.replayNext,
      load: (name) => findSaved(parts.library(), name).body,
      note(kind, text) {
        if (kind === "phase") progress.phases.add(text);
        job.log.append(kind === "phase" ? `Phase: ${text}\n` : `${text}\n`);
        changed();
      },
    },
  );
  await calls.close();
  clearTimeout(pending);
  const result = report(progress, ending, { stopped: job.signal.aborted, cutShort: calls.wasCutShort() });
  if (!ending.ok && !job.signal.aborted) job.log.append(`The script failed: ${ending.error}\n`);
  try {
    parts.journal.add({ type: "end", status: result.status });
  } catch (error) {
    family.warn(`The end of ${progress.id} could not be journaled: ${errorMessage(error)}`);
  }
  return result;
}
