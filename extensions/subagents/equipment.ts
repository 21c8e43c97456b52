import type { AttachHooks } from "#core/config/attached-hooks";
import { entriesFor, type ToolEntry } from "#core/config/tool-list";
import type { Core } from "#core/core";
import type { AgentServers } from "#core/mcp-supply";
import type { Definition } from "./definition.ts";
import { type Memory, memoryOf, type Recall } from "./memory.ts";
import { serversOf } from "./servers.ts";
import type { AgentTree, Member } from "./tree.ts";

export interface EquipmentNeeds {
  readonly attachHooks: AttachHooks;
  readonly recall: Recall;
}

/** What a definition adds to its session, once that has started: hooks, MCP servers and a memory. */
export interface Equipment {
  start(): void;
  /** With the tools for those added to its list, if it has one. */
  definition(): Definition | undefined;
  servers(): AgentServers | undefined;
  /** Whether the tool is from a server that only this session has. */
  brings(tool: string): boolean;
}

const serverTools = (names: readonly string[]): ToolEntry[] => names.map((name) => ({ name: `mcp__${name}` }));

export function installEquipment(core: Core, tree: AgentTree, member: Member, needs: EquipmentNeeds): Equipment {
  let equipped: Definition | undefined;
  let servers: AgentServers | undefined;
  let memory: Memory | undefined;

  function start(): void {
    const own = member.definition;
    if (!own) return;
    if (own.hooks) needs.attachHooks(own.hooks);
    servers = serversOf(tree, own);
    memory = memoryOf(tree, own, needs.recall);
    if (memory?.isOwn) member.workingSpace = [memory.folder];
    const specifier = memory && `/${memory.folder}/**`;
    const memoryTools = specifier ? ["read", "write", "edit"].map((name) => ({ name, specifier })) : [];
    equipped = own.tools && { ...own, tools: [...own.tools, ...serverTools(servers?.names ?? []), ...memoryTools] };
  }
  core.notices.standing("agent-memory", () => memory?.notice());

  return {
    start,
    definition: () => equipped ?? member.definition,
    servers: () => servers,
    brings: (tool) => entriesFor(serverTools(Object.keys(servers?.entries ?? {})), { name: tool }, "grant").length > 0,
  };
}
