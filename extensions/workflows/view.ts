import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Jobs } from "#core/jobs";
import { plainLine } from "#core/safe-text";
import { MARKS } from "#ui/job-marks";
import { fit } from "#ui/layout";
import { type Call, type Progress, spending, tally } from "./progress.ts";

/** Of each phase. In a larger one, running and failed agents come first. */
const LISTED_CALLS = 40;
const LOG_LINES = 3;
const LOG_BYTES = 2048;

type State = keyof typeof MARKS;

/** A run's phases, each with its agents, and the end of its log. */
export function progressLines(progress: Progress, jobs: Jobs, theme: Theme, width: number): string[] {
  const jobOf = ({ jobId }: Call): ReturnType<Jobs["get"]> => (jobId === undefined ? undefined : jobs.get(jobId));
  const stateOf = (call: Call): State =>
    call.status !== "open" ? call.status : jobOf(call)?.state.phase === "running" ? "running" : "queued";
  const rank = (call: Call): number => Object.keys(MARKS).indexOf(stateOf(call));

  function row(call: Call): string {
    const [colour, mark] = MARKS[stateOf(call)];
    const doing = call.status === "open" ? jobOf(call)?.progress.activity : call.problem;
    const facts = [call.tokens > 0 && `${call.tokens.toLocaleString("en-US")} tokens`, doing && plainLine(doing)];
    return `  ${[`${theme.fg(colour, mark)} ${call.label}`, ...facts.flatMap((fact) => (fact ? theme.fg("dim", fact) : []))].join(theme.fg("dim", " · "))}`;
  }

  function rows(calls: readonly Call[]): string[] {
    if (calls.length <= LISTED_CALLS) return calls.map(row);
    const listed = calls.toSorted((a, b) => rank(a) - rank(b)).slice(0, LISTED_CALLS);
    return [...listed.map(row), theme.fg("dim", `  and ${calls.length - LISTED_CALLS} more`)];
  }

  const byPhase = Map.groupBy(progress.calls, ({ phase }) => phase);
  const phases = [...progress.phases].flatMap((title) => {
    const calls = byPhase.get(title) ?? [];
    return [`${theme.bold(plainLine(title))} ${theme.fg("dim", calls.length > 0 ? tally(calls) : "")}`, ...rows(calls)];
  });
  const log = jobs.get(progress.id)?.log.tail(LOG_BYTES).split("\n").filter(Boolean).slice(-LOG_LINES) ?? [];
  return [
    theme.fg("muted", `${tally(progress.calls)} · ${spending(progress)}`),
    ...rows(byPhase.get(undefined) ?? []),
    ...phases,
    ...log.map((line) => theme.fg("dim", `› ${plainLine(line)}`)),
  ].map((line) => fit(line, width));
}
