import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Bounds } from "#core/approval";
import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import type { Confined, Launch } from "#core/process";
import { shellQuote } from "#core/shell/quote";
import { preamble } from "./environment.ts";
import { explain } from "./explain.ts";
import type { Helper, Wrapping } from "./helper.ts";
import { type Mounts, planMounts, tooManyPaths } from "./mounts.ts";
import { literally, type Rules } from "./protocol.ts";
import { watchCommonDir } from "./repository.ts";
import type { SandboxRuntime } from "./runtime.ts";
import { MAX_ENTRIES } from "./scan.ts";
import type { SandboxConfig } from "./settings.ts";

export interface Confinement extends Pick<Wrapping, "label" | "connect"> {
  readonly launch: Launch;
  readonly bounds: Bounds;
  readonly helper: Helper;
}

/** Turns a launch into the same launch inside the sandbox. */
export async function confineLaunch(family: Family, runtime: SandboxRuntime, request: Confinement): Promise<Confined> {
  const { launch, bounds, helper, label, connect } = request;
  const config = runtime.config();
  await mkdir(family.scratchFolder(), { recursive: true, mode: 0o700 });
  const mounts = await planMounts(family, bounds, config, { ...helper, cwd: launch.cwd });
  if (!mounts.complete) {
    family.warnOnce(
      `The sandbox looks at ${MAX_ENTRIES} files for those that deny rules cover, and there are more. Name the deepest by their full path.`,
    );
  }
  // The lines name every hidden file, and the sandbox's whole command line must fit in one argument.
  const lines = preamble({ cwd: launch.cwd, temp: helper.temp, mounts, allowedDomains: config.allowedDomains });
  const start = join(helper.temp, `.start-${randomUUID()}`);
  await writeFile(start, lines.join("\n"), { flag: "wx" });
  const command = `. ${shellQuote(start)}\nexec ${[launch.file, ...launch.args].map(shellQuote).join(" ")}`;
  const redirections = mounts.gitFolders.map(watchCommonDir);
  const order = { command, rules: rulesFor(mounts, config), reserved: mounts.reserved };
  const { script, blocked, release } = await helper.wrap({ label, order, connect }).catch((error) => {
    throw /bwrap accepts/.test(errorMessage(error)) ? tooManyPaths(bounds, mounts) : error;
  });
  return {
    // sh, unlike bash, reads no start-up file that the environment names.
    launch: { ...launch, file: "/bin/sh", args: ["-c", `exec ${script}`] },
    explain: (code, output) => explain({ code, output, blocked }, mounts, config),
    release() {
      release();
      rm(start, { force: true }).catch(() => undefined); // It goes with its folder at the latest.
      if (redirections.filter((undo) => undo()).length > 0) {
        family.warn(
          "A sandboxed command wrote .git/commondir, which would make git use another configuration. It was removed.",
        );
      }
      for (const path of mounts.unreserved.filter(existsSync)) {
        family.warnOnce(
          `${path} appeared while a sandboxed command ran. Look at it: other programs may run what it holds.`,
        );
      }
    },
  };
}

function rulesFor({ writable, readOnly, hidden }: Mounts, config: SandboxConfig): Rules {
  return {
    filesystem: { allowWrite: literally(writable), denyWrite: literally(readOnly), denyRead: literally(hidden) },
    network: {
      allowedDomains: [...config.allowedDomains],
      deniedDomains: [...config.deniedDomains],
      allowLocalBinding: config.allowLocalBinding,
    },
    enableWeakerNetworkIsolation: config.weakerNetworkIsolation,
  };
}
