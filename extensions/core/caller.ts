import type { Core } from "./core.ts";
import type { PermissionMode } from "./host.ts";
import type { JsonObject } from "./json.ts";
import type { ToolCall } from "./pipeline.ts";
import type { Plugins } from "./plugin.ts";

/** A question of `ask_user_question`, as far as a caller reads it. */
export interface Question {
  readonly question: string;
  readonly header: string;
  readonly multiSelect?: boolean;
  readonly allowSkip?: boolean;
  readonly options: readonly { readonly label: string; readonly description?: string }[];
}

/** Why a turn did not finish. Each cause has its own `subtype` and `terminal_reason` in the result. */
export interface Failure {
  readonly cause: "provider" | "interrupted" | "max-turns" | "budget" | "structured-output" | "question" | "other";
  readonly message: string;
  /** With the cause `question`: those that wait. */
  readonly questions?: readonly Question[];
}

/** An approval or a questionnaire. Names and inputs are ours; the caller translates them. */
export interface CallerRequest {
  readonly call: Pick<ToolCall, "id" | "name" | "input">;
  /** Why the call needs approval. */
  readonly reason?: string;
  /** Allow rules that would spare the question next time. */
  readonly rules?: readonly string[];
  readonly signal?: AbortSignal;
}

export type CallerReply =
  | {
      readonly behavior: "allow";
      /** Present only when the caller changed the input, or added answers to it. */
      readonly input?: JsonObject;
      /** Claude Code's permission updates, unchecked. */
      readonly updates: readonly unknown[];
    }
  | { readonly behavior: "deny"; readonly message: string; readonly interrupt?: boolean };

export interface McpServerStatus {
  readonly name: string;
  readonly status: "pending" | "connected" | "failed" | "needs-auth" | "disabled";
  readonly scope: string;
  readonly error?: string;
}

/** A skill or a command that the user can type. */
export interface SkillCommand {
  readonly name: string;
  readonly kind: "skill" | "command";
  readonly description: string;
  readonly argumentHint: string;
}

/** What features let the caller see and change. */
export interface CallerControls {
  mode(): PermissionMode;
  mcpServers(): readonly McpServerStatus[];
  /** Throws, saying why, if that mode cannot be used. */
  setMode(mode: PermissionMode): void;
  skills(): readonly SkillCommand[];
  /** The prompts of the servers that have connected so far. */
  mcpPrompts(): readonly Omit<SkillCommand, "kind">[];
  readonly plugins: Plugins;
  readonly agents: {
    all(): { readonly definitions: readonly { readonly name: string; readonly description: string }[] };
    /** Takes definitions in the form of `--agents`. Throws if one is invalid. */
    define(agents: JsonObject): void;
  };
}

/** The program that runs `onecode -p`, as features see it. */
export interface Caller {
  /** Follows the main session, to report on it. Called once every feature is installed. */
  attach(core: Core, controls: CallerControls): void;
  /** Follows a subagent, whose messages belong to that call of its parent. */
  attachChild(core: Core, toolCallId: string): void;
  /** Records a call that the gate or a hook refused. */
  denied(call: ToolCall, reason: string): void;
  /** Ends the turn as a failure. The first failure of a turn is the one reported. */
  fail(failure: Failure): void;
  /** Aborts when the turn fails or is interrupted: for work that comes before its first request. */
  turnSignal(): AbortSignal;
  /** Present when the program answers approvals and questions. Whatever is not its clear approval is a denial. */
  readonly ask?: (request: CallerRequest) => Promise<CallerReply>;
}
