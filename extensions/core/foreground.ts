import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Launch } from "./process.ts";

/** Runs a program that takes over the terminal, which those of `Processes` cannot. Stop the screen first. */
export async function runInForeground({ file, args, cwd, env }: Launch): Promise<void> {
  const child = spawn(file, args, { cwd, env, stdio: "inherit" });
  const stop = (): void => void child.kill();
  const leaveToChild = (): void => undefined;
  process.on("exit", stop).on("SIGINT", leaveToChild);
  try {
    await once(child, "exit");
  } finally {
    process.off("exit", stop).off("SIGINT", leaveToChild);
  }
}
