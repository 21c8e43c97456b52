import type { Env } from "#core/process";

const DEFAULT_MS = 2 * 60_000;
const MAX_FOREGROUND_MS = 60 * 60_000;
/** The longest delay that a timer can hold. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** How long a command may run, or undefined for no limit. The variables are Claude Code's. */
export function timeoutMs(seconds: number | undefined, foreground: boolean, env: Env): number | undefined {
  const asked = positive(seconds && seconds * 1000);
  if (!foreground) return asked && Math.min(asked, MAX_TIMER_MS);
  const usual = positive(Number(env.BASH_DEFAULT_TIMEOUT_MS)) ?? DEFAULT_MS;
  const most = positive(Number(env.BASH_MAX_TIMEOUT_MS)) ?? MAX_FOREGROUND_MS;
  return Math.min(asked ?? usual, Math.max(most, usual), MAX_TIMER_MS);
}

function positive(value: number | undefined): number | undefined {
  return value !== undefined && value > 0 ? value : undefined;
}
