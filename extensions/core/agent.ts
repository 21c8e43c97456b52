import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AttachedHooks } from "./config/attached-hooks.ts";
import type { JsonObject } from "./json.ts";

/** A child agent to run. What is left out comes from its definition, and then from the session that asks. */
export interface AgentRequest {
  readonly prompt: string;
  /** A few words for the jobs panel. */
  readonly description: string;
  /** Default: `general-purpose`. */
  readonly agentType?: string;
  /** An alias, an id, `provider/id` or `inherit`. */
  readonly model?: string;
  readonly effort?: ThinkingLevel;
  readonly cwd?: string;
  readonly isolation?: "worktree";
  /** The job under which it is listed, and with which it stops. Default: the asking session's own. */
  readonly parent?: string;
  readonly signal?: AbortSignal;
  /** The call that it works for. With one, `stream-json` shows its messages under that `parent_tool_use_id`. */
  readonly toolCallId?: string;
  /** A JSON Schema. The agent completes only by returning a value that fits it. */
  readonly schema?: JsonObject;
  /** Those of the skill that it carries out. */
  readonly skillHooks?: AttachedHooks;
  /** Called with its job's id, before it is queued. */
  onStart?(id: string): void;
  /** Called for each of its requests and those of its descendants. They are already in the session's cost. */
  onUsage?(usage: AgentUsage): void;
}

export interface AgentUsage {
  /** Input, output and cache tokens together. */
  readonly tokens: number;
  readonly outputTokens: number;
  /** In US dollars. */
  readonly cost: number;
}

/** `refused`: it never started, because of a bad request or a limit of the tree. */
export type AgentFailure = "refused" | "provider" | "max-turns" | "idle" | "budget" | "schema" | "other";

/** Sets the reason that a child reports to its parent. It does nothing in the main session. */
export type FailChild = (failure: { cause: AgentFailure; message: string }) => void;

export type AgentEnding =
  | { readonly status: "completed" /** Present when there was a `schema`. */; readonly value?: unknown }
  | { readonly status: "failed"; readonly cause: AgentFailure; readonly message: string }
  | { readonly status: "stopped" };

export type AgentOutcome = AgentEnding & {
  /** Its job's id. Undefined when it was refused. */
  readonly id?: string;
  /** Its report, or what it had said when it failed or was stopped. */
  readonly text: string;
  /** Of this run, with its descendants'. */
  readonly usage: AgentUsage;
  readonly toolCalls: number;
  /** What `Isolated.release` said. */
  readonly kept?: string;
};

/** Runs one child to its end, under the pool and limits of the whole tree. Never rejects, and sends no notice. */
export type RunAgent = (ctx: ExtensionContext, request: AgentRequest) => Promise<AgentOutcome>;

/** The `details` of a result of `Agent` or `SendMessage`. The totals come with a report. */
export interface AgentDetails {
  readonly version: 1;
  readonly status: "running" | "completed";
  readonly agentId: string;
  readonly agentType: string;
  readonly tokens?: number;
  readonly cost?: number;
  readonly toolCalls?: number;
  readonly durationMs?: number;
}

/** A place of its own for one agent. */
export interface Isolated {
  readonly cwd: string;
  /** Removes it if it is unchanged. Otherwise returns a sentence that says where the work is. */
  release(): Promise<string | undefined>;
}

export interface IsolationRequest {
  /** The agent's id. A resumed agent asks again with the same one, and should get back the place that was kept. */
  readonly id: string;
  /** Where its parent works. */
  readonly cwd: string;
  readonly signal: AbortSignal;
}

/** Throws, saying why, when there can be no such place. */
export type Isolate = (request: IsolationRequest) => Promise<Isolated>;
