import { type ExtensionContext, SessionManager } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { promptsIn } from "#core/entries";
import type { Prompt, PromptStep, PromptVerdict } from "#core/prompts";
import { ellipsized, plainText } from "#core/safe-text";
import { withProgress } from "#ui/progress";
import type { Catalog } from "./catalog.ts";
import type { Invoke, Invoked } from "./invoke.ts";
import type { Skill } from "./skill.ts";

/** The `customType` of a forked skill's report. */
const REPORT = "skill";
/** The arguments are in the skill's text already, so long ones are not sent twice. */
const MAX_ECHO = 200;

/**
 * `/name args`. It rewrites the prompt instead of registering a command, so a skill can be queued like any prompt,
 * hooks see it as it was typed, and one that is named like a built-in command displaces nothing.
 */
export function installSlash(core: Core, catalog: Catalog, invoke: Invoke): PromptStep {
  const { pi, host, family } = core;
  const ending = new AbortController();
  pi.on("session_shutdown", () => ending.abort());

  async function run(skill: Skill, args: string, ctx: ExtensionContext): Promise<Invoked> {
    const obstacle = catalog.obstacle(skill, "user");
    if (obstacle) throw new Error(obstacle);
    const stops = [ending.signal, host.frontend.turnSignal?.() ?? []].flat();
    return withProgress(family, `Running /${skill.name}`, (escaped) =>
      invoke({ skill, args, ctx, signal: AbortSignal.any([escaped, ...stops]) }),
    );
  }

  function deliver(skill: Skill, invoked: Invoked, { text, images, ctx }: Prompt): PromptVerdict {
    const typed = text.trim();
    const echo = ellipsized(typed, MAX_ECHO);
    if (invoked.kind === "instructions") {
      // pi's own form for a skill, which its transcript folds.
      const block = `<skill name="${skill.name}" location="${skill.file ?? "built-in"}">\n${invoked.text}\n</skill>`;
      return { kind: "rewrite", text: `${block}\n\n${echo}`, images: [...images, ...invoked.images] };
    }
    const content = plainText(`An agent carried out ${echo}. Its report:\n\n${invoked.text}`);
    beginConversation(ctx, typed);
    pi.sendMessage({ customType: REPORT, content, display: true, details: { version: 1 } }, { triggerTurn: false });
    if (!core.can.reachUser) family.tell(invoked.text);
    return { kind: "done" };
  }

  return async (prompt) => {
    const [, name, args = ""] = (prompt.isFromUser && /^\/(\S+)(.*)$/s.exec(prompt.text)) || [];
    const skill = name ? catalog.find(name) : undefined;
    if (!skill || pi.getCommands().some((command) => command.source === "prompt" && command.name === name)) {
      return undefined;
    }
    return deliver(skill, await run(skill, args.trim(), prompt.ctx), prompt);
  };
}

/** pi saves no session until it holds a message of the user's or the model's, and a report must not be lost. */
function beginConversation({ sessionManager }: ExtensionContext, typed: string): void {
  const hasBegun = promptsIn(sessionManager.getEntries()).length > 0;
  if (hasBegun || !(sessionManager instanceof SessionManager)) return;
  sessionManager.appendMessage({ role: "user", content: [{ type: "text", text: typed }], timestamp: Date.now() });
}
