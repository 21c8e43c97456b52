/** Has a side model say whether a condition holds. */
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { objectIn } from "#core/json";
import { askSideModel, sideModelFor } from "#core/side-model";
import { textOf } from "#core/tool";
import instructions from "./judge.md";

const MAX_PART = 3000;
const MAX_CONVERSATION = 40_000;
const TIME_LIMIT_MS = 120_000;
const TRIES = 2;

interface Case {
  readonly condition: string;
  readonly observed: string;
  readonly signal: AbortSignal;
}

/** Throws if the model gives no verdict. */
export async function judge(
  core: Core,
  ctx: ExtensionContext,
  { condition, observed, signal }: Case,
): Promise<{ isMet: boolean; reason: string }> {
  const { model } = sideModelFor("reader", core, ctx);
  // A character for each token of the window leaves most of a small one free.
  const conversation = latest(ctx.sessionManager.getBranch(), Math.min(MAX_CONVERSATION, model.contextWindow));
  const content = JSON.stringify({ conversation, observed, goal: condition });
  for (let tries = 0; tries < TRIES; tries++) {
    const reply = await askSideModel(core, ctx, {
      purpose: "goal",
      role: "reader",
      model,
      timeLimitMs: TIME_LIMIT_MS,
      systemPrompt: instructions.trim(),
      messages: [{ role: "user", content, timestamp: Date.now() }],
      options: { signal },
    });
    const verdict = objectIn(textOf(reply.content));
    if (typeof verdict.ok === "boolean") {
      return { isMet: verdict.ok, reason: String(verdict.reason ?? "") };
    }
  }
  throw new Error(`${model.id} gave no verdict`);
}

type Part = readonly [speaker: string, text: string];

function latest(branch: readonly SessionEntry[], room: number): Record<string, string>[] {
  const kept: Record<string, string>[] = [];
  let left = room;
  for (const [speaker, whole] of branch.flatMap(partsOf).reverse()) {
    const text =
      whole.length > MAX_PART ? `${whole.slice(0, MAX_PART / 3)}\n[…]\n${whole.slice(-MAX_PART / 1.5)}` : whole;
    left -= text.length;
    if (left < 0) break;
    if (text) kept.unshift({ [speaker]: text.toWellFormed() });
  }
  return kept;
}

function partsOf(entry: SessionEntry): Part[] {
  if (entry.type !== "message") return [];
  const { message } = entry;
  if (message.role === "user") return [["user", textOf(message.content)]];
  if (message.role === "toolResult") return [[message.isError ? "tool_error" : "tool_result", textOf(message.content)]];
  if (message.role !== "assistant") return [];
  const calls = message.content.filter((part) => part.type === "toolCall");
  return [
    ["agent", textOf(message.content)],
    ...calls.map((call): Part => ["tool_call", `${call.name} ${JSON.stringify(call.arguments)}`]),
  ];
}
