import type { Automatic } from "#core/approval";
import type { Core } from "#core/core";
import type { PromptStep } from "#core/prompts";
import { createApprover } from "./approver.ts";
import type { Blocks } from "./blocks.ts";
import { runCommand } from "./command.ts";
import { recordOrigins } from "./history.ts";
import type { JudgeNeeds } from "./judge.ts";

export { createBlocks } from "./blocks.ts";

/** `blocks` is the family's. */
export function installAutoMode(
  core: Core,
  blocks: Blocks,
  needs: JudgeNeeds,
): { readonly automatic: Automatic; readonly record?: PromptStep } {
  if (core.profile.kind === "main") {
    core.pi.registerCommand("auto-mode", {
      description: "Auto mode: /auto-mode config, model <id>|clear, approve [number]",
      handler: (args, ctx) => runCommand(core, blocks, ctx, args),
    });
  }
  let approver: Automatic | undefined;
  return {
    record: core.profile.kind === "main" ? recordOrigins(core) : undefined,
    async automatic(question) {
      if (question.mode !== "auto") return undefined;
      approver ??= createApprover(core, blocks, needs);
      return approver(question);
    },
  };
}
