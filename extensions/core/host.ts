import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { expandHome } from "./paths.ts";
import { createProcesses, type Env, type Processes } from "./process.ts";

/** What the launcher knows about this copy of onecode. */
export interface Installation {
  readonly version: string;
  readonly piVersion: string;
  /** The package's own folder. */
  readonly root: string;
  /** The folder that holds the built bundle, its workers and its assets. */
  readonly bundle: string;
}

/** The command line, as far as features need it. */
export interface CliOptions {
  readonly mode: ExtensionContext["mode"];
  readonly skipPermissions?: boolean;
}

export interface HostPaths {
  readonly home: string;
  /** Everything onecode stores: `~/.onecode`, or `ONECODE_STATE_DIR`. */
  readonly state: string;
  /** pi's agent directory, inside `state`. */
  readonly agent: string;
  /** Claude Code's folder: `~/.claude`, or `CLAUDE_CONFIG_DIR`. */
  readonly claude: string;
  /** Claude Code's `.claude.json`. */
  readonly claudeJson: string;
  /** The folder of an administrator's Claude Code settings. */
  readonly managed: string;
}

/** The process scope: fixed for as long as onecode runs. */
export interface Host {
  readonly installation: Installation;
  readonly options: CliOptions;
  /** The environment that onecode was started with. */
  readonly env: Env;
  /** The directory that onecode was started in. */
  readonly cwd: string;
  readonly paths: HostPaths;
  readonly processes: Processes;
}

export function createHost(facts: Omit<Host, "paths" | "processes">): Host {
  const { env, cwd } = facts;
  const home = env.HOME || homedir();
  const fromEnv = (name: string): string | undefined => {
    const value = env[name];
    return value ? resolve(cwd, expandHome(value, home)) : undefined;
  };
  const state = fromEnv("ONECODE_STATE_DIR") ?? join(home, ".onecode");
  const claude = fromEnv("CLAUDE_CONFIG_DIR");
  return {
    ...facts,
    processes: createProcesses(),
    paths: {
      home,
      state,
      agent: join(state, "agent"),
      claude: claude ?? join(home, ".claude"),
      claudeJson: join(claude ?? home, ".claude.json"),
      managed: process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code",
    },
  };
}

/** True in `-p` and `--mode json`: the process ends with the turn, and no dialog can be shown. */
export function isOneShot(host: Host): boolean {
  return host.options.mode === "print" || host.options.mode === "json";
}
