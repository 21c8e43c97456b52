import { constants } from "node:os";
import { basename } from "node:path";
import type { Readable } from "node:stream";
import { watching } from "#core/abort";
import type { Core } from "#core/core";
import { errorCode } from "#core/errors";
import type { JobResult, JobRun } from "#core/job";
import type { JsonObject } from "#core/json";
import { MAX_LOG_BYTES } from "#core/log";
import { isFolder } from "#core/paths";
import type { Confine, Confined, Started } from "#core/process";
import type { ShellFunctions } from "./functions.ts";
import { DIRECTORY_FD, describeLaunch, userShell } from "./launch.ts";

/** How long the pipes may stay open after the shell has exited. Only a child that is being ended still holds them. */
const DRAIN_MS = 100;
/** The pause after each read from background work that has filled its log, so that it cannot take a whole core. */
const THROTTLE_MS = 20;

export interface Command {
  /** The approved input of the tool call. */
  readonly input: Readonly<JsonObject> & { readonly command: string };
  readonly cwd: string;
  /** Ends the command. Default: the job's own. */
  readonly signal?: AbortSignal;
  /** Sees each chunk after the log has. The chunk is valid only during the call. */
  onOutput?(chunk: Buffer): void;
}

export interface CommandExit {
  /** By the shell's convention, 128 plus the number of a fatal signal. */
  readonly code: number;
  /** Where the shell was when it finished, if it may have moved. */
  readonly directory?: string;
  /** What the confinement has to say about what it blocked. */
  readonly explanation?: string;
}

/** Runs a command to its end, with its output in the job's log. Rejects if it cannot start. */
export type RunCommand = (command: Command, job: JobRun) => Promise<CommandExit>;

export async function loadFunctions(core: Core, functions: ShellFunctions | undefined): Promise<void> {
  const { shell } = userShell(core);
  if (basename(shell) === "bash") await functions?.load(shell, core.family.warn);
}

export function createCommandRunner(core: Core, confine: Confine | undefined, functions?: ShellFunctions): RunCommand {
  // While the model thinks. A script that runs no command should not pay for it. A missing shell is the command's to report.
  if (core.can.reachUser) core.pi.on("agent_start", () => void loadFunctions(core, functions).catch(() => undefined));

  return async ({ input, cwd, onOutput, ...command }, job) => {
    const signal = command.signal ?? job.signal;
    if (!isFolder(cwd)) throw new Error(`the working directory ${cwd} no longer exists`);
    if (input.command.includes("\0")) throw new Error("a command cannot contain a NUL character");
    const background = job.inBackground() || input.run_in_background === true;
    await loadFunctions(core, functions);
    const prelude = functions?.preludeFor(input.command);
    const { launch, reportsDirectory } = describeLaunch(core, input.command, { cwd, background, prelude });
    const confined: Confined = (await confine?.(launch, input)) ?? { launch };
    try {
      signal.throwIfAborted();
      const started = start(core, confined, reportsDirectory);
      const { stdio } = started.child;
      for (const stream of [stdio[1], stdio[2]]) if (stream) pour(stream, started, job, onOutput);
      let reported = "";
      stdio[DIRECTORY_FD]?.on("data", (chunk: Buffer) => {
        reported = chunk.toString().replace(/\n$/, "");
      });
      const code = await finish(started, signal);
      const explanation = signal.aborted ? undefined : confined.explain?.(code, job.log.tail());
      return { code, directory: reported || undefined, explanation };
    } finally {
      confined.release?.();
    }
  };
}

export function commandResult({ code }: CommandExit): JobResult {
  return code === 0 ? { status: "completed" } : { status: "failed", detail: `exit code ${code}` };
}

function start({ host }: Core, { launch }: Confined, reportsDirectory: boolean): Started {
  const { file, args, cwd, env } = launch;
  try {
    const stdio = ["ignore", "pipe", "pipe", reportsDirectory ? "pipe" : "ignore"] as const;
    return host.processes.start(file, args, { cwd, env, stdio: [...stdio], endsDetached: true });
  } catch (error) {
    if (errorCode(error) !== "E2BIG") throw error;
    throw new Error("the command is too long for the system. Write it to a script and run that");
  }
}

function pour(stream: Readable, { child }: Started, job: JobRun, onOutput: Command["onOutput"]): void {
  stream.on("data", (chunk: Buffer) => {
    job.log.append(chunk);
    onOutput?.(chunk);
    // Left to the garbage collector, the chunks of a fast writer pile up to tens of megabytes.
    const { buffer } = chunk;
    if (chunk.length > Buffer.poolSize && chunk.length === buffer.byteLength && buffer instanceof ArrayBuffer) {
      buffer.transfer(0);
    }
    if (job.log.size() > MAX_LOG_BYTES && job.inBackground() && child.exitCode === null) {
      stream.pause();
      setTimeout(() => stream.resume(), THROTTLE_MS);
    }
  });
}

/** Waits for the shell, not for children that it left behind, and then for what it has already written. */
async function finish({ child, exited, stop }: Started, signal: AbortSignal): Promise<number> {
  // Stream by stream, since on Bun the child's own `close` does not wait for the directory's.
  const closed = Promise.all(child.stdio.map((stream) => stream && new Promise((done) => stream.once("close", done))));
  const exit = await watching(signal, () => void stop(), exited);
  const timer = setTimeout(() => setImmediate(() => child.stdio.map((stream) => stream?.destroy())), DRAIN_MS);
  await closed;
  clearTimeout(timer);
  return exit.code ?? 128 + (exit.signal ? constants.signals[exit.signal] : 0);
}
