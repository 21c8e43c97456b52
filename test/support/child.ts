import { spawn } from "node:child_process";
import type { Json } from "./model/request.ts";

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Finished {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** stdout as JSON lines. */
  readonly events: Json[];
}

const GRACE_MS = 3000;

/** Asks a process to end, so that it ends its own children, and kills it if it does not. */
export async function stopProcess(kill: (signal: NodeJS.Signals) => void, exited: Promise<unknown>): Promise<void> {
  kill("SIGTERM");
  const timer = setTimeout(() => kill("SIGKILL"), GRACE_MS);
  await exited;
  clearTimeout(timer);
}

/** Stands in for a full disk: a write that would take a file past this size is cut short there, and then fails. */
export function withFileLimit(launch: Launch, bytes: number): Launch {
  return { ...launch, argv: ["bash", "-c", `ulimit -f ${bytes / 1024}; exec "$@"`, "bash", ...launch.argv] };
}

/** Never throws: vitest reads `events` to show why another assertion failed, and would report that throw instead. */
function parseLine(line: string): Json {
  try {
    return JSON.parse(line);
  } catch {
    return { type: "not JSON", line };
  }
}

export type Child = ReturnType<typeof startProcess>;

/** Starts a program on pipes, and leaves its stdin open. */
export function startProcess({ argv: [program = "", ...args], cwd, env }: Launch) {
  const child = spawn(program, args, { cwd, env });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin.on("error", () => {}); // A program may exit without reading its input.
  const gone = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
  const exited = new Promise<Finished>((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => {
      const get = () => output.stdout.split("\n").flatMap((line) => (line ? [parseLine(line)] : []));
      resolve(Object.defineProperty({ code, signal, ...output }, "events", { get }) as Finished);
    });
  });
  return {
    process: child,
    pid: child.pid as number,
    /** What it has written so far. */
    output,
    exited,
    kill: (signal: NodeJS.Signals) => void child.kill(signal),
    /** Closes stdin after `input`, and waits for the exit. */
    finish(input?: string): Promise<Finished> {
      child.stdin.end(input);
      return exited;
    },
    stop: () => stopProcess((signal) => child.kill(signal), gone),
  };
}
