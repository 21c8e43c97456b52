import type { Theme } from "@earendil-works/pi-coding-agent";
import { visibleWidth } from "@earendil-works/pi-tui";
import type { Job } from "#core/job";
import { formatDuration } from "#core/job-text";
import { plainLine } from "#core/safe-text";
import { formatCost, formatTokens } from "#ui/format";
import { jobMark } from "#ui/job-marks";
import { fit } from "#ui/layout";
import { descendants, type TreeRow } from "./tree.ts";

const LAST_LINE_BYTES = 400;
/** Below this many columns for the name, the figures give way. */
const MIN_NAME_WIDTH = 20;

/** `● shell npm test · 12 passed      41s`, exactly `width` columns wide. */
export function jobRow({ job, branch }: TreeRow, all: readonly Job[], theme: Theme, width: number): string {
  const figures = [elapsed(job), ...spending([job, ...descendants(all, job.id)])];
  while (figures.length > 1 && width - figures.join(" · ").length < MIN_NAME_WIDTH) figures.splice(-2, 1);
  const right = ` ${figures.join(" · ")}`;
  const room = Math.max(1, width - right.length);
  const doing = plainLine(activity(job));
  const name = `${theme.fg("dim", branch)}${jobMark(theme, job)} ${theme.fg("muted", job.kind)} ${plainLine(job.label)}`;
  const nameRoom = Math.max(MIN_NAME_WIDTH, Math.ceil(room * 0.6), room - visibleWidth(doing) - 3);
  const left = fit(doing ? fit(name, nameRoom) + theme.fg("dim", ` · ${doing}`) : name, room);
  return fit(left + " ".repeat(room - visibleWidth(left)) + theme.fg("dim", right), width);
}

function activity({ state, progress, log }: Job): string {
  if (state.phase === "ended") return state.result.detail ?? "";
  return progress.activity ?? log.tail(LAST_LINE_BYTES).trimEnd().split("\n").at(-1) ?? "";
}

function elapsed({ state }: Job): string {
  if (state.phase === "queued") return "queued";
  return formatDuration((state.phase === "ended" ? state.endedAt : Date.now()) - state.startedAt);
}

function spending(jobs: readonly Job[]): string[] {
  const total = (key: "tokens" | "cost"): number => jobs.reduce((sum, { progress }) => sum + (progress[key] ?? 0), 0);
  const [tokens, cost] = [total("tokens"), total("cost")];
  return [...(tokens > 0 ? [`${formatTokens(tokens)} tokens`] : []), ...(cost > 0 ? [formatCost(cost)] : [])];
}
