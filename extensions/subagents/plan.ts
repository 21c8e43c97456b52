/** Turns a request into everything that a run needs, or refuses it before anything has started. */
import { statSync } from "node:fs";
import type { BuildSystemPromptOptions, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { AgentRequest } from "#core/agent";
import { checkSchema } from "./answer.ts";
import { FORK, GENERAL_PURPOSE } from "./built-in.ts";
import type { Definition } from "./definition.ts";
import { configuredModel, findModel, firstUsable, type ModelChoice, unknownModel } from "./models.ts";
import type { PromptParts } from "./pi-session.ts";
import childPrompt from "./prompts/child.md";
import { mayDelegateTo } from "./restrictions.ts";
import { DEFAULT_LIMITS, maxCostUsd, maxDepth, maxTotal } from "./settings.ts";
import type { AgentTree, Child, Member } from "./tree.ts";

export interface Plan extends ModelChoice, Pick<Child, "definition" | "prompt" | "depth" | "mode"> {
  readonly cwd: string;
  readonly isolation?: "worktree";
  /** For a fork: the parent's conversation at the time of the call. */
  readonly inherited?: SessionEntry[];
}

export function canDelegate({ family }: AgentTree, { child }: Member): boolean {
  return (child?.depth ?? 0) < (family.settings.get(maxDepth) ?? DEFAULT_LIMITS.depth);
}

/** Why no agent may send another request, if that is so. */
export function whyOverspent({ family, totals }: AgentTree): string | undefined {
  const limit = family.settings.get(maxCostUsd);
  if (!limit || totals.cost < limit) return undefined;
  return `This session's agents have spent $${Number(totals.cost.toPrecision(3))}, and ${maxCostUsd.key} is ${limit}.`;
}

/** Throws an error for the model to read. */
export function planRun(tree: AgentTree, parent: Member, ctx: ExtensionContext, request: AgentRequest): Plan {
  checkLimits(tree, parent);
  if (!request.prompt.trim()) throw new Error("The prompt is empty. Say what the agent should do.");
  if (request.schema) checkSchema(request.schema);
  const type = tree.catalog.get(request.agentType || GENERAL_PURPOSE);
  if (!mayDelegateTo(parent.definition, type.name)) throw new Error(`You may not start a "${type.name}" agent.`);
  for (const problem of type.problems ?? []) tree.family.warnOnce(`${type.source}: ${problem}`);

  const isFork = type === FORK;
  const { tools, disallowedTools, readOnly } = parent.definition ?? {};
  const definition = { ...type, ...(isFork && { tools, disallowedTools }), readOnly: readOnly || type.readOnly };
  const isolation = request.isolation ?? type.isolation;
  const cwd = parent.core.session.resolve(request.cwd ?? ".");
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${cwd} is not a directory.`);
  const { model, effort } = chooseModel(tree, ctx, request.model, type);
  const [inheritedMode, ownMode] = [parent.child?.mode, type.permissionMode];

  return {
    definition,
    model,
    effort: request.effort ?? effort ?? type.effort ?? parent.core.pi.getThinkingLevel(),
    cwd,
    isolation,
    depth: (parent.child?.depth ?? 0) + 1,
    mode: inheritedMode && ownMode ? tree.needs.stricterMode(inheritedMode, ownMode) : (inheritedMode ?? ownMode),
    prompt: isFork ? promptOf(parent, ctx) : ownPrompt(type, promptOf(parent, ctx)),
    inherited: isFork ? ctx.sessionManager.getBranch() : undefined,
  };
}

function checkLimits(tree: AgentTree, parent: Member): void {
  const total = tree.family.settings.get(maxTotal) ?? DEFAULT_LIMITS.total;
  const obstacle = !canDelegate(tree, parent)
    ? `Agents may not nest any deeper (${maxDepth.key}).`
    : tree.totals.runs >= total
      ? `This session has run ${total} agents, which is the limit (${maxTotal.key}).`
      : whyOverspent(tree);
  if (obstacle) throw new Error(`${obstacle} No agent was started.`);
}

function chooseModel(tree: AgentTree, ctx: ExtensionContext, asked: string | undefined, type: Definition): ModelChoice {
  if (!asked) {
    return firstUsable(
      [{ name: type.model, source: type.source }, configuredModel(tree.family)],
      ctx,
      tree.family.warnOnce,
    );
  }
  const found = findModel(asked, ctx);
  if (!found) throw new Error(unknownModel(asked, ctx));
  return found;
}

/** A command can start an agent before the first prompt, and only a command's context can tell these then. */
function promptOf(
  parent: Member,
  ctx: ExtensionContext & { getSystemPromptOptions?(): BuildSystemPromptOptions },
): PromptParts {
  return parent.prompt ?? ctx.getSystemPromptOptions?.() ?? {};
}

function ownPrompt({ prompt }: Definition, { contextFiles, skills }: PromptParts): PromptParts {
  return { customPrompt: prompt?.trim(), appendSystemPrompt: childPrompt.trim(), contextFiles, skills };
}
