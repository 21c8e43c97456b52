import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { ExtensionContext, SessionManager } from "@earendil-works/pi-coding-agent";
import { watching } from "#core/abort";
import type { AgentOutcome, AgentRequest, RunAgent } from "#core/agent";
import { errorMessage } from "#core/errors";
import type { Job, JobResult, JobRun } from "#core/job";
import { nameOf } from "#core/outage";
import { plainLine } from "#core/safe-text";
import { counted, formatCost } from "#ui/format";
import { GENERAL_PURPOSE } from "./built-in.ts";
import { planRun } from "./plan.ts";
import { AGENT_ENTRY, type AgentRecord } from "./records.ts";
import { runChild } from "./run.ts";
import { createStore, isSaved, reopenStore } from "./store.ts";
import type { AgentTree, Child, Member } from "./tree.ts";

const NOTHING = { text: "", usage: { tokens: 0, outputTokens: 0, cost: 0 }, toolCalls: 0 };

export interface StartOptions {
  readonly foreground: boolean;
  /** Makes it one that `SendMessage` can find. With a record, it goes on with that agent's conversation. */
  readonly address?: { readonly name?: string } | AgentRecord;
}

export interface Started {
  readonly job: Job;
  readonly agentType: string;
  /** Never rejects. */
  readonly outcome: Promise<AgentOutcome>;
}

/** Queues an agent as a job. Throws if the request is refused. */
export function startAgent(
  tree: AgentTree,
  parent: Member,
  ctx: ExtensionContext,
  request: AgentRequest,
  { foreground, address }: StartOptions,
): Started {
  const { family } = tree;
  const plan = planRun(tree, parent, ctx, request);
  const { definition, prompt, depth, mode, isolation } = plan;
  const earlier = address && "id" in address ? address : undefined;
  const id = earlier?.id ?? `agent-${randomBytes(5).toString("hex")}`;
  const isSaving = family.mainContext()?.sessionManager.getSessionFile() !== undefined;
  const file = isSaving ? join(family.folder(), "agents", `${id}.jsonl`) : undefined;
  const name = plainLine(address?.name ?? "") || undefined;
  const description = plainLine(request.description);
  const isResumed = isSaved(earlier?.file) || tree.unsaved.has(id);
  if (earlier && !isResumed) throw new Error(`${id} has no saved conversation to go on with. Start a new agent.`);

  function record(status: string): void {
    if (!address || !family.mainContext()) return;
    const model = `${nameOf(plan.model)}:${plan.effort}`;
    const facts = { id, name, agentType: definition.name, description, model, isolation, parent: parent.child?.job.id };
    const saved = isSaved(file) ? file : (earlier?.file ?? file);
    tree.main?.core.pi.appendEntry<AgentRecord>(AGENT_ENTRY, { version: 1, ...facts, file: saved, status });
  }

  function openStore(cwd: string): SessionManager {
    const store =
      tree.unsaved.get(id) ??
      (file && isSaved(earlier?.file) ? reopenStore(cwd, earlier.file, file) : createStore(cwd, file, plan.inherited));
    if (address && !file) tree.unsaved.set(id, store);
    return store;
  }

  let outcome: AgentOutcome = { ...NOTHING, id, status: "stopped" };
  async function run(job: JobRun): Promise<JobResult> {
    const slot = tree.pool.slot(job.signal);
    const state = { inbox: [], usage: NOTHING.usage, toolCalls: 0, descendants: 0, texts: [] };
    const child: Child = { job, parent, request, definition, prompt, depth, mode, slot, ...state };
    tree.running.set(id, child);
    record("running");
    request.onStart?.(id);
    outcome = await runChild(tree, child, { plan, ctx, name, isResumed, openStore });
    tree.running.delete(id);
    record(outcome.status);
    return jobResult(
      outcome,
      child.descendants,
      address !== undefined && (isSaved(file) || isResumed || tree.unsaved.has(id)),
    );
  }

  tree.totals.runs++;
  for (let above = parent.child; above; above = above.parent.child) above.descendants++;
  parent.child?.slot.release();
  // The default type says nothing, and in a narrow panel it would crowd out what tells agents apart.
  const type = definition.name === GENERAL_PURPOSE && description ? undefined : definition.name;
  const label = [name ?? type, description].filter(Boolean).join(": ");
  const job = family.jobs.start({
    kind: "agent",
    id,
    label,
    owner: parent.core,
    parent: request.parent,
    queued: true,
    foreground,
    run,
  });
  return { job, agentType: definition.name, outcome: job.ended.then(() => outcome) };
}

export function createRunAgent(tree: AgentTree, parent: Member): RunAgent {
  return async (ctx, request) => {
    const { signal } = request;
    if (signal?.aborted) return { ...NOTHING, status: "stopped" };
    let started: Started;
    try {
      started = startAgent(tree, parent, ctx, request, { foreground: true });
    } catch (error) {
      return { ...NOTHING, status: "failed", cause: "refused", message: errorMessage(error) };
    }
    // Not a listener on `signal` itself: a workflow gives the same one to a thousand agents.
    const stopping = AbortSignal.any(signal ? [signal] : []);
    return watching(stopping, () => void started.job.stop("owner"), started.outcome);
  };
}

function jobResult(outcome: AgentOutcome, descendants: number, canResume: boolean): JobResult {
  const { status, id, text, kept } = outcome;
  const isDone = status === "completed";
  const parts = [
    isDone ? text || "(It reported nothing.)" : text && `What it had said, which is not a finished report:\n${text}`,
    kept,
    descendants > 0 &&
      `[It started ${counted(descendants, "more agent")}. With them it cost ${formatCost(outcome.usage.cost)}.]`,
    !isDone && canResume && `SendMessage to ${id} resumes it.`,
  ];
  const detail = outcome.status === "failed" ? outcome.message : undefined;
  return { status, detail, output: parts.filter(Boolean).join("\n\n") };
}
