import { execFileSync } from "node:child_process";
import { REPOSITORY } from "./workspace.ts";

/** vitest's global setup: builds the bundle before any test starts it. */
export function setup(): void {
  execFileSync(process.execPath, ["scripts/compile.cjs"], { cwd: REPOSITORY, stdio: ["ignore", "ignore", "inherit"] });
}
