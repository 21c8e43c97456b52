import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { JsonObject } from "./json.ts";

export type Env = Readonly<Record<string, string | undefined>>;

const KILL_GRACE_MS = 1000;
const DEFAULT_MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

/**
 * Reads `+pgid` and `-pgid` lines. Its input ends when onecode does, however it does, and it then ends the groups that
 * are still listed. No handler inside onecode could do that after `kill -9`. `!pgid` kills what is left of that
 * program's session: `timeout` and job control start groups of their own, which a signal to the first one misses.
 */
const REAPER_SCRIPT = `groups=' '
while read -r line; do
  id=\${line#?}
  case $line in
    +*) groups="$groups$id " ;;
    '!'*) pkill -KILL -s "$id" ;;
    -*) case $groups in *" $id "*) groups="\${groups%% $id *} \${groups#* $id }" ;; esac ;;
  esac
done
[ "$groups" = ' ' ] && exit
for id in $groups; do kill -s TERM -- "-$id"; done
sleep 1
for id in $groups; do kill -s KILL -- "-$id"; pkill -KILL -s "$id"; done`;

export interface StartOptions {
  readonly cwd: string;
  readonly env: Env;
  /** Default: three pipes. */
  readonly stdio?: SpawnOptions["stdio"];
  /** What the program leaves running when it exits by itself goes on until onecode ends, like a hook's `play x &`. */
  readonly sparesChildren?: boolean;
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
  let reaper: ChildProcess | undefined;

  function start(file: string, args: readonly string[], options: StartOptions): Started {
    const { cwd, env, stdio = "pipe", sparesChildren } = options;
    reaper ??= startReaper();
    const child = spawn(file, args, { cwd, env, stdio, detached: true });
    const exited = new Promise<Exit>((resolve, reject) => {
      child.once("error", reject).once("exit", (code, signal) => resolve({ code, signal }));
    });
    const gone = exited.catch(() => undefined); // A failure to start is for whoever awaits `exited`.
    child.stdin?.on("error", () => undefined); // A program need not read its input.
    const { pid } = child;
    if (pid === undefined) return { child, exited, stop: async () => undefined };

    reaper.stdin?.write(`+${pid}\n`);
    let ending = false;
    const release = (): void => void reaper?.stdin?.write(`-${pid}\n`);
    const endGroup = (): void => {
      if (ending) return;
      ending = true;
      if (signalGroup(pid, "SIGTERM")) {
        setTimeout(() => {
          signalGroup(pid, "SIGKILL");
          reaper?.stdin?.write(`!${pid}\n`);
          release();
        }, KILL_GRACE_MS).unref();
      } else release();
    };
    const releaseOnceEmpty = (): void => {
      if (signalGroup(pid, 0)) setTimeout(releaseOnceEmpty, KILL_GRACE_MS).unref();
      else release();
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

function startReaper(): ChildProcess {
  const reaper = spawn("/bin/sh", ["-c", REAPER_SCRIPT], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin" },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // Without the reaper programs still run, and still end when they are stopped.
  reaper.on("error", () => undefined).unref();
  // On Bun the pipe is no socket, and does not keep the process alive.
  (reaper.stdin?.on("error", () => undefined) as Partial<Socket> | undefined)?.unref?.();
  return reaper;
}

/** False when the group has no process left. */
function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}
