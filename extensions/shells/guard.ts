import { parseShell } from "#core/shell/parse";
import type { Command, ShellStart } from "#core/shell/types";
import { terminalProblem } from "./guard-terminal.ts";

/** The most that a foreground command may sleep: outright, and in a loop, which usually ends early. */
const MAX_SLEEP_S = 10;
const MAX_POLL_S = 30;
const UNIT_SECONDS: Readonly<Record<string, number>> = { "": 1, s: 1, m: 60, h: 3600, d: 86_400 };

const DETACHERS = ["nohup", "setsid", "disown"];
const KILLERS = ["kill", "pkill", "killall"];
const BACKGROUND_ROUTE = "Run it plainly with run_in_background: true, which keeps its output and notifies you.";

export interface Circumstances extends ShellStart {
  /** The conversation waits for it. */
  readonly foreground: boolean;
  /** The call's own limit, in seconds. */
  readonly timeout?: number;
}

/** Why a command should not run as written, and what to do instead. This saves time; it is not the gate. */
export function commandProblem(text: string, circumstances: Circumstances): string | undefined {
  const { commands } = parseShell(text, circumstances);
  return (
    terminalProblem(commands) ??
    detachProblem(commands) ??
    (circumstances.foreground ? sleepProblem(commands, circumstances.timeout) : undefined)
  );
}

function runs(commands: readonly Command[], ...programs: string[]): boolean {
  return commands.some(({ program = "" }) => programs.includes(program));
}

function detachProblem(commands: readonly Command[]): string | undefined {
  const detacher = commands.find(({ program = "" }) => DETACHERS.includes(program));
  if (detacher) return `${detacher.program} would detach the command from this session. ${BACKGROUND_ROUTE}`;
  const last = commands.findLastIndex(({ background }) => background);
  if (last < 0) return undefined;
  const isTrapped = runs(commands, "trap") && runs(commands, "wait", ...KILLERS);
  if (isTrapped || runs(commands.slice(last + 1), "wait", ...KILLERS)) return undefined;
  const otherwise = "Or wait for it or kill it in the same command.";
  return `What is started with & would be ended as soon as the shell exits. ${BACKGROUND_ROUTE} ${otherwise}`;
}

function sleepProblem(commands: readonly Command[], timeout = Number.POSITIVE_INFINITY): string | undefined {
  const sleeps = commands.filter(({ program, background }) => program === "sleep" && !background);
  const total = (chosen: Command[]): number =>
    Math.min(
      timeout,
      chosen.reduce((sum, sleep) => sum + longestSleep(sleep), 0),
    );
  if (total(sleeps.filter(({ loop }) => !loop)) > MAX_SLEEP_S) {
    return (
      `A sleep that may pass ${MAX_SLEEP_S} seconds would block the conversation. Background tasks notify you when ` +
      "they end, so do not wait for them. For a real delay set run_in_background: true, or use schedule_wakeup."
    );
  }
  if (total(sleeps) <= MAX_POLL_S) return undefined;
  return (
    `A loop that may sleep for over ${MAX_POLL_S} seconds would block the conversation. Set run_in_background: true ` +
    `to be notified when it ends, use monitor for a stream of events, or give the call a timeout of at most ${MAX_POLL_S}.`
  );
}

/** In seconds, over every round of its loops and within any `timeout` around it. */
function longestSleep(sleep: Command): number {
  const once = sleep.words.slice(1).reduce((sum, { value }) => sum + seconds(value), 0);
  let longest = once * sleep.repeats;
  for (let outer = sleep.wrapper; outer; outer = outer.wrapper) {
    if (outer.program !== "timeout" && outer.program !== "gtimeout") continue;
    const duration = outer.words.at(-1 - (outer.wraps[0]?.words.length ?? 0));
    longest = Math.min(longest, (seconds(duration?.value) || Number.POSITIVE_INFINITY) * outer.repeats);
  }
  return Number.isNaN(longest) ? Number.POSITIVE_INFINITY : longest;
}

function seconds(duration: string | undefined): number {
  if (duration?.startsWith("-")) return 0;
  const [, count, unit = ""] = /^(\d+\.?\d*|\.\d+)([smhd]?)$/.exec(duration ?? "") ?? [];
  return count === undefined ? Number.POSITIVE_INFINITY : Number(count) * (UNIT_SECONDS[unit] ?? 1);
}
