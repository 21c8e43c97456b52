import { type Charge, costOf, tokensOf } from "#core/charges";
import { claudeUsage, STOP_REASONS } from "#core/claude-messages";
import type { Failure } from "#core/frontend";
import type { JsonObject } from "#core/json";
import type { TurnReport } from "#core/proof";
import type { Spend, Turn } from "./turns.ts";

/** Claude Code reports a provider's error as a `success` that `is_error`, with the message as its `result`. */
const ENDINGS: Readonly<Record<Failure["cause"] | "none", readonly [subtype: string, terminalReason: string]>> = {
  none: ["success", "completed"],
  provider: ["success", "api_error"],
  interrupted: ["error_during_execution", "aborted_streaming"],
  "max-turns": ["error_max_turns", "max_turns"],
  budget: ["error_max_budget_usd", "budget_exhausted"],
  goal: ["error_during_execution", "goal_not_met"],
  "structured-output": ["error_max_structured_output_retries", "structured_output_retry_exhausted"],
  question: ["question", "question"],
  other: ["error_during_execution", "model_error"],
};

/** The turn's answer as text. A reply that failed or led on to a tool call is none. */
export function answerOf({ structured, last, text = "", notes }: Turn): string {
  if (structured !== undefined) return JSON.stringify(structured);
  if (!last) return notes.join("\n");
  return last.stopReason === "stop" || last.stopReason === "length" ? text : "";
}

export function resultMessage(turn: Turn, spend: Spend, answer: string): JsonObject {
  const { failure, last, status = 0, structured } = turn;
  const [subtype, terminalReason] = ENDINGS[failure?.cause ?? "none"];
  return {
    type: "result",
    subtype,
    ...outcome(failure, answer),
    ...(structured !== undefined && !failure?.questions && { structured_output: structured }),
    num_turns: turn.replies,
    duration_ms: Math.round(performance.now() - turn.startedAt),
    duration_api_ms: Math.round(turn.apiMs),
    stop_reason: (last && STOP_REASONS[last.stopReason]) ?? null,
    terminal_reason: terminalReason,
    api_error_status: failure?.cause === "provider" && status >= 400 ? status : null,
    total_cost_usd: costOf(spend.total),
    usage: claudeUsage(tokensOf(spend.turn)),
    modelUsage: usageByModel(spend),
    permission_denials: turn.denials,
    user_message_uuid: turn.promptId,
    ...proofFields(turn.report),
  };
}

function proofFields({ proof, pursuit }: TurnReport = {}): JsonObject {
  return {
    proof: proof && {
      summary: proof.summary,
      files_changed: proof.files,
      files_complete: proof.isComplete,
      checks: proof.checks.map(({ command, exitCode }) => ({ command, exit_code: exitCode })),
    },
    until: pursuit && {
      [pursuit.kind === "until" ? "command" : "goal"]: pursuit.text,
      passed: pursuit.status === "met",
      rounds: pursuit.rounds,
    },
  };
}

function outcome(failure: Failure | undefined, answer: string): JsonObject {
  if (!failure) return { is_error: false, result: answer };
  if (failure.cause === "question") return { is_error: false, result: answer, questions: failure.questions };
  return {
    is_error: true,
    ...(failure.cause === "provider" ? { result: failure.message } : { errors: [failure.message] }),
  };
}

export function usageByModel(spend: Spend): JsonObject {
  const byModel = [...Map.groupBy(spend.total, ({ model }) => model)];
  return Object.fromEntries(byModel.map(([model, charges]) => [model, modelUsage(charges, spend)]));
}

function modelUsage(charges: readonly Charge[], { models }: Spend): JsonObject {
  const limits = charges[0] && models?.find(charges[0].provider, charges[0].model);
  const { input, output, cacheRead, cacheWrite } = tokensOf(charges);
  return {
    inputTokens: input,
    outputTokens: output,
    cacheReadInputTokens: cacheRead,
    cacheCreationInputTokens: cacheWrite,
    webSearchRequests: 0,
    costUSD: costOf(charges),
    contextWindow: limits?.contextWindow ?? 0,
    maxOutputTokens: limits?.maxTokens ?? 0,
  };
}
