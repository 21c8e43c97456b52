import type { Modes } from "#core/controls";
import { errorMessage } from "#core/errors";
import type { StartStep } from "#core/session";
import type { Definition } from "./definition.ts";
import { firstUsable } from "./models.ts";
import type { AgentTree, Member } from "./tree.ts";

/** `--agent`: the main session takes a definition's prompt, tools, model and mode. */
export function installMainAgent(member: Member, tree: AgentTree, modes: Modes): StartStep | undefined {
  const { pi, host, notices } = member.core;
  const { agent, model: chosenModel } = host.options;
  if (agent === undefined) return undefined;

  function find(name: string): Definition {
    try {
      return tree.catalog.get(name);
    } catch (error) {
      return host.frontend.quit(`--agent: ${errorMessage(error)}`, "usage");
    }
  }

  const start: StartStep = async (ctx) => {
    member.definition = find(agent);
    const { model: name, source, effort, permissionMode, problems = [] } = member.definition;
    for (const problem of problems) tree.family.warnOnce(`${source}: ${problem}`);
    // A conversation that has begun keeps the model that it was left with.
    const isNew = !ctx.sessionManager.getBranch().some(({ type }) => type === "message");
    if (isNew && !chosenModel && ctx.model) {
      const choice = firstUsable([{ name, source }], ctx, tree.family.warnOnce);
      if (choice.model !== ctx.model) await pi.setModel(choice.model);
      const level = host.options.effort ?? choice.effort ?? effort;
      if (level) pi.setThinkingLevel(level);
    }
    const mode = permissionMode && tree.needs.stricterMode(modes.mode(), permissionMode);
    if (mode && mode !== modes.mode()) modes.setMode(mode);
  };
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    if (member.definition?.prompt) systemPromptOptions.customPrompt = member.definition.prompt.trim();
  });
  notices.standing(
    "agent-skills",
    () => member.definition?.skills && tree.needs.preloadSkills(member.definition.skills),
  );
  return start;
}
