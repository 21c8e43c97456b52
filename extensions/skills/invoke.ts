import type { RunAgent } from "#core/agent";
import type { Limit } from "#core/approval";
import type { Core } from "#core/core";
import { followLinks } from "#core/paths";
import type { Catalog } from "./catalog.ts";
import { type ExpandNeeds, type Expansion, expand, type Invocation } from "./expand.ts";
import { followHooks, type HookNeeds } from "./hooks.ts";
import { disallowedTools, folderOf, hooksOf, type Skill, sourceOf } from "./skill.ts";
import { variablesOf, withVariables } from "./template.ts";
import { effortOf, type FindModel, modelOf, type Turn } from "./turn.ts";

export interface InvokeNeeds extends HookNeeds, ExpandNeeds {
  readonly runAgent: RunAgent;
  readonly findModel: FindModel;
  /** The session's own deny rules. A skill's are among them while it is in use. */
  readonly limits: Set<Limit>;
  /** Allows these rules until the function that it returns is called. */
  grant(rules: readonly string[], source: string): () => void;
}

/** `instructions` are for this session to follow. A `report` comes from the agent that has followed them. */
export type Invoked =
  ({ readonly kind: "instructions" } & Expansion) | { readonly kind: "report"; readonly text: string };

/** Throws what went wrong, having undone what it had changed. */
export type Invoke = (invocation: Invocation) => Promise<Invoked>;

export function createInvoke(core: Core, catalog: Catalog, turn: Turn, needs: InvokeNeeds): Invoke {
  const opened = new Set<string>();
  const switchOnHooks = followHooks(core, catalog, needs);

  /** A skill's other files lie outside the project, and stay readable for as long as its text is in the conversation. */
  function openFolder(skill: Skill): void {
    const folder = skill.origin === "project" ? undefined : (skill.plugin?.root ?? folderOf(skill));
    if (!folder || opened.has(folder)) return;
    opened.add(folder);
    const rules = [folder, followLinks(folder)].map((path) => `Read(/${path.replace(/[\\*?[\]]/g, "\\$&")}/**)`);
    needs.grant([...new Set(rules)], sourceOf(skill));
  }

  async function fork({ skill, ctx, signal, toolCallId }: Invocation, prompt: string): Promise<Invoked> {
    const model = modelOf(core, needs.findModel, skill, ctx);
    const outcome = await needs.runAgent(ctx, {
      prompt,
      signal,
      toolCallId,
      description: `/${skill.name}`,
      agentType: skill.frontmatter.text("agent"),
      model: model && `${model.provider}/${model.id}`,
      effort: effortOf(skill),
      skillHooks: hooksOf(skill),
    });
    const text = [outcome.text, outcome.kept].filter(Boolean).join("\n\n");
    if (outcome.status === "completed") return { kind: "report", text };
    const ending = outcome.status === "failed" ? `failed: ${outcome.message}` : "was stopped.";
    throw new Error(`The agent of /${skill.name} ${ending}${text && `\nWhat it had said:\n${text}`}`);
  }

  return async (invocation) => {
    const { skill, ctx } = invocation;
    const variables = variablesOf(skill, core.family.project().root);
    const rules = catalog.grantsOf(skill).map((rule) => withVariables(rule, variables));
    const revoke = needs.grant(rules, sourceOf(skill));
    const denied = disallowedTools(skill).map((rule) => withVariables(rule, variables));
    const limit = { rules: denied, source: `the /${skill.name} skill` };
    if (denied.length > 0) needs.limits.add(limit);
    function release(): void {
      revoke();
      needs.limits.delete(limit);
    }
    let lasts = false;
    try {
      openFolder(skill);
      const expansion = await expand(core, needs, invocation);
      if (skill.frontmatter.text("context")?.toLowerCase() === "fork") return await fork(invocation, expansion.text);
      const hooks = hooksOf(skill);
      if (hooks) switchOnHooks(hooks);
      await turn.adopt(skill, ctx);
      lasts = true;
      return { kind: "instructions", ...expansion };
    } finally {
      if (lasts) turn.atEnd(release);
      else release();
    }
  };
}
