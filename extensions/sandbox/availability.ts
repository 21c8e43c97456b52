import type { Host } from "#core/host";
import { findProgram, isExecutable } from "#core/paths";

const PROBE = "--ro-bind / / --dev /dev --unshare-user --unshare-pid --unshare-net --proc /proc /bin/sh -c :";
const PROBE_TIMEOUT_MS = 20_000;

/** Absolute, so that a program which a sandboxed command puts on the PATH is never started outside. */
export interface Programs {
  readonly bwrapPath?: string;
  readonly socatPath?: string;
}

export type Availability =
  | { readonly ok: true; readonly programs: Programs }
  /** `problem` completes "because …". */
  | { readonly ok: false; readonly problem: string; readonly fix: string };

/** Whether the sandbox would work on this machine. It tries bubblewrap, and loads no library. */
export async function sandboxAvailability(host: Host): Promise<Availability> {
  if (process.platform === "darwin") {
    if (isExecutable("/usr/bin/sandbox-exec")) return { ok: true, programs: {} };
    return { ok: false, problem: "/usr/bin/sandbox-exec is missing", fix: "Switch the sandbox off." };
  }
  if (process.platform !== "linux") return { ok: false, problem: "it needs Linux or macOS", fix: "Use WSL 2." };
  const [bwrapPath, socatPath] = ["bwrap", "socat"].map((name) => findProgram(name, host.env.PATH));
  if (!bwrapPath || !socatPath) {
    const missing = [...(bwrapPath ? [] : ["bubblewrap"]), ...(socatPath ? [] : ["socat"])];
    const problem = `${missing.join(" and ")} ${missing.length > 1 ? "are" : "is"} not installed`;
    return { ok: false, problem, fix: `On Debian or Ubuntu: sudo apt install ${missing.join(" ")}` };
  }
  const options = { cwd: "/", env: host.env, timeoutMs: PROBE_TIMEOUT_MS };
  const probe = await host.processes
    .run(bwrapPath, PROBE.split(" "), options)
    .catch((error) => ({ code: 1, stderr: error }));
  if (probe.code === 0) return { ok: true, programs: { bwrapPath, socatPath } };
  return {
    ok: false,
    problem: `bubblewrap fails here (${String(probe.stderr).trim().split("\n", 1)[0] || "it gave no reason"})`,
    fix: "It needs unprivileged user namespaces. Ubuntu 24.04 and later need an AppArmor profile for bwrap; most containers and WSL 1 lack them.",
  };
}
