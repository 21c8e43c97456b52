import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { succeeds } from "./errors.ts";
import type { JsonObject } from "./json.ts";
import { type Reaper, startReaper } from "./reaper.ts";

export type Env = Readonly<Record<string, string | undefined>>;

/** In the environment of every command that a model runs. */
export const AGENTS_COMMAND = { ONECODE_AGENT_COMMAND: "1" } as const;

export function isAgentsCommand(env: Env): boolean {
  return Boolean(env.ONECODE_AGENT_COMMAND);
}

const KILL_GRACE_MS = 1000;
const DEFAULT_MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

export interface StartOptions {
  readonly cwd: string;
  readonly env: Env;
  /** Default: three pipes. */
  readonly stdio?: SpawnOptions["stdio"];
  /** What the program leaves running when it exits by itself goes on until onecode ends, like a hook's `play x &`. */
  readonly sparesChildren?: boolean;
  /** Stopping it also ends descendants that have a session of their own. Not for a server, which may open a browser. */
  readonly endsDetached?: boolean;
}

/** A program as it would be started. */
export interface Launch extends Omit<StartOptions, "stdio"> {
  readonly file: string;
  readonly args: readonly string[];
}

export interface Confined {
  /** It must pass on the descriptors that it inherits: a shell reports its last directory on the fourth. */
  readonly launch: Launch;
  /** Says what was blocked, given the exit code and the end of the output. A command can succeed regardless. */
  explain?(code: number, output: string): string | undefined;
  /** Called once the command has ended, however it did. */
  release?(): void;
}

/** Turns the launch of one of the model's commands into another, and runs nothing. `input` is the approved call's. */
export type Confine = (launch: Launch, input: Readonly<JsonObject>) => Confined | Promise<Confined>;

export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

export interface Started {
  readonly child: ChildProcess;
  /** Settles when the program itself exits, even if its children hold the pipes. Rejects if it could not start. */
  readonly exited: Promise<Exit>;
  /** Ends the whole process group, by force if it lingers. Resolves once the program has exited. */
  stop(): Promise<void>;
}

export interface RunOptions extends Omit<StartOptions, "stdio"> {
  readonly input?: string | Uint8Array;
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
  /** For each of stdout and stderr. The program is stopped when it prints more. */
  readonly maxOutputBytes?: number;
}

export interface RunResult extends Exit {
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  /** Why onecode stopped the program, if it did. */
  readonly stopped?: "timeout" | "aborted" | "output";
}

/** The only way to start a program. Each leads its own process group, which ends when the program or onecode does. */
export interface Processes {
  start(file: string, args: readonly string[], options: StartOptions): Started;
  /** Runs a program to its end and collects its output. Rejects only if it could not start. */
  run(file: string, args: readonly string[], options: RunOptions): Promise<RunResult>;
}

export function createProcesses(): Processes {
  let reaper: Reaper | undefined;

  function start(file: string, args: readonly string[], options: StartOptions): Started {
    const { cwd, env, stdio = "pipe", sparesChildren, endsDetached = false } = options;
    reaper ??= startReaper();
    const child = spawn(file, args, { cwd, env: { ...env, ...reaper.expect() }, stdio, detached: true });
    const exited = new Promise<Exit>((resolve, reject) => {
      child.once("error", reject).once("exit", (code, signal) => resolve({ code, signal }));
    });
    const gone = exited.catch(() => undefined); // A failure to start is for whoever awaits `exited`.
    child.stdin?.on("error", () => undefined); // A program need not read its input.
    const { pid } = child;
    if (pid === undefined) return { child, exited, stop: async () => undefined };

    const group = reaper.watch(pid, endsDetached);
    let ending = false;
    const endGroup = (): void => {
      if (ending) return;
      ending = true;
      // Detached descendants can be found only while their parents live, so the reaper looks first and then signals.
      const isRunning = child.exitCode === null && child.signalCode === null;
      if ((endsDetached && isRunning && group.end()) || signalGroup(pid, "SIGTERM")) {
        setTimeout(() => {
          signalGroup(pid, "SIGKILL");
          group.killSession();
          group.release();
        }, KILL_GRACE_MS).unref();
      } else group.release();
    };
    const releaseOnceEmpty = (): void => {
      if (signalGroup(pid, 0)) setTimeout(releaseOnceEmpty, KILL_GRACE_MS).unref();
      else group.release();
    };
    child.once("exit", sparesChildren ? releaseOnceEmpty : endGroup);
    return {
      child,
      exited,
      async stop() {
        endGroup();
        await gone;
      },
    };
  }

  return { start, run: async (file, args, options) => collect(start(file, args, options), options) };
}

async function collect({ child, exited, stop }: Started, options: RunOptions): Promise<RunResult> {
  const { input, signal, timeoutMs, maxOutputBytes = DEFAULT_MAX_OUTPUT_BYTES } = options;
  let stopped: RunResult["stopped"];
  const stopFor = (reason: RunResult["stopped"]): void => {
    stopped ??= reason;
    void stop();
  };
  const [stdout = [], stderr = []] = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    let size = 0;
    stream?.on("data", (chunk: Buffer) => {
      if (size < maxOutputBytes) chunks.push(chunk.subarray(0, maxOutputBytes - size));
      size += chunk.length;
      if (size > maxOutputBytes) stopFor("output");
    });
    return chunks;
  });
  const closed = new Promise((resolve) => child.once("close", resolve));
  const onAbort = (): void => stopFor("aborted");
  let timer = timeoutMs === undefined ? undefined : setTimeout(stopFor, timeoutMs, "timeout");
  if (signal?.aborted) onAbort();
  signal?.addEventListener("abort", onAbort);
  child.stdin?.end(input);
  try {
    const exit = await exited;
    clearTimeout(timer);
    // A child that left the group could hold the pipes for ever.
    timer = setTimeout(() => setImmediate(() => child.stdio.map((stream) => stream?.destroy())), KILL_GRACE_MS);
    await closed;
    return { ...exit, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr), stopped };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
  }
}

/** False when the group has no process left. */
function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  return succeeds(() => process.kill(-pid, signal));
}
