import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { SkillCommand } from "#core/controls";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { Prompt, PromptStep, PromptVerdict } from "#core/prompts";
import { showPages } from "#ui/pages";
import { costPage } from "./cost.ts";
import { chooseTheme } from "./theme.ts";
import { BUILT_IN_PREFIX } from "./yielding.ts";

/**
 * Commands whose names people also give to their own skills, templates and extensions, which then win. A registered
 * command would displace those, so a prompt step answers these.
 */
export const SPARE_COMMANDS = {
  branch: "Go on in a copy of this session, as /clone does, and name it if you give a name",
  btw: "Ask a side question, which stays out of the conversation",
  config: "The same as /settings",
  continue: "The same as /resume",
  diff: "Review what this session changed, comment on lines or revert a file",
  plan: "Enter plan mode, with a task if you give one, or show the plan",
  goal: "Go on until a side model finds that a condition holds: /goal <condition>, or off",
  rename: "The same as /name",
  review: "The same as /code-review",
  theme: "Choose the theme",
  until: "Go on until a command passes: /until <command>, or off",
  usage: "The same as /cost",
  vim: "Turn vim's keys in the prompt on or off",
} as const;

type Name = keyof typeof SPARE_COMMANDS;
type Run = (args: string, ctx: ExtensionContext) => unknown;

const TYPED = new RegExp(`^/(${BUILT_IN_PREFIX})?(\\w+)(\\s.*)?$`, "s");
const NEED_SCREEN: readonly string[] = ["branch", "config", "continue", "theme", "vim"] satisfies Name[];

export interface SpareNeeds {
  isSkill(name: string): boolean;
  readonly editor: { runPiCommand(line: string, keys?: readonly string[]): Promise<void>; toggleVim(): Promise<void> };
  readonly btw: Run;
  readonly diff: Run;
  setGoal(kind: "goal" | "until", text: string, prompt: Prompt): PromptVerdict | undefined;
  /** Gives the prompt to send, if there is one. */
  plan(task: string): Promise<string | undefined>;
}

export function createSpareCommands(
  core: Core,
  needs: SpareNeeds,
): { answer: PromptStep; listed(): Omit<SkillCommand, "kind">[] } {
  const { pi, profile, can } = core;
  const handlers = handlersOf(core, needs);
  const isSpare = (name: string): name is Name => Object.hasOwn(SPARE_COMMANDS, name);
  const isTaken = (name: string): boolean => needs.isSkill(name) || pi.getCommands().some((own) => own.name === name);
  return {
    listed: () =>
      Object.entries(SPARE_COMMANDS)
        .filter(([name]) => can.draw || !NEED_SCREEN.includes(name))
        .map(([name, description]) => ({
          name: isTaken(name) ? BUILT_IN_PREFIX + name : name,
          description,
          argumentHint: "",
        })),
    async answer(prompt) {
      const { text, isFromUser, ctx } = prompt;
      const [, prefix, name = "", args = ""] = (isFromUser && profile.kind === "main" && TYPED.exec(text)) || [];
      if (!isSpare(name) || (!prefix && isTaken(name))) return undefined;
      if (name === "review") return { kind: "rewrite", text: `/code-review${args}` };
      if (name === "plan") {
        const task = await needs.plan(args.trim());
        return task ? { kind: "rewrite", text: task } : { kind: "done" };
      }
      if (name === "goal" || name === "until") return needs.setGoal(name, args.trim(), prompt) ?? { kind: "done" };
      if (!can.draw && NEED_SCREEN.includes(name)) throw new Error(`/${name} works only in the terminal interface.`);
      await handlers[name](args.trim(), ctx);
      return { kind: "done" };
    },
  };
}

function handlersOf(
  core: Core,
  { editor, btw, diff }: SpareNeeds,
): Record<Exclude<Name, "goal" | "until" | "review" | "plan">, Run> {
  const { pi, family } = core;
  async function branch(name: string): Promise<void> {
    await editor.runPiCommand("/clone");
    // The session that was left has no context any more. If it has, there was no copy to name.
    if (name && !family.mainContext()) await editor.runPiCommand(`/name ${name}`);
  }
  return {
    btw,
    diff,
    // The session cannot end while one of its prompts is under way.
    branch: (name) => setImmediate(() => branch(name).catch((error) => family.warn(errorMessage(error)))),
    config: () => editor.runPiCommand("/settings"),
    continue: (words) => setImmediate(() => editor.runPiCommand(`/resume ${words}`)),
    rename(name) {
      if (name) pi.setSessionName(name);
      const now = pi.getSessionName();
      family.tell(now ? `This session is named "${now}".` : "Usage: /rename <name>");
    },
    // Only pi's own menu can set a pair of themes.
    theme: (name, { ui }) => chooseTheme(core, ui, name, () => editor.runPiCommand("/settings", [..."Theme", "\r"])),
    usage: (_args, ctx) => showPages(family, "Cost", [costPage(ctx)]),
    vim: editor.toggleVim,
  };
}
