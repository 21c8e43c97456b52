import type { AgentSession, ExtensionContext, SessionManager } from "@earendil-works/pi-coding-agent";
import type { AgentEnding, AgentOutcome, Isolated } from "#core/agent";
import { errorMessage } from "#core/errors";
import { frameNotice } from "#core/notices";
import { ANSWER_REMINDER, MAX_MISSES, NO_ANSWER } from "./answer.ts";
import { GENERAL_PURPOSE } from "./built-in.ts";
import { shorten } from "./listing.ts";
import { closeSession, openSession } from "./pi-session.ts";
import type { Plan } from "./plan.ts";
import childPrompt from "./prompts/child.md";
import forkPrompt from "./prompts/fork.md";
import type { AgentTree, Child } from "./tree.ts";
import { watch } from "./watch.ts";

const TASK_LENGTH = 40;

export interface RunSpec {
  readonly plan: Plan;
  /** The parent's. */
  readonly ctx: ExtensionContext;
  readonly name: string | undefined;
  readonly isResumed: boolean;
  openStore(cwd: string): SessionManager;
}

type Ended = AgentEnding & { readonly report?: string };

/** Waits for a place in the pool, does the work and cleans up. Never rejects. */
export async function runChild(tree: AgentTree, child: Child, spec: RunSpec): Promise<AgentOutcome> {
  const { job, slot } = child;
  const { id, signal } = job;
  const { plan } = spec;
  let isolated: Isolated | undefined;
  let ended: Ended;
  try {
    await slot.hold();
    signal.throwIfAborted();
    job.begin();
    if (plan.isolation) isolated = await tree.needs.isolate({ id, cwd: plan.cwd, signal });
    ended = await inSession(tree, child, spec, isolated?.cwd ?? plan.cwd);
  } catch (error) {
    ended = signal.aborted ? { status: "stopped" } : { status: "failed", cause: "other", message: errorMessage(error) };
  }
  child.inbox = undefined;
  const kept = await isolated?.release().catch((error) => `${isolated.cwd} is left as it is: ${errorMessage(error)}`);
  slot.release();
  const { report = child.texts.join("\n\n"), ...ending } = ended;
  return { ...ending, id, text: report, usage: child.usage, toolCalls: child.toolCalls, kept };
}

async function inSession(tree: AgentTree, child: Child, spec: RunSpec, cwd: string): Promise<Ended> {
  const { id } = child.job;
  const agentType = child.definition.name;
  const name = spec.name ?? unnamed(child);
  const store = spec.openStore(cwd);
  const opening = openingMessage(tree, child, spec, cwd);
  const session = await openSession(child.parent.core, spec.ctx, {
    cwd,
    store,
    model: spec.plan.model,
    effort: spec.plan.effort,
    prompt: child.prompt,
    factory: (pi) => tree.needs.installSession(pi, { kind: "child", id, name, agentType }),
  });
  const unwatch = watch(tree, child, session);
  try {
    return await converse(child, session, opening);
  } finally {
    unwatch();
    // Its commands must be gone before its worktree is judged.
    await Promise.all(tree.family.jobs.active().flatMap((job) => (job.parent === id ? [job.stop("owner")] : [])));
    await closeSession(session);
  }
}

/** What approvals call an agent that has no name. Its type would not do: many of one type can ask at once. */
function unnamed({ definition, request }: Child): string {
  const task = `"${shorten(request.description, TASK_LENGTH)}"`;
  return definition.name === GENERAL_PURPOSE ? task : `${definition.name} ${task}`;
}

function openingMessage({ needs }: AgentTree, child: Child, spec: RunSpec, cwd: string): string {
  const { plan, isResumed } = spec;
  const skills = isResumed ? [] : (plan.definition.skills ?? []);
  const context = [
    !isResumed && plan.inherited && `${forkPrompt}\n${childPrompt}`.trim(),
    plan.isolation && `You work in a git worktree of your own, ${cwd}. Use it in place of ${plan.cwd}.`,
    skills.length > 0 && needs.preloadSkills(skills),
  ].filter(Boolean);
  return context.length > 0 ? `${frameNotice(context.join("\n\n"))}\n\n${child.request.prompt}` : child.request.prompt;
}

/** Prompts until the agent has finished, with its answer given and no message unread. */
async function converse(child: Child, session: AgentSession, opening: string): Promise<Ended> {
  const reports: string[] = [];
  let misses = 0;
  for (let next = opening; next; ) {
    child.job.signal.throwIfAborted();
    const said = child.texts.length;
    await session.prompt(next, { expandPromptTemplates: false, source: "extension" });
    const cutShort = whyCutShort(child, session);
    if (cutShort) return cutShort;
    if (child.request.schema && !child.answer) {
      if (++misses >= MAX_MISSES) return { status: "failed", ...NO_ANSWER };
      next = frameNotice(ANSWER_REMINDER);
    } else {
      reports.push(...child.texts.slice(said).slice(-1));
      next = child.inbox?.splice(0).join("\n\n") ?? "";
    }
  }
  child.inbox = undefined;
  return { status: "completed", ...child.answer, report: reports.join("\n\n") };
}

function whyCutShort({ job, failure, answer }: Child, session: AgentSession): AgentEnding | undefined {
  if (job.signal.aborted) return { status: "stopped" };
  if (answer) return undefined;
  if (failure) return { status: "failed", ...failure };
  const last = session.messages.findLast((message) => message.role === "assistant");
  switch (last?.stopReason) {
    case "stop":
      return undefined;
    case "error":
      return { status: "failed", cause: "provider", message: last.errorMessage ?? "The request failed." };
    case "length":
      return { status: "failed", cause: "other", message: "Its reply was cut off at the model's output limit." };
    case undefined:
      return { status: "failed", cause: "other", message: "It never answered." };
    default:
      // A refusal that ends the turn, or the budget of the whole run.
      return { status: "stopped" };
  }
}
