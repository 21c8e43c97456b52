/** Starts a session in a process that outlives this one and its terminal. */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Answer } from "#core/ask";
import type { Controls } from "#core/controls";
import type { Host } from "#core/host";
import { EXIT, usageError } from "../../cli/exit.ts";
import type { SessionRecord } from "./records.ts";

/** What the new process reads on stdin. On its command line any user of the machine could read it. */
export interface Start {
  readonly cwd: string;
  readonly flags: readonly string[];
  readonly operands: readonly string[];
  readonly pipedText?: string;
  /** For the questions that a script has parked. */
  readonly answer?: Answer;
}

/** The only word on the command line of such a process. */
export const DETACHED_WORD = "--detached-process";

/** Flags about a command's own input and output. */
const OF_THE_COMMAND =
  `--bg --print --output-format --input-format --verbose --include-partial-messages --mode --json-schema
  --fail-on-denial --on-question --replay-user-messages --permission-prompt-tool --include-hook-events
  --await-initialize`.split(/\s+/);
/** Flags that a session's file has taken in, and that may have been changed in it since. */
const OF_THE_START =
  `--continue --resume --from-claude --session --session-id --fork-session --fork --worktree --name --model
  --provider --effort --thinking --max-thinking-tokens --resume-session-at --resume-drops-turn`.split(/\s+/);

export const GOAL_FLAGS = ["--until", "--goal"];

export function without(flags: readonly string[], ...names: string[]): string[] {
  return flags.filter((word) => !names.includes(word.split("=", 1)[0] ?? ""));
}

/** `flags` with what the user can change in a session, as it is now. */
export function flagsNow(flags: readonly string[], controls: Controls): string[] {
  const goal = controls.proof.goal();
  return [
    ...without(flags, "--permission-mode", "--allow-for-session", ...GOAL_FLAGS),
    `--permission-mode=${controls.mode()}`,
    ...controls.sessionGrants().map((rule) => `--allow-for-session=${rule}`),
    ...controls.addedDirectories().map((path) => `--add-dir=${path}`),
    ...(goal ? [`--${goal.kind}=${goal.text}`] : []),
  ];
}

export function flagsToStart(flags: readonly string[]): string[] {
  return without(flags, ...OF_THE_COMMAND);
}

export function flagsToGoOn(flags: readonly string[]): string[] {
  // `--api-key` is for the model of `--model`.
  const hasKey = flags.some((word) => word.startsWith("--api-key="));
  return without(
    flagsToStart(flags),
    ...OF_THE_START.filter((name) => !hasKey || !["--model", "--provider"].includes(name)),
  );
}

/** A session that was stopped before its first prompt has no file, and starts again. */
export function flagsToReopen({
  flags,
  file,
  sessionId,
}: Pick<SessionRecord, "flags" | "file" | "sessionId">): string[] {
  return existsSync(file)
    ? [...flagsToGoOn(flags), `--session=${file}`]
    : [...without(flagsToStart(flags), "--session-id", "--continue"), `--session-id=${sessionId}`];
}

/** Gives the session's id once it is at work or waits for the user, and its warnings. Throws what kept it from starting. */
export async function startDetached(host: Host, start: Start): Promise<{ sessionId: string; warnings: string }> {
  if (!existsSync(start.cwd)) throw new Error(`The session's folder ${start.cwd} no longer exists.`);
  const { executable, root } = host.installation;
  const launcher = executable ? [] : [join(root, "bin", "onecode.cjs")];
  const child = spawn(executable ?? process.execPath, [...launcher, DETACHED_WORD], {
    cwd: start.cwd,
    env: { ...host.env, ONECODE_STATE_DIR: host.env.ONECODE_STATE_DIR && host.paths.state },
    detached: true,
  });
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    said += text;
  });
  child.stdin.on("error", () => undefined).end(JSON.stringify(start)); // A failure shows as its end.
  const outcome = await new Promise<{ sessionId: string } | { code: number | null }>((resolve, reject) => {
    createInterface({ input: child.stdout }).on("line", (line) => {
      if (line.startsWith(STARTED)) setImmediate(resolve, { sessionId: line.slice(STARTED.length) });
    });
    child.on("error", reject).on("close", (code) => resolve({ code }));
  });
  child.stdout.destroy();
  child.stderr.destroy();
  child.unref();
  if ("sessionId" in outcome) return { ...outcome, warnings: said };
  const message =
    said.trim().replace(/^onecode: /, "") || "The background process ended before its session had started.";
  throw outcome.code === EXIT.usage ? usageError(message) : new Error(message);
}

/** Leads the line on which the new process gives its session's id. */
export const STARTED = "onecode-started ";
