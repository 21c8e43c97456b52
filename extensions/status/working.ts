import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { formatDuration } from "#core/job-text";
import { onNextBeat } from "#ui/beat";
import { formatTokens } from "#ui/format";
import { keyLabel } from "#ui/key-hints";
import { SPINNER } from "./settings.ts";
import { renderTurn, TURN_ENTRY, type Turn } from "./turn-entry.ts";

const PULSE = ["·", "•", "●", "●", "•", "·"];
const CHARS_PER_TOKEN = 4;
/** Narrower than this, the line has no room for its hint. */
const HINT_COLUMNS = 64;

interface Running {
  /** Moved forward by each wait for the user. */
  startedAt: number;
  waitingSince?: number;
  askedAt: number;
  modelMs: number;
  /** Output tokens of the replies that have ended, and the characters of the one that is streaming. */
  tokens: number;
  chars: number;
  isThinking: boolean;
  finished: boolean;
}

/** The working line, with time and tokens, and the line that gives a turn's duration once it is over. */
export function installWorking({ pi, family }: Core): void {
  let turn: Running | undefined;
  let said: string | undefined;

  function show(ctx: ExtensionContext | undefined): void {
    const text = turn && workingText(turn);
    if (text !== said) ctx?.ui.setWorkingMessage(text);
    said = text;
  }

  function pulse(own: Running, beat: number): void {
    const ctx = family.mainContext();
    if (turn !== own) return;
    onNextBeat((next) => pulse(own, next));
    if (beat % 2 === 1 || own.waitingSince !== undefined) return;
    const mark = PULSE[(beat / 2) % PULSE.length] ?? "";
    ctx?.ui.setWorkingIndicator({ frames: [ctx.ui.theme.fg("accent", mark)] });
    show(ctx);
  }

  pi.registerEntryRenderer(TURN_ENTRY, renderTurn);
  // Retries and compactions start the agent again within one turn.
  pi.on("agent_start", () => {
    if (turn || family.settings.get(SPINNER) === false) return;
    const now = performance.now();
    turn = { startedAt: now, askedAt: now, modelMs: 0, tokens: 0, chars: 0, isThinking: false, finished: false };
    pulse(turn, 0);
  });
  pi.on("turn_start", () => {
    if (turn) turn.askedAt = performance.now();
  });
  pi.on("message_update", ({ assistantMessageEvent: event }) => {
    if (!turn) return;
    if ("delta" in event) turn.chars += event.delta.length;
    turn.isThinking = event.type === "thinking_start" || event.type === "thinking_delta";
  });
  pi.on("message_end", ({ message }) => {
    if (!turn || message.role !== "assistant") return;
    turn.tokens += message.usage.output || turn.chars / CHARS_PER_TOKEN;
    turn.modelMs += performance.now() - turn.askedAt;
    Object.assign(turn, { chars: 0, isThinking: false, finished: message.stopReason === "stop" });
  });
  family.dialogs.onWait((waiting) => {
    if (!turn) return;
    turn.startedAt = performance.now() - elapsed(turn);
    turn.waitingSince = waiting && performance.now();
  });
  pi.on("agent_settled", (_event, ctx) => {
    if (!turn) return;
    const { modelMs, finished } = turn;
    pi.appendEntry<Turn>(TURN_ENTRY, {
      version: 1,
      ms: Math.round(elapsed(turn)),
      modelMs: Math.round(modelMs),
      finished,
    });
    turn = undefined;
    show(ctx);
  });
  pi.on("session_shutdown", () => {
    turn = undefined;
  });
}

function elapsed({ startedAt, waitingSince }: Running): number {
  return (waitingSince ?? performance.now()) - startedAt;
}

function workingText(turn: Running): string {
  const tokens = turn.tokens + turn.chars / CHARS_PER_TOKEN;
  const facts = [
    formatDuration(Math.floor(elapsed(turn) / 1000) * 1000),
    tokens >= 1 && `↓ ${formatTokens(tokens)} tokens`,
    process.stdout.columns >= HINT_COLUMNS && `${keyLabel("app.interrupt")} to interrupt`,
  ];
  return `${turn.isThinking ? "Thinking" : "Working"}… ${facts.filter(Boolean).join(" · ")}`;
}
