import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getShellConfig } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { Env } from "#core/process";
import type { Hook } from "./config.ts";

const LOAD_TIMEOUT_MS = 30_000;
/** Prints the environment before and after, so that only what the files did is kept. */
const SCRIPT = `/usr/bin/env -0; printf '\\0'; for file; do . "$file" >/dev/null; done; /usr/bin/env -0`;

/** The files behind `CLAUDE_ENV_FILE`. What they export reaches later commands and hooks. */
export interface EnvFiles {
  /** An empty file for one hook, in place of what it wrote last time. Undefined if there can be none. */
  create(hook: Hook): string | undefined;
  load(): Promise<void>;
}

export function createEnvFiles({ host, family }: Core): EnvFiles {
  const folder = (): string => join(family.folder(), "hook-env");
  let exported: Env = {};
  family.extendEnv(() => exported);

  async function evaluate(): Promise<Env> {
    const files = existsSync(folder()) ? readdirSync(folder()).map((name) => join(folder(), name)) : [];
    const written = files.filter((file) => statSync(file).size > 0);
    if (written.length === 0) return {};
    const { stdout, stderr } = await host.processes.run(getShellConfig().shell, ["-c", SCRIPT, "sh", ...written], {
      cwd: family.project().cwd,
      env: family.env(),
      timeoutMs: LOAD_TIMEOUT_MS,
    });
    const [before, after] = stdout.toString().split("\0\0").map(variablesOf);
    if (!before || !after?.size) throw new Error(stderr.toString().trim() || "it did not run to its end");
    const changed = [...before.keys(), ...after.keys()].filter((name) => before.get(name) !== after.get(name));
    return Object.fromEntries(changed.map((name) => [name, after.get(name)]));
  }

  return {
    create({ action, variables }) {
      const name = hash("sha256", JSON.stringify([action, variables])).slice(0, 12);
      const file = join(folder(), `${name}.sh`);
      try {
        mkdirSync(folder(), { recursive: true, mode: 0o700 });
        writeFileSync(file, "", { mode: 0o600 });
        return file;
      } catch (error) {
        family.warn(`SessionStart hooks get no CLAUDE_ENV_FILE: ${errorMessage(error)}`);
        return undefined;
      }
    },
    async load() {
      exported = {}; // Or `PATH="$PATH:x"` would grow each time.
      try {
        exported = await evaluate();
      } catch (error) {
        family.warn(`What a hook wrote to CLAUDE_ENV_FILE is not used: ${errorMessage(error)}`);
      }
    },
  };
}

function variablesOf(listing: string): Map<string, string> {
  const entries = listing.split("\0").filter(Boolean);
  return new Map(entries.map((entry) => [entry.slice(0, entry.indexOf("=")), entry.slice(entry.indexOf("=") + 1)]));
}
