import type { Automatic } from "#core/approval";
import type { Core } from "#core/core";
import type { Blocks } from "./blocks.ts";
import { recordOrigins } from "./history.ts";
import type { JudgeNeeds } from "./judge.ts";

export { createBlocks } from "./blocks.ts";

/** `blocks` is the family's. Install it before anything that rewrites the user's input. */
export function installAutoMode(core: Core, blocks: Blocks, needs: JudgeNeeds): { readonly automatic: Automatic } {
  if (core.profile.kind === "main") {
    recordOrigins(core);
    core.pi.registerCommand("auto-mode", {
      description: "Auto mode: /auto-mode config, model <id>|clear, approve [number]",
      handler: async (args, ctx) => (await import("./command.ts")).runCommand(core, blocks, ctx, args),
    });
  }
  let approver: Promise<Automatic> | undefined;
  return {
    async automatic(question) {
      if (question.mode !== "auto") return undefined;
      approver ??= import("./approver.ts").then(({ createApprover }) => createApprover(core, blocks, needs));
      return (await approver)(question);
    },
  };
}
