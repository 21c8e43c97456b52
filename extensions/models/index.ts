import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { classifyModel } from "#core/model-roles";
import { noticeTexts } from "#core/notices";
import type { RequestStep } from "#core/requests";
import { replaceMissing } from "./missing.ts";
import { recap } from "./recap.ts";
import smallModel from "./small-model.md";

const SEARCH_TOOLS: readonly string[] = ["grep", "find", "ls"];
const GUIDANCE = smallModel.trim();

export interface Models {
  /** A small model seldom thinks of searching for a tool, so it is handed these. */
  startsLoaded(tool: string, ctx: ExtensionContext): boolean;
  readonly replaceMissing: RequestStep;
}

/** Fits the session to its model, and restates after a compaction what no summary should paraphrase. */
export function installModels(core: Core, missing: Set<string>): Models {
  const { pi, family, notices } = core;
  const isSmall = ({ model }: ExtensionContext): boolean =>
    model !== undefined && classifyModel(model, family.settings).class === "small";

  // A notice, because the system prompt is fixed and the model can change.
  notices.standing("small-model", (ctx) => (isSmall(ctx) ? GUIDANCE : undefined));
  let wasSilent = false;
  pi.on("before_agent_start", (_event, ctx) => {
    wasSilent ||= !isSmall(ctx);
  });
  notices.poll((ctx) => {
    if (!wasSilent || !isSmall(ctx)) return undefined;
    wasSilent = false;
    const isStated = noticeTexts(ctx).some((text) => text.includes(GUIDANCE));
    return isStated ? undefined : GUIDANCE;
  });

  notices.standing("requests", (ctx, occasion) => (occasion === "compaction" ? recap(core, ctx) : undefined));
  return {
    startsLoaded: (tool, ctx) => SEARCH_TOOLS.includes(tool) && isSmall(ctx),
    replaceMissing: replaceMissing(core, missing),
  };
}
