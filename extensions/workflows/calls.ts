import { createHash } from "node:crypto";
import { type Static, Type } from "typebox";
import type { AgentOutcome, AgentRequest } from "#core/agent";
import { errorMessage } from "#core/errors";
import type { JobRun } from "#core/job";
import { THINKING_LEVELS } from "#core/models";
import { ellipsized, plainLine } from "#core/safe-text";
import { check } from "#core/schema";
import type { FinishedLine, Journal } from "./journal.ts";
import { createSweeper } from "./memory.ts";
import { type Call, isSpent, type Progress } from "./progress.ts";
import { createReplay } from "./replay.ts";
import type { Answer } from "./sandbox.ts";

const LABEL_LENGTH = 60;
const BUDGET_SPENT = "The run's token budget is spent.";

const Asked = Type.Object({
  prompt: Type.String({ minLength: 1 }),
  options: Type.Object(
    {
      label: Type.Optional(Type.Union([Type.String(), Type.Number()])),
      phase: Type.Optional(Type.String()),
      schema: Type.Optional(Type.Record(Type.String(), Type.Unknown())),
      model: Type.Optional(Type.String()),
      effort: Type.Optional(Type.Enum(THINKING_LEVELS)),
      isolation: Type.Optional(Type.Literal("worktree")),
      agentType: Type.Optional(Type.String()),
    },
    { additionalProperties: false },
  ),
  phase: Type.Optional(Type.String()),
  place: Type.String(),
});

export interface CallParts {
  readonly progress: Progress;
  readonly job: JobRun;
  readonly journal: Journal;
  /** What earlier attempts finished. */
  readonly finished: readonly FinishedLine[];
  runAgent(request: AgentRequest): Promise<AgentOutcome>;
  changed(): void;
}

/** A run's `agent()` calls: answered from the journal where it can, and otherwise run and journaled. */
export interface Calls {
  /** Throws if the script's arguments are invalid. */
  ask(given: unknown, answer: (answer: Answer) => void): void;
  /** Call when the script is waiting. */
  replayNext(): void;
  /** Whether the budget has kept an agent from running or finishing. */
  wasCutShort(): boolean;
  /** Stops the agents that the script left behind, and waits for them. */
  close(): Promise<void>;
}

export function createCalls(parts: CallParts): Calls {
  const { progress, job, changed } = parts;
  const replay = createReplay(parts.finished);
  const running = new Map<Call, { readonly stop: AbortController; readonly done: Promise<void> }>();
  const sweep = createSweeper();
  let isCutShort = false;

  function spend(call: Call, tokens: number): void {
    call.tokens += tokens;
    progress.spent += tokens;
    changed();
    if (!isSpent(progress)) return;
    for (const [other, { stop }] of running) {
      // The reply that spent the last of it may be this agent's answer, which is paid for: let it arrive.
      if (other === call) setImmediate(() => stop.abort());
      else stop.abort();
    }
  }

  async function run(
    call: Call,
    { prompt, options }: Static<typeof Asked>,
    signal: AbortSignal,
  ): Promise<AgentOutcome> {
    const { label: _label, phase: _phase, ...choices } = options;
    const outcome = await parts.runAgent({
      ...choices,
      prompt,
      description: call.label,
      parent: job.id,
      signal,
      onStart(id) {
        call.jobId = id;
      },
      onUsage: ({ tokens }) => spend(call, tokens),
    });
    isCutShort ||= outcome.status === "stopped" && isSpent(progress);
    call.status = outcome.status;
    call.kept = outcome.kept;
    if (outcome.status === "failed") call.problem = outcome.message;
    job.log.append(`${call.label}: ${[call.status, call.problem, call.kept].filter(Boolean).join(". ")}\n`);
    return outcome;
  }

  function ask(given: unknown, answer: (answer: Answer) => void): void {
    const asked = readCall(given);
    const { place, options } = asked;
    const request = fingerprint(asked);
    const call = describeCall(asked);
    const admit = (): void => {
      if (call.phase !== undefined) progress.phases.add(call.phase);
      progress.calls.push(call);
    };
    replay.submit({
      request,
      place,
      replay({ value, tokens, kept }) {
        admit();
        Object.assign(call, { status: "replayed", kept });
        spend(call, tokens);
        answer({ value, spent: progress.spent });
      },
      runAfresh() {
        isCutShort ||= isSpent(progress);
        if (isSpent(progress)) return answer({ error: BUDGET_SPENT, spent: progress.spent });
        admit();
        const stop = new AbortController();
        const done = run(call, asked, stop.signal).then((outcome) => {
          const value = outcome.status !== "completed" ? null : options.schema ? outcome.value : outcome.text;
          if (outcome.status === "completed")
            record(parts, { type: "agent", request, place, value, tokens: call.tokens, kept: call.kept });
          running.delete(call);
          sweep();
          changed();
          answer({ value, spent: progress.spent });
        });
        running.set(call, { stop, done });
      },
    });
  }

  return {
    ask,
    replayNext: () => void replay.step(),
    wasCutShort: () => isCutShort,
    async close() {
      for (const { stop } of running.values()) stop.abort();
      await Promise.all([...running.values()].map(({ done }) => done));
    },
  };
}

function readCall(given: unknown): Static<typeof Asked> {
  const checked = check(Asked, given);
  if (checked.ok) return checked.value;
  const usage = "agent(prompt, {label, phase, schema, model, effort, isolation, agentType})";
  throw new Error(`Invalid arguments for ${usage}: ${checked.problem}`);
}

/** A label or a phase is only for show, so changing one repeats nothing. */
function fingerprint({
  prompt,
  options: { schema, model, effort, isolation, agentType },
}: Static<typeof Asked>): string {
  const request = JSON.stringify([prompt, schema, model, effort, isolation, agentType]);
  return createHash("sha256").update(request).digest("base64url");
}

function describeCall({ prompt, options, phase }: Static<typeof Asked>): Call {
  const text = plainLine(String(options.label ?? prompt).slice(0, 4 * LABEL_LENGTH));
  const label = ellipsized(text, LABEL_LENGTH);
  return { label, phase: options.phase ?? phase, status: "open", tokens: 0 };
}

/** A full disk must not cost the run a result that it has paid for. */
function record({ journal, job }: CallParts, line: FinishedLine): void {
  try {
    journal.add(line);
  } catch (error) {
    job.log.append(`A result could not be journaled, so a resume would repeat it: ${errorMessage(error)}\n`);
  }
}
