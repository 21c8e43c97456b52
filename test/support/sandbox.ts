import { spawnSync } from "node:child_process";

/** Whether this machine can run the sandbox. */
export const SANDBOX_WORKS =
  spawnSync("bwrap", "--ro-bind / / --unshare-all --proc /proc true".split(" ")).status === 0 &&
  spawnSync("socat", ["-V"]).status === 0;
