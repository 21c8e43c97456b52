import type { JobResult } from "#core/job";
import { type Progress, spending, tally } from "./progress.ts";
import type { ScriptEnding } from "./sandbox.ts";

const LISTED_FAILURES = 10;
const CAUSE_LENGTH = 200;

function resumeHint(id: string): string {
  return `Call workflow with resumeFromRunId "${id}" to repeat only what is missing or changed.`;
}

/** How a run ended, for the model. A run in which the budget ran out or no agent succeeded has not completed. */
export function report(
  progress: Progress,
  ending: ScriptEnding,
  how: { stopped: boolean; cutShort: boolean },
): JobResult {
  const { calls, id } = progress;
  const failed = calls.filter(({ status }) => status === "failed");
  const isFruitless = failed.length > 0 && failed.length === calls.length;
  const status = how.stopped ? "stopped" : ending.ok && !how.cutShort && !isFruitless ? "completed" : "failed";
  const notes = [
    !ending.ok && !how.stopped && `The script failed: ${ending.error}`,
    how.cutShort && "The token budget ran out, so work is missing. More needs a larger tokenBudget.",
    ...failed.slice(0, LISTED_FAILURES).map(({ label, problem }) => `Agent "${label}" failed: ${problem}`),
    failed.length > LISTED_FAILURES && `${failed.length - LISTED_FAILURES} more agents failed.`,
    ...calls.map(({ label, kept }) => kept && `Agent "${label}": ${kept}`),
    (status !== "completed" || failed.length > 0) && resumeHint(id),
    ending.ok && shown(ending.value),
  ];
  // The user sees only the detail, so it leads with the cause.
  const cause = how.cutShort
    ? "the token budget ran out"
    : !ending.ok && ending.error.split("\n")[0]?.slice(0, CAUSE_LENGTH).toWellFormed();
  const figures = `${tally(calls)}, ${spending(progress)}`;
  const detail = status === "failed" && cause ? `${cause} (${figures})` : figures;
  return { status, detail, output: notes.filter(Boolean).join("\n") };
}

function shown(value: unknown): string {
  if (value === undefined) return "The script returned nothing.";
  return `Result:\n${typeof value === "string" ? value : JSON.stringify(value)}`;
}
