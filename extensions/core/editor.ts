import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Env } from "./process.ts";

/**
 * Runs the user's editor on a file and waits for it. `editor` is a command line, such as `code --wait`. Unlike every
 * other program it stays in onecode's process group, since it needs the terminal: stop the screen first.
 */
export async function editInTerminal(editor: string, file: string, env: Env): Promise<void> {
  const [code] = await once(spawn("/bin/sh", ["-c", `${editor} "$1"`, "sh", file], { env, stdio: "inherit" }), "exit");
  if (code !== 0) throw new Error(code === 127 ? `${editor} was not found` : `${editor} failed`);
}
