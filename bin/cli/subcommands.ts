import type { Command } from "commander";
import type { Host } from "#core/host";
import type { Flag } from "./arguments.ts";
import { ACP_FLAGS, ANSWER_FLAGS, PERMISSION_FLAGS, SETTINGS_FLAGS } from "./flags.ts";
import { MCP_FLAGS } from "./mcp-flags.ts";

export interface CommandContext {
  /** The words after the subcommand's name. */
  readonly args: readonly string[];
  readonly subcommands: readonly Subcommand[];
  /** Call it in an action: it holds the flags that were parsed by then. */
  host(): Host;
  /** Runs another command line of onecode's, in this process. */
  run(words: string[]): Promise<void>;
  /** Hands a command line to pi. */
  runPi(args: readonly string[]): Promise<void>;
}

/** Declares a subcommand's arguments and actions. An action sets `process.exitCode`, or throws to fail. */
export type Define = (command: Command, context: CommandContext) => void;

export interface Subcommand {
  readonly usage: string;
  readonly help: string;
  /** Another name that Claude Code has for it. */
  readonly alias?: string;
  /** Rows of `flags.ts` that it takes too. They arrive in `host().options`. */
  readonly flags?: readonly Flag[];
  /** What a shell offers after it, where pi does the parsing. */
  readonly words?: readonly string[];
  /** The one word after it that `load` defines. The others are pi's. */
  readonly only?: string;
  /** Without it the subcommand is pi's, and its words are passed on unparsed. A function, so that only one file runs. */
  readonly load?: () => Promise<{ define: Define }>;
}

export const AUTH_ACTIONS = ["login", "logout", "check", "print-api-key", "print-bearer-token"];

export const SUBCOMMANDS: readonly Subcommand[] = [
  { usage: "demo", help: "Take a two-minute tour, with no key or network", load: () => import("./commands/demo.ts") },
  {
    usage: "doctor",
    help: "Check the installation, providers and settings",
    flags: SETTINGS_FLAGS,
    load: () => import("./commands/doctor.ts"),
  },
  {
    usage: "inbox [command]",
    help: "See and answer what waits for you, in every session",
    load: () => import("./commands/inbox.ts"),
  },
  {
    usage: "sessions [command]",
    help: "List background sessions, read their logs, or stop them",
    load: () => import("./commands/sessions.ts"),
  },
  {
    usage: "attach <id>",
    help: "Go on with a background session in this terminal",
    flags: ANSWER_FLAGS,
    load: () => import("./commands/attach.ts"),
  },
  {
    usage: "answer [session-id]",
    help: "List the questions that wait, or answer them and go on",
    flags: ANSWER_FLAGS,
    load: () => import("./commands/answer.ts"),
  },
  {
    usage: "acp",
    help: "Serve an editor over the Agent Client Protocol",
    flags: ACP_FLAGS,
    load: () => import("./commands/acp.ts"),
  },
  {
    usage: "permissions <command>",
    help: "Explain how the permission rules judge a call",
    flags: [...PERMISSION_FLAGS, ...SETTINGS_FLAGS],
    load: () => import("./commands/permissions.ts"),
  },
  {
    usage: "plugin <command>",
    alias: "plugins",
    help: "Manage Claude Code plugins and marketplaces",
    flags: SETTINGS_FLAGS,
    load: () => import("./commands/plugin.ts"),
  },
  {
    usage: "import <agent>",
    help: "Copy the MCP servers and skills of codex or opencode",
    load: () => import("./commands/import.ts"),
  },
  {
    usage: "rewind",
    help: "Restore the files to how they were before a prompt",
    load: () => import("./commands/rewind.ts"),
  },
  {
    usage: "update",
    help: "Say how to upgrade onecode, or update pi packages",
    load: () => import("./commands/update.ts"),
  },
  {
    usage: "completion <shell>",
    help: "Print completions for bash, zsh or fish",
    load: () => import("./commands/completion.ts"),
  },
  {
    usage: "auth <command>",
    help: "Log in to a provider or out of it, or print the status",
    words: AUTH_ACTIONS,
    only: "status",
    load: () => import("./commands/auth.ts"),
  },
  {
    usage: "mcp <command>",
    help: "Manage MCP servers",
    flags: [...MCP_FLAGS, ...SETTINGS_FLAGS],
    load: () => import("./commands/mcp.ts"),
  },
  { usage: "install <source>", help: "Install a pi package" },
  { usage: "remove <source>", help: "Remove a pi package" },
  { usage: "uninstall <source>", help: "The same as remove" },
  { usage: "list", help: "List the installed pi packages" },
  { usage: "config", help: "Turn the resources of pi packages on or off" },
];
