import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { getSupportedThinkingLevels } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Controls } from "#core/controls";
import type { Core } from "#core/core";
import { complete } from "#ui/complete";
import { EFFORTS, type Effort, ULTRACODE } from "./levels.ts";
import { pickEffort } from "./slider.ts";

/** What `/effort` chose. It lasts for the process, through `/clear`, and is never saved as a default. */
export interface EffortChoice {
  level?: ThinkingLevel;
  ultracode?: boolean;
  /** The level that the run started with. */
  initial?: ThinkingLevel;
}

export function installEffort(
  { pi, profile, session, family, can }: Core,
  choice: EffortChoice,
): Controls["setEffort"] {
  const current = (): Effort => (choice.ultracode ? ULTRACODE : pi.getThinkingLevel());

  function apply(ctx: ExtensionContext, effort: Effort = choice.initial ?? pi.getThinkingLevel()): void {
    choice.ultracode = effort === ULTRACODE;
    // pi would round a missing xhigh up to max.
    const deep = levelsOf(ctx).includes("xhigh") ? "xhigh" : "high";
    pi.setThinkingLevel(effort === ULTRACODE ? deep : effort);
    choice.level = pi.getThinkingLevel();
    showStatus(ctx);
  }

  function choose(ctx: ExtensionContext, effort: Effort): void {
    apply(ctx, effort);
    if (choice.ultracode)
      family.tell(`Effort for this run: ultracode (thinking ${choice.level}, and workflows for large tasks).`);
    else if (choice.level === effort) family.tell(`Effort for this run: ${effort}.`);
    else family.tell(`Effort for this run: ${choice.level}, the nearest to ${effort} that this model has.`);
  }

  function showStatus(ctx: ExtensionContext): void {
    ctx.ui.setStatus("onecode:effort", choice.ultracode ? ULTRACODE : undefined);
  }

  if (profile.kind === "child") return apply;
  session.onStart((ctx, { reason }) => {
    choice.initial ??= pi.getThinkingLevel();
    if (choice.level && reason === "new") pi.setThinkingLevel(choice.level);
    if (choice.ultracode) showStatus(ctx);
  });
  pi.on("session_shutdown", () => {
    choice.level &&= pi.getThinkingLevel();
  });

  pi.registerCommand("effort", {
    description: "Set how hard the model thinks, for this run",
    getArgumentCompletions: (typed) => complete(EFFORTS, typed),
    async handler(args, ctx) {
      const word = args.trim().toLowerCase();
      const named = EFFORTS.find((effort) => effort === word);
      const offered: Effort[] = [...levelsOf(ctx), ULTRACODE];
      if (named) return choose(ctx, named);
      if (word) return family.tell(`There is no effort "${args.trim()}". Choose from ${offered.join(", ")}.`, "error");
      if (!can.draw) return family.tell(`Effort: ${current()}. Choose from ${offered.join(", ")}.`);
      const picked = await pickEffort(ctx.ui, offered, current());
      if (picked) choose(ctx, picked);
    },
  });
  return apply;
}

function levelsOf({ model }: ExtensionContext): ThinkingLevel[] {
  return model ? getSupportedThinkingLevels(model) : ["off"];
}
