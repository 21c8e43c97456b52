/** `--until`, `/until` and `/goal`: the turn goes on until the user's goal holds, or a limit is reached. */

import type {
  AgentBeforeSettleEvent,
  AgentBeforeSettleEventResult,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { goOnWith } from "#core/notices";
import type { Prompt, PromptVerdict } from "#core/prompts";
import type { Goal, Pursuit } from "#core/proof";
import { ellipsized, plainLine } from "#core/safe-text";
import { counted } from "#ui/format";
import { changedBy, type Evidence } from "./evidence.ts";
import { type RunCheck, tryGoal } from "./round.ts";

const MAX_ROUNDS = 10;
const MAX_IDLE_ROUNDS = 3;
const MAX_IN_FOOTER = 24;
const STATUS = "onecode:goal";
const OFF = /^(?:off|clear|stop|cancel|none|reset)$/i;
const USAGE = { until: "/until <command>", goal: "/goal <condition>" };

/** Lasts for the process. A goal is never read from a session's file, which the model's commands could write. */
export interface GoalMemory {
  goal?: Goal;
}

export interface Progress {
  rounds: number;
  idleRounds: number;
  /** When the last round ended. */
  since: number;
}

export interface GoalNeeds {
  readonly run: RunCheck;
  isPlanning(): boolean;
}

export interface Goals {
  readonly progress: Progress;
  command(kind: Goal["kind"], text: string, prompt: Prompt): PromptVerdict | undefined;
  /** Ends the turn's count, and says how far it came. */
  close(): Pursuit | undefined;
}

export function installGoals(core: Core, memory: GoalMemory, evidence: Evidence, needs: GoalNeeds): Goals {
  const { pi, host, family, can } = core;
  const progress: Progress = { rounds: 0, idleRounds: 0, since: 0 };
  let ended: Pursuit | undefined;
  let told: Goal | undefined;
  let wasRefused = false;
  let stopListening: (() => void) | undefined;

  function set(goal: Goal | undefined): void {
    memory.goal = goal;
    Object.assign(progress, { rounds: 0, idleRounds: 0 });
    show(core, goal);
  }

  function end(goal: Goal, status: "met" | "failed", summary: string): undefined {
    ended = { ...goal, status, summary, rounds: progress.rounds };
    // A program's flag holds for each of its prompts, as its other limits do.
    if (can.reachUser || goal !== host.options.goal) set(undefined);
    if (status === "failed" && !can.draw) host.frontend.fail({ cause: "goal", message: summary });
  }

  /** The model has stopped for the user, or for agents whose end will start another turn. */
  function isPaused(): boolean {
    const awaits = can.outliveTurn && family.jobs.active().some(({ kind }) => kind === "agent" || kind === "workflow");
    return wasRefused || awaits || (can.draw && needs.isPlanning());
  }

  async function beforeSettle(
    event: AgentBeforeSettleEvent,
    ctx: ExtensionContext,
  ): Promise<AgentBeforeSettleEventResult | undefined> {
    const { goal } = memory;
    if (!goal || event.outcome !== "completed" || event.continue || ctx.hasPendingMessages() || isPaused())
      return undefined;
    show(core, goal, "checking");
    const verdict = await tryGoal(core, ctx, { goal, evidence, run: needs.run }).catch((error) =>
      end(
        goal,
        "failed",
        plainLine(`The ${goal.kind === "until" ? "check" : "goal"} could not be tried: ${errorMessage(error)}`),
      ),
    );
    show(core, memory.goal);
    if (memory.goal !== goal) return memory.goal && beforeSettle(event, ctx);
    if (!verdict) return undefined;
    const limit = count(progress, evidence, host.options.maxRounds);
    if (verdict.isMet) return end(goal, "met", verdict.summary);
    if (limit) return end(goal, "failed", `Gave up after ${limit}. ${verdict.summary}`);
    return goOnWith(event.entries, verdict.feedback, `Round ${progress.rounds}. ${verdict.summary}`);
  }

  core.session.onStart((_ctx, { reason }) =>
    set(reason === "startup" || reason === "reload" || !can.reachUser ? memory.goal : undefined),
  );
  core.notices.poll(() => {
    const [before, now] = [told, memory.goal];
    told = now;
    return now && now !== before ? announcement(now) : undefined;
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") wasRefused = false;
    else if (message.role === "toolResult") wasRefused ||= message.isError && can.reachUser;
  });
  // pi builds the whole context for a handler of that event, so there is none without a goal. Added anew, it runs last.
  pi.on("agent_end", () => {
    stopListening?.();
    stopListening = memory.goal && pi.on("agent_before_settle", beforeSettle);
  });

  return {
    progress,
    command(kind, text, { isQueued }) {
      if (text) set(OFF.test(text) ? undefined : { kind, text });
      const { goal } = memory;
      if (!goal)
        return void family.tell(`No check or goal is set${text ? " any more" : `. Set one with ${USAGE[kind]}`}.`);
      if (text && kind === "goal" && !isQueued) return { kind: "rewrite", text: `Goal: ${text}` };
      const how = goal.kind === "until" ? "this passes" : "this holds";
      return void family.tell(
        `Whenever the model stops, it is sent back until ${how}: ${goal.text}\n/${goal.kind} off ends that.`,
      );
    },
    close() {
      const pursuit = ended ?? (memory.goal && { ...memory.goal, status: "open" as const, rounds: progress.rounds });
      ended = undefined;
      set(memory.goal);
      return pursuit;
    },
  };
}

/** Counts a round, and names the limit that it reaches. */
function count(progress: Progress, { edits, blindAt = 0 }: Evidence, maxRounds = MAX_ROUNDS): string | undefined {
  const hasChanged = blindAt > progress.since || changedBy(edits.filter(({ at }) => at > progress.since)).length > 0;
  progress.rounds++;
  progress.idleRounds = hasChanged ? 0 : progress.idleRounds + 1;
  progress.since = Date.now();
  if (progress.idleRounds >= MAX_IDLE_ROUNDS) return `${MAX_IDLE_ROUNDS} rounds that changed nothing`;
  return progress.rounds >= maxRounds ? `${counted(maxRounds, "round")} (--max-rounds)` : undefined;
}

function announcement({ kind, text }: Goal): string {
  return kind === "until"
    ? `When you stop, the user's check runs, and the work is done only if it passes:\n$ ${text}`
    : `When you stop, a reviewer reads this conversation for evidence that the user's goal holds: ${text}`;
}

function show({ family }: Core, goal: Goal | undefined, doing?: string): void {
  const cut = ellipsized(plainLine(goal?.text ?? ""), MAX_IN_FOOTER);
  family.screen()?.setStatus(STATUS, goal && `${doing ?? goal.kind}: ${cut}`);
}
