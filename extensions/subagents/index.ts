import type { RunAgent } from "#core/agent";
import type { Modes } from "#core/controls";
import type { Core } from "#core/core";
import type { Guard } from "#core/pipeline";
import type { PromptStep } from "#core/prompts";
import type { StartStep } from "#core/session";
import { ANSWER_TOOL } from "./answer.ts";
import { installChild } from "./child.ts";
import { installCommands } from "./commands.ts";
import { askAgain } from "./crowd.ts";
import { type Equipment, type EquipmentNeeds, installEquipment } from "./equipment.ts";
import { installMainAgent } from "./main-agent.ts";
import { canDelegate } from "./plan.ts";
import { type KeepsTo, limitsOf, listsByName, restrict, withholds } from "./restrictions.ts";
import { createRunAgent } from "./start.ts";
import { agentTool, listAgentsTool, sendMessageTool, typeListing, typeName } from "./tools.ts";
import type { AgentTree, Member } from "./tree.ts";

export { limitsOf } from "./restrictions.ts";
export { createAgentTree } from "./tree.ts";

const LISTING_BYTES = 6000;
const DELEGATING_TOOLS = ["Agent", "SendMessage", "list_agents", "workflow"];

export interface SubagentsNeeds extends EquipmentNeeds {
  readonly modes: Modes;
  readonly keepsTo: KeepsTo;
  /** Whether a rule takes this tool from every session. */
  isDenied(tool: string): boolean;
  /** Gives the keys to the jobs panel. */
  showJobs(): void;
}

export interface Subagents extends Pick<Equipment, "servers"> {
  /** Gives the session what its definition asks for. */
  readonly equip: StartStep;
  readonly askAgain: PromptStep;
  /** Starts a child of this session. */
  readonly run: RunAgent;
  /** The name under which rules know a type, however it is spelled. */
  typeName(asked: string): string;
  /** Holds this session to its definition. */
  readonly guard: Guard;
  withholds(tool: string): boolean;
  startsLoaded(tool: string): boolean;
}

/** A session's place in the tree. Other features read it before `installSubagents` gives it its tools. */
export function createMember(core: Core, tree: AgentTree): Member {
  const child = core.profile.kind === "child" ? tree.running.get(core.profile.id) : undefined;
  return {
    core,
    child,
    definition: child?.definition,
    workingSpace: [],
    limits: new Set(child && limitsOf(child.parent, { handedDown: true })),
    fail(failure) {
      if (child) child.failure ??= failure;
    },
  };
}

/** Lets a session delegate, and holds it to its own definition. */
export function installSubagents(member: Member, tree: AgentTree, needs: SubagentsNeeds): Subagents {
  const { core, child } = member;
  const { pi, tools, notices, host } = core;
  const begin = child ? installChild(core, tree, child) : installMainAgent(member, tree, needs.modes);
  if (!child) {
    tree.main = member;
    installCommands(core, tree, needs.showJobs);
  }
  const { definition, servers, brings, start } = installEquipment(core, tree, member, needs);
  const mainLacks = child ? missingFromMain(tree) : () => false;

  function isWithheld(tool: string): boolean {
    if (tool === ANSWER_TOOL || (tool === "ask_user_question" && !child && host.options.onQuestion)) return false;
    if (DELEGATING_TOOLS.includes(tool) && !canDelegate(tree, member)) return true;
    const own = definition();
    if (own && withholds(own, tools.identify(tool))) return true;
    return mainLacks(tool) && (host.options.tools !== undefined || !brings(tool));
  }

  tools.add(agentTool(tree, member));
  tools.add(sendMessageTool(tree, member));
  tools.add(listAgentsTool(tree, member));
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    member.prompt = systemPromptOptions;
  });
  notices.standing("agent-types", () =>
    pi.getActiveTools().includes("Agent") && !isWithheld("Agent") && !needs.isDenied("Agent")
      ? typeListing(tree, member, core.window.listingBytes(LISTING_BYTES))
      : undefined,
  );

  return {
    async equip(ctx, event) {
      await begin?.(ctx, event);
      start();
    },
    run: createRunAgent(tree, member),
    askAgain: askAgain(tree),
    servers,
    typeName: (asked) => typeName(tree, asked),
    guard(call) {
      const own = definition();
      return own && restrict(own, call, host.paths.home, needs.keepsTo);
    },
    withholds: isWithheld,
    startsLoaded(tool) {
      const own = definition();
      return own !== undefined && listsByName(own, tool);
    },
  };
}

/** What `--tools` took from the main session, no child gets. What `--agent` took, it may: that is how one delegates. */
function missingFromMain({ main }: AgentTree): (tool: string) => boolean {
  const offered = new Set<string>();
  return (tool) => {
    // A server's tools can arrive at any time, so look again before saying no.
    if (main && !offered.has(tool)) {
      const [active, definition] = [main.core.pi.getActiveTools(), main.definition];
      for (const { name, exposure } of main.core.pi.getAllTools()) {
        const isOn =
          exposure === "deferred" ||
          active.includes(name) ||
          (definition && withholds(definition, main.core.tools.identify(name)));
        if (isOn) offered.add(name);
      }
    }
    return !offered.has(tool);
  };
}
