import type { Api, AssistantMessage, Context, Model, ModelsSimpleStreamOptions } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "./core.ts";
import { type ModelRole, pickSideModel, type SideModel } from "./model-roles.ts";

export interface SideCall extends Context {
  /** What the cost is booked under, such as `classifier` or `reader`. */
  readonly purpose: string;
  readonly model: Model<Api>;
  /** Keep these few: some models reject a temperature or a reasoning setting. */
  readonly options?: ModelsSimpleStreamOptions;
}

/** One request outside the conversation, counted in the session's cost. Throws when it fails or is aborted. */
export async function askSideModel(core: Core, ctx: ExtensionContext, call: SideCall): Promise<AssistantMessage> {
  const { purpose, model, options, ...context } = call;
  const { requests } = core.family;
  await requests.admit(core.profile, options?.signal);
  const reply = await ctx.modelRegistry.streamSimple(model, context, options).result();
  core.pi.appendUsage({ kind: purpose, provider: model.provider, model: model.id, usage: reply.usage });
  if (reply.stopReason === "error") requests.failed(reply);
  if (reply.stopReason === "error" || reply.stopReason === "aborted") {
    throw new Error(reply.errorMessage ?? `The request to ${model.id} was ${reply.stopReason}.`);
  }
  return reply;
}

/** The session's model for a side job. Throws when the session has no model. */
export function sideModelFor(role: ModelRole, core: Core, ctx: ExtensionContext): SideModel<Model<Api>> {
  if (!ctx.model) throw new Error("The session has no model.");
  const ready = ctx.modelRegistry.getAvailable().filter((model) => !core.family.requests.isOut(model));
  return pickSideModel(role, ctx.model, ready, core.family.settings);
}
