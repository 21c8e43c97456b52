import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Controls, Modes } from "#core/controls";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { modelAlias, OPUS_PLAN, resolveAlias, withoutWindow } from "#core/models";

/** It lasts for the process. */
export interface ModelChoice {
  /** The model that the run started with. */
  initial?: Model<Api>;
  /** Claude Code's `opusplan`: opus in plan mode, and otherwise sonnet. Choosing any other model ends it. */
  followsMode?: boolean;
}

/** Lets a front end choose the main session's model by name. */
export function installModelChoice(
  core: Core,
  choice: ModelChoice,
  modes: Modes,
): Pick<Controls, "setModel" | "initialModel"> {
  const { pi, family, session } = core;
  const aliasForMode = (): string => (modes.mode() === "plan" ? "opus" : "sonnet");

  async function follow(): Promise<void> {
    const ctx = family.mainContext();
    const model = ctx && choice.followsMode ? findModel(aliasForMode(), ctx) : undefined;
    if (model && model.id !== ctx?.model?.id) await pi.setModel(model);
  }

  if (core.profile.kind === "main") {
    session.onStart(async (ctx) => {
      choice.initial ??= ctx.model;
      await follow();
    });
    modes.onModeChange(() => void follow().catch((error) => family.warn(`${OPUS_PLAN}: ${errorMessage(error)}`)));
    pi.on("model_select", ({ model }, ctx) => {
      choice.followsMode &&= model.id === findModel(aliasForMode(), ctx)?.id;
    });
  }

  return {
    initialModel: () => choice.initial,
    async setModel(ctx, given = "default") {
      const name = withoutWindow(given);
      const model = name === "default" ? choice.initial : findModel(name === OPUS_PLAN ? aliasForMode() : name, ctx);
      if (!model || !(await pi.setModel(model))) {
        throw new Error(`There is no model "${given}" on a provider that is set up. See "onecode --list-models".`);
      }
      choice.followsMode = name === OPUS_PLAN;
    },
  };
}

/** An alias on a provider that has no such model means the present model, as it does for `--model`. */
function findModel(name: string, { model: present, modelRegistry }: ExtensionContext): Model<Api> | undefined {
  const models = modelRegistry.getAvailable();
  const alias = modelAlias(name);
  if (alias) return resolveAlias(alias, present?.provider ?? "", models) ?? present;
  const matches = models.filter(({ provider, id }) => id === name || `${provider}/${id}` === name);
  return matches.find(({ provider }) => provider === present?.provider) ?? matches[0];
}
