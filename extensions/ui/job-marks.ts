import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import type { Job } from "#core/job";

/** In the order of interest. Each state has its own shape, so a panel reads without colour. */
export const MARKS = {
  running: ["accent", "●"],
  failed: ["error", "✗"],
  stopped: ["muted", "■"],
  completed: ["success", "✓"],
  replayed: ["success", "↺"],
  queued: ["dim", "○"],
} as const satisfies Record<string, readonly [ThemeColor, string]>;

export function jobMark(theme: Theme, { state }: Job): string {
  const [colour, mark] = MARKS[state.phase === "ended" ? state.result.status : state.phase];
  return theme.fg(colour, mark);
}
