import { spawn } from "node:child_process";
import type { Env } from "./process.ts";

/** Opens a web page, if it can: show the address too. Unlike every other program, the browser outlives onecode. */
export function openInBrowser(url: URL, env: Env): void {
  if (!/^https?:$/.test(url.protocol)) throw new Error(`A ${url.protocol} address is not a web page.`);
  const opener = env.BROWSER || (process.platform === "darwin" ? "open" : "xdg-open");
  spawn(opener, [url.href], { cwd: "/", env, stdio: "ignore", detached: true })
    .on("error", () => undefined) // There is no browser, as over SSH.
    .unref();
}
