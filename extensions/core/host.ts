import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { type Frontend, UNATTENDED } from "./frontend.ts";
import type { JsonObject } from "./json.ts";
import { expandHome } from "./paths.ts";
import { createProcesses, type Env, type Processes } from "./process.ts";
import type { Goal } from "./proof.ts";

/** What the launcher knows about this copy of onecode. */
export interface Installation {
  readonly version: string;
  readonly piVersion: string;
  /** The package's own folder. */
  readonly root: string;
  /** The folder that holds the built bundle, its workers and its assets. */
  readonly bundle: string;
  /** The standalone executable, if that is what runs. `root` is then what it has unpacked into the cache. */
  readonly executable?: string;
}

export const PERMISSION_MODES = ["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export const SETTING_SOURCES = ["user", "project", "local"] as const;
export type SettingSource = (typeof SETTING_SOURCES)[number];

/** The command line, as far as features need it. Each field comes from a row in `bin/cli/flags.ts`. */
export interface CliOptions {
  /** `--dangerously-skip-permissions`. */
  readonly skipPermissions?: boolean;
  /** `--allow-dangerously-skip-permissions`: puts bypassPermissions into the cycle of modes. */
  readonly offerBypass?: boolean;
  /** `manual` arrives as `default`. */
  readonly permissionMode?: PermissionMode;
  /** The values as given: one value can hold several rules. */
  readonly allowedTools?: readonly string[];
  readonly disallowedTools?: readonly string[];
  /** Rules that the first session starts with, as if the user had approved them for it. */
  readonly sessionGrants?: readonly string[];
  /** `--add-dir`, as given: relative to `cwd`, and with `~` unexpanded. */
  readonly addDirs?: readonly string[];
  /** `--settings`, as given: a file's path, or JSON text. */
  readonly settings?: string;
  /** Undefined means every source, and an empty list none. */
  readonly settingSources?: readonly SettingSource[];
  /** `--bare`: no hooks, plugins, skills or agents but those of the command line and of an administrator. */
  readonly bare?: boolean;
  /** True for pi's `--approve`, false for `--no-approve`. */
  readonly trustProject?: boolean;
  /** `--no-context-files`: no instruction files and no memory. */
  readonly noContextFiles?: boolean;
  readonly maxBudgetUsd?: number;
  /** `--until` or `--goal`. */
  readonly goal?: Goal;
  readonly maxRounds?: number;
  /** `--fallback-model`, split at its commas. */
  readonly fallbackModels?: readonly string[];
  readonly onQuestion?: "park";
  /** `onecode answer --answers`. They have been checked against the questions that wait. */
  readonly answers?: JsonObject;
  /** `--worktree`: its name, or true for a random one. */
  readonly worktree?: string | true;
  /** `--model`, as given. A model of a gateway has its provider in front. */
  readonly model?: string;
  /** `--model opusplan`, for which `model` is sonnet. */
  readonly plansWithOpus?: boolean;
  /** `--api-key`. */
  readonly apiKey?: string;
  /** `--effort`, `--thinking` or `--max-thinking-tokens`, as a level. */
  readonly effort?: ThinkingLevel;
  /** `--agent`: the type of agent that the main session is. */
  readonly agent?: string;
  /** `--agents`: valid definitions, by name. */
  readonly agents?: JsonObject;
  /** `--tools`, as given. */
  readonly tools?: readonly string[];
  /** What each `--mcp-config` holds, and its path, or the flag's name for JSON text. */
  readonly mcpConfigs?: readonly { readonly file: string; readonly values: JsonObject }[];
  readonly strictMcpConfig?: boolean;
  readonly noMcp?: boolean;
  /** `--plugin-dir`, as given. */
  readonly pluginDirs?: readonly string[];
  /** Only the skills of `--skill` are loaded. */
  readonly noSkills?: boolean;
  /** pi's `--agent-dir`. */
  readonly agentDir?: string;
}

export interface HostPaths {
  readonly home: string;
  /** Everything onecode stores: `~/.onecode`, or `ONECODE_STATE_DIR`. */
  readonly state: string;
  /** pi's agent directory, inside `state` unless `--agent-dir` moves it. */
  readonly agent: string;
  /** What waits for the user, and the background sessions. No tool or sandboxed command may reach it. */
  readonly inbox: string;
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
  /** Set when the state folder is read-only, to the reason. `paths` then leads to a copy that ends with the process. */
  readonly unsaved?: string;
  /** The first prompt on the command line, as it was typed. */
  readonly firstPrompt?: string;
  readonly frontend: Frontend;
}

export function createHost(facts: Omit<Host, "paths" | "processes" | "frontend">): Host {
  const { env, cwd, options } = facts;
  const home = env.HOME || homedir();
  const absolute = (path: string | undefined): string | undefined =>
    path ? resolve(cwd, expandHome(path, home)) : undefined;
  const state = absolute(env.ONECODE_STATE_DIR) ?? join(home, ".onecode");
  const claude = absolute(env.CLAUDE_CONFIG_DIR);
  return {
    ...facts,
    frontend: UNATTENDED,
    processes: createProcesses(),
    paths: {
      home,
      state,
      agent: absolute(options.agentDir) ?? join(state, "agent"),
      inbox: join(state, "inbox"),
      claude: claude ?? join(home, ".claude"),
      claudeJson: join(claude ?? home, ".claude.json"),
      managed: process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code",
    },
  };
}

/** Whose folders are searched for skills, commands and agents. */
export function searchedSources({ bare, settingSources = SETTING_SOURCES }: CliOptions): readonly SettingSource[] {
  return bare ? [] : settingSources;
}

/** Whether `ONECODE_DEBUG`, a list with commas or blanks, names a topic. */
export function isDebugged(env: NodeJS.ProcessEnv, topic: string): boolean {
  return env.ONECODE_DEBUG?.split(/[\s,]+/).includes(topic) ?? false;
}
