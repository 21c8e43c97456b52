import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { PermissionMode } from "./host.ts";
import type { JsonObject } from "./json.ts";
import type { Plugins } from "./plugin.ts";
import type { Goal, TurnReport } from "./proof.ts";

export interface McpServerStatus {
  readonly name: string;
  readonly status: "pending" | "connected" | "failed" | "needs-auth" | "disabled";
  readonly scope: string;
  readonly error?: string;
  readonly tools?: readonly { readonly name: string; readonly description?: string }[];
}

/** Each of these throws if no server has the name. */
export interface McpControls {
  /** Resolves once the server is no longer connecting. */
  settled(name: string): Promise<McpServerStatus>;
  reconnect(name: string): Promise<McpServerStatus>;
  readResource(name: string, uri: string): Promise<{ readonly contents: readonly unknown[] }>;
}

/** A skill or a command that the user can type. */
export interface SkillCommand {
  readonly name: string;
  readonly kind: "skill" | "command";
  readonly description: string;
  readonly argumentHint: string;
}

/** What fills the model's window, in tokens. */
export interface ContextUsage {
  readonly window: number;
  /** The provider's count, or an estimate until it has given one. */
  readonly used: number;
  /** What must stay free, or the conversation is compacted. */
  readonly reserved: number;
  /** Estimates that add up to `used`. */
  readonly parts: readonly { readonly label: string; readonly tokens: number }[];
}

export interface RewoundFiles {
  /** With the numbers of lines. */
  readonly changed: readonly { readonly path: string; readonly added: number; readonly removed: number }[];
  /** Files that are not put back. */
  readonly left: readonly { readonly path: string; readonly reason: string }[];
  /** What else is not undone. */
  readonly caveats: readonly string[];
}

/** Moves the conversation between processes, so that no call is cut off or repeated. */
export interface Handoff {
  /** Ends the turn as soon as no call or reply is under way, calling `onStop` just before. False if `signal` came first. */
  stop(signal: AbortSignal, onStop?: () => void): Promise<boolean>;
  /** While an approval or a plan waits and no call is under way: the entry at which the conversation stands. */
  waitsAt(): string | undefined;
  /** Goes on with a turn that another process has stopped. False if there is none. */
  goOn(): Promise<boolean>;
}

export interface OutputStyles {
  /** The name of the one in use, as of the last prompt or `reload`. */
  current(): string;
  /** Reads the files again, and gives every name. */
  reload(): string[];
}

/** The family's permission mode, for the features that follow or change it. */
export interface Modes {
  mode(): PermissionMode;
  /** Throws, saying why, if that mode cannot be used. */
  setMode(mode: PermissionMode): void;
  onModeChange(listener: (mode: PermissionMode) => void): void;
  /** The mode that plan mode was entered from. */
  modeBeforePlan(): PermissionMode;
  /** Auto mode needs a model, and can be disabled. */
  offersAuto(ctx: ExtensionContext): boolean;
  offersBypass(): boolean;
}

/** What features let a front end see and change. Background work is on `core.family.jobs`. */
export interface Controls extends Modes {
  /** The rules that the user has approved for this session, without those of skills. */
  sessionGrants(): string[];
  /** The working directories that were added during the session. */
  addedDirectories(): string[];
  /** The model that the run started with, whose name is `default`. */
  initialModel(): Model<Api> | undefined;
  /** Takes an id, `provider/id`, an alias or `default`. Throws if no provider that is set up has it. */
  setModel(ctx: ExtensionContext, name?: string): Promise<void>;
  /** For this run. Without a level it is the one that the run started with. */
  setEffort(ctx: ExtensionContext, effort?: ThinkingLevel | "ultracode"): void;
  /** Undefined without a model. */
  contextUsage(ctx: ExtensionContext): ContextUsage | undefined;
  /** Puts files back to how they were before the prompt in that entry. Throws, saying why, if it cannot. */
  rewindFiles(ctx: ExtensionContext, to: { entryId: string; isDryRun: boolean }): Promise<RewoundFiles>;
  /** Whether the model could read this absolute path without an approval. */
  mayRead(path: string): boolean;
  /** Lets the model edit a file of which it has been given this text. */
  markSeen(path: string, shown: string): void;
  /** Reads the settings, skills, agents and MCP servers again. Plugins and the sandbox take pi's `reload`. */
  refresh(): Promise<void>;
  mcpServers(): readonly McpServerStatus[];
  readonly mcp: McpControls;
  skills(): readonly SkillCommand[];
  /** The prompts of the servers that have connected so far. */
  mcpPrompts(): readonly Omit<SkillCommand, "kind">[];
  /** Built-in commands that pi does not know of, because they yield to a user's own of that name. */
  spareCommands(): readonly Omit<SkillCommand, "kind">[];
  /** The model's to-do list. */
  tasks(): readonly { readonly subject: string; readonly status: "pending" | "in_progress" | "completed" }[];
  readonly plugins: Plugins;
  readonly outputStyles: OutputStyles;
  readonly handoff: Handoff;
  readonly proof: {
    goal(): Goal | undefined;
    /** Of the turn that settled last. */
    report(): TurnReport;
  };
  readonly agents: {
    all(): { readonly definitions: readonly { readonly name: string; readonly description: string }[] };
    /** Takes definitions in the form of `--agents`. Throws if one is invalid. */
    define(agents: JsonObject): void;
  };
}
