import { plainLine } from "#core/safe-text";
import { NO_PAINT, type Paint } from "#ui/pages";
import { isOpen, liveTasks, openBlockers, refs, type Task, type Tasks } from "./list.ts";

function heading(live: readonly Task[]): string {
  return `Tasks: ${live.filter((task) => !isOpen(task)).length} of ${live.length} done`;
}

function row(tasks: Tasks, task: Task, paint: Paint): string {
  const blockers = openBlockers(tasks, task);
  const notes = `${task.owner ? ` @${task.owner}` : ""}${blockers.length > 0 ? ` waits for ${refs(blockers)}` : ""}`;
  const tail = notes && paint.fg("dim", ` · ${plainLine(notes)}`);
  const title = plainLine(`#${task.id} ${(task.status === "in_progress" && task.activeForm) || task.subject}`);
  if (task.status === "completed") return `${paint.fg("success", "✓")} ${paint.fg("dim", title)}${tail}`;
  if (task.status === "in_progress") return `${paint.fg("accent", `● ${title}`)}${tail}`;
  return `${paint.fg(blockers.length > 0 ? "muted" : "text", `○ ${title}`)}${tail}`;
}

/** A heading and at most `maxRows` tasks, in their order. Running tasks get a row first, and finished ones last. */
export function widgetLines(tasks: Tasks, maxRows: number, paint: Paint): string[] {
  const live = liveTasks(tasks);
  const urgency = (task: Task): number =>
    task.status === "in_progress" ? 0 : !isOpen(task) ? 3 : openBlockers(tasks, task).length > 0 ? 2 : 1;
  const recentFirst = (a: Task, b: Task): number => (isOpen(a) ? 0 : Number(b.id) - Number(a.id));
  const shown = new Set(live.toSorted((a, b) => urgency(a) - urgency(b) || recentFirst(a, b)).slice(0, maxRows));
  const more = live.length > shown.size ? ` · ${live.length - shown.size} more in /tasks` : "";
  const rows = live.filter((task) => shown.has(task)).map((task) => row(tasks, task, paint));
  return [paint.fg("muted", heading(live) + more), ...rows];
}

/** Every task, with the descriptions of the unfinished ones. */
export function fullList(tasks: Tasks): string {
  const live = liveTasks(tasks);
  if (live.length === 0) return "No tasks yet. Ask for a task list, or let the agent make one for longer work.";
  const describe = (task: Task): string[] =>
    isOpen(task) && task.description ? [`  ${plainLine(task.description)}`] : [];
  return [heading(live), ...live.flatMap((task) => [row(tasks, task, NO_PAINT), ...describe(task)])].join("\n");
}
