/** Claude Code's way of naming a provider, a gateway and a model, turned into pi's providers. */
import { join } from "node:path";
import type { Api, Model } from "@earendil-works/pi-ai";
import { readJsonValues } from "#core/config/json-file";
import type { Settings } from "#core/config/settings";
import type { Host } from "#core/host";
import { CLASSIFIER_MODEL, READER_MODEL } from "#core/model-roles";
import { modelAlias, newestOf, resolveAlias, withoutLevel, withoutWindow } from "#core/models";
import type { Env } from "#core/process";
import { pinsOf } from "./catalog.ts";
import { BEDROCK, bedrockRoute, VERTEX, vertexRoute } from "./clouds.ts";
import { anthropicRoute, openAiRoute, type Wanted } from "./direct.ts";
import type { Route } from "./route.ts";
import { CLAUDE_MODEL, KEY_HELPER } from "./settings.ts";
import { isOn, userVariables, without } from "./variables.ts";

/** Claude Code's names that are no family of models. */
const NICKNAMES: Readonly<Record<string, string>> = { default: "", best: "opus", opusplan: "sonnet" };

export interface Gateways {
  readonly env: Env;
  /** Empty for most users, who then keep pi's providers as they are. */
  readonly routes: readonly Route[];
  /** The model that this set-up asks for, among those with credentials, and what asks for it. */
  preferred(available: readonly Model<Api>[]): { model: Model<Api>; source: string } | undefined;
}

/** Reads the environment and the user's own settings. `more` are further models to take on, as `provider/id`. */
export function readGateways(host: Host, settings: Settings, more: readonly string[] = []): Gateways {
  const env = userVariables(host, settings);
  const cloud = isOn(env.CLAUDE_CODE_USE_BEDROCK) ? BEDROCK : isOn(env.CLAUDE_CODE_USE_VERTEX) ? VERTEX : undefined;
  const claude = cloud ?? "anthropic";
  const pins = pinsOf(env);
  const given = withoutWindow((env.ANTHROPIC_MODEL || settings.get(CLAUDE_MODEL))?.trim() ?? "");
  const name = NICKNAMES[given.toLowerCase()] ?? given;
  const isFamily = (each: string): boolean => /^(?:sonnet|opus|haiku|fable|inherit|)$/i.test(each);
  const claudeIds = [
    name,
    ...(cloud || env.ANTHROPIC_BASE_URL ? [withoutWindow(env.CLAUDE_CODE_SUBAGENT_MODEL ?? "")] : []),
  ].filter((id) => !isFamily(id));
  const named = [...more, ...namedModels(host, settings)];

  function wanted(provider: string): Wanted {
    const chosen = named
      .flatMap((each) => (each.startsWith(`${provider}/`) ? each.slice(provider.length + 1) : []))
      .filter((id) => !isFamily(id));
    if (provider === claude) return { host, env, chosen, ids: claudeIds, pins };
    // The token and the headers belong to the cloud's gateway.
    const isTaken = provider === "anthropic" && !env.ANTHROPIC_BASE_URL;
    return {
      host,
      env: isTaken ? without(env, ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"]) : env,
      chosen,
      ids: [],
    };
  }
  const helper = cloud && !env.ANTHROPIC_BASE_URL ? undefined : settings.get(KEY_HELPER);
  const routes = [
    cloud === BEDROCK ? bedrockRoute(wanted(BEDROCK)) : undefined,
    cloud === VERTEX ? vertexRoute(wanted(VERTEX)) : undefined,
    anthropicRoute(wanted("anthropic"), helper),
    openAiRoute(wanted("openai")),
  ].filter((route) => route !== undefined);

  function preferred(available: readonly Model<Api>[]): ReturnType<Gateways["preferred"]> {
    const own = available.filter(({ provider }) => provider === claude);
    const gateway = routes.find(({ provider }) => provider.id === claude)?.gateway;
    const place = cloud ? `CLAUDE_CODE_USE_${cloud === BEDROCK ? "BEDROCK" : "VERTEX"}` : gateway?.variable;
    const source = name ? (env.ANTHROPIC_MODEL ? "ANTHROPIC_MODEL" : 'the "model" setting') : place;
    const wish = name || (pins.sonnet ? "sonnet" : "opus");
    const alias = modelAlias(wish);
    const model = alias
      ? resolveAlias(alias, claude, own)
      : isFamily(wish)
        ? newestOf(wish, own)
        : own.find(({ id }) => id === wish);
    return model && source ? { model, source } : undefined;
  }
  return { env, routes, preferred };
}

/** What the user has chosen in onecode. Only a name with its provider in front says whose model it is. */
function namedModels({ options, paths }: Host, settings: Settings): string[] {
  const { defaultProvider, defaultModel } = readJsonValues(join(paths.agent, "settings.json"));
  return [
    options.model,
    ...(options.fallbackModels ?? []),
    defaultProvider && defaultModel ? `${defaultProvider}/${defaultModel}` : undefined,
    settings.get(READER_MODEL),
    settings.get(CLASSIFIER_MODEL),
  ].flatMap((name) => (name ? withoutLevel(name) : []));
}
