import { counted } from "#ui/format";
import type { Script } from "./script.ts";

/** One `agent()` call. */
export interface Call {
  readonly label: string;
  readonly phase: string | undefined;
  /** `open` is queued or running, as its job says. */
  status: "open" | "completed" | "replayed" | "failed" | "stopped";
  jobId?: string;
  tokens: number;
  /** Why it failed. */
  problem?: string;
  /** Where its work is, if it left some in a worktree. */
  kept?: string;
}

/** One attempt at a run, as the views and the report see it. Its fields are live. */
export interface Progress {
  readonly id: string;
  readonly script: Script;
  readonly tokenBudget: number | undefined;
  /** Those that the script announced, then others as they come. */
  readonly phases: Set<string>;
  readonly calls: Call[];
  /** Tokens, those of replayed calls included. */
  spent: number;
}

export function isSpent({ spent, tokenBudget }: Progress): boolean {
  return tokenBudget !== undefined && spent >= tokenBudget;
}

/** Such as `7 of 9 agents done, 2 replayed, 1 failed`. */
export function tally(calls: readonly Call[]): string {
  const count = (status: Call["status"]): number => calls.filter((call) => call.status === status).length;
  const others = (["replayed", "failed", "stopped"] as const)
    .filter(count)
    .map((status) => `${count(status)} ${status}`);
  return [`${count("completed") + count("replayed")} of ${counted(calls.length, "agent")} done`, ...others].join(", ");
}

export function spending({ spent, tokenBudget }: Progress): string {
  const figures = tokenBudget === undefined ? [spent] : [spent, tokenBudget];
  return `${figures.map((figure) => figure.toLocaleString("en-US")).join(" of ")} tokens`;
}
