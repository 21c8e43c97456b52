import type {
  Api,
  AssistantMessage,
  Context,
  Model,
  ModelsSimpleStreamOptions,
  ProviderResponse,
} from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "./core.ts";
import { type ModelRole, pickSideModel, type SideModel } from "./model-roles.ts";

export interface SideCall extends Context {
  /** What the cost is booked under, such as `classifier` or `reader`. */
  readonly purpose: string;
  readonly model: Model<Api>;
  /** Lets the call go on with another model when the quota is spent. Omit it if only this model will do. */
  readonly role?: ModelRole;
  /** Keep these few: some models reject a temperature or a reasoning setting. */
  readonly options?: ModelsSimpleStreamOptions;
}

/** One request outside the conversation, counted in the session's cost. Throws when it fails or is aborted. */
export async function askSideModel(core: Core, ctx: ExtensionContext, call: SideCall): Promise<AssistantMessage> {
  const { purpose, model, role, options, ...context } = call;
  const { requests, warn } = core.family;
  await requests.admit(core.profile, options?.signal);
  let response: ProviderResponse | undefined;
  const onResponse = (received: ProviderResponse): void => {
    response = received;
  };
  const reply = await ctx.modelRegistry.streamSimple(model, context, { ...options, onResponse }).result();
  core.pi.appendUsage({ kind: purpose, provider: model.provider, model: model.id, usage: reply.usage });
  if (reply.stopReason === "error") {
    requests.failed(reply, response);
    const next = role && requests.isOut(model) && standIn(role, core, ctx);
    if (next) {
      warn(`${model.provider}/${model.id} is out of quota. The ${role} goes on with ${next.provider}/${next.id}.`);
      return askSideModel(core, ctx, { ...call, model: next });
    }
  }
  if (reply.stopReason === "error" || reply.stopReason === "aborted") {
    throw new Error(reply.errorMessage ?? `The request to ${model.id} was ${reply.stopReason}.`);
  }
  return reply;
}

/** The session's model for a side job. Throws when the session has no model. */
export function sideModelFor(role: ModelRole, core: Core, ctx: ExtensionContext): SideModel<Model<Api>> {
  if (!ctx.model) throw new Error("The session has no model.");
  return pickSideModel(role, ctx.model, readyModels(core, ctx), core.family.settings);
}

function readyModels({ family }: Core, ctx: ExtensionContext): Model<Api>[] {
  return ctx.modelRegistry.getAvailable().filter((model) => !family.requests.isOut(model));
}

/** The session's own model comes first: one request to it shows whether the whole account is spent. */
function standIn(role: ModelRole, core: Core, ctx: ExtensionContext): Model<Api> | undefined {
  const { requests, settings } = core.family;
  if (ctx.model && !requests.isOut(ctx.model)) return ctx.model;
  const fallback = requests.fallbacks(ctx).find((model) => !requests.isOut(model));
  if (!fallback || fallback.provider === ctx.model?.provider) return fallback;
  return pickSideModel(role, fallback, readyModels(core, ctx), settings).model;
}
