import type { ExtensionAPI, SessionManager } from "@earendil-works/pi-coding-agent";
import type { AgentFailure, AgentRequest, AgentUsage, FailChild, Isolate } from "#core/agent";
import type { Limit } from "#core/approval";
import type { Core } from "#core/core";
import type { Family } from "#core/family";
import type { PermissionMode } from "#core/host";
import type { JobRun } from "#core/job";
import type { Profile } from "#core/session";
import { type AgentFolder, type Catalog, createCatalog } from "./catalog.ts";
import type { Crowd } from "./crowd.ts";
import type { Definition } from "./definition.ts";
import type { PromptParts } from "./pi-session.ts";
import { createPool, type Pool, type Slot } from "./pool.ts";
import { type AgentRecord, readRecords } from "./records.ts";
import { DEFAULT_LIMITS, maxConcurrent } from "./settings.ts";

export interface TreeNeeds {
  /** Installs every feature in a child, as in the main session. */
  installSession(pi: ExtensionAPI, profile: Profile): void;
  stricterMode(a: PermissionMode, b: PermissionMode): PermissionMode;
  /** Definitions from plugins. Asked whenever the catalog is read. */
  folders(): readonly AgentFolder[];
  /** The text of the skills that a definition lists, which the agent gets with its task. */
  preloadSkills(names: readonly string[]): string;
  readonly isolate: Isolate;
}

/** A session of the tree, as the parent of others. */
export interface Member {
  readonly core: Core;
  /** Undefined for the main session. */
  readonly child?: Child;
  /** The main session has one only under `--agent`, once it has started. */
  definition: Definition | undefined;
  /** The folders that it may write without asking, once it has started. */
  workingSpace: readonly string[];
  /** The deny rules that its parent handed down, and those of the skills that it is using. */
  readonly limits: Set<Limit>;
  readonly fail: FailChild;
  /** What its system prompt was last made of. */
  prompt?: PromptParts;
}

/** One run of an agent, from the queue to its report. */
export interface Child {
  readonly job: JobRun;
  readonly parent: Member;
  readonly request: AgentRequest;
  readonly definition: Definition;
  readonly prompt: PromptParts;
  /** 1 for a child of the main session. */
  readonly depth: number;
  /** The strictest that it and its ancestors ask for. */
  readonly mode: PermissionMode | undefined;
  readonly slot: Slot;
  /** Messages that it has not seen yet. Undefined once it can take no more. */
  inbox: string[] | undefined;
  /** With its descendants'. */
  usage: AgentUsage;
  toolCalls: number;
  /** How many agents it and they have started. */
  descendants: number;
  /** What it has said in this run. */
  readonly texts: string[];
  answer?: { readonly value: unknown };
  /** Why onecode ended it. */
  failure?: { readonly cause: AgentFailure; readonly message: string };
}

/** What all agents of one family share. */
export interface AgentTree {
  readonly family: Family;
  readonly needs: TreeNeeds;
  readonly catalog: Catalog;
  readonly pool: Pool;
  /** By id, queued ones included. */
  readonly running: Map<string, Child>;
  /** The conversations that could be resumed, when nothing is saved. */
  readonly unsaved: Map<string, SessionManager>;
  readonly totals: { runs: number; cost: number };
  readonly crowd: Crowd;
  /** Set as the main session is installed. */
  main?: Member;
  /** The agents that the Agent tool started, in this session or before it was resumed. */
  records(): AgentRecord[];
}

export function createAgentTree(family: Family, needs: TreeNeeds): AgentTree {
  return {
    family,
    needs,
    catalog: createCatalog(family.host, family.project, needs.folders),
    pool: createPool(() => family.settings.get(maxConcurrent) ?? DEFAULT_LIMITS.concurrent),
    running: new Map(),
    unsaved: new Map(),
    totals: { runs: 0, cost: 0 },
    crowd: { started: 0 },
    records: () => readRecords(family.mainContext()?.sessionManager.getEntries() ?? []),
  };
}
