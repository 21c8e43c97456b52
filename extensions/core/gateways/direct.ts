/** Anthropic and OpenAI, at their own address or at a gateway's. */
import { join } from "node:path";
import { type Api, createProvider, type Model, type Provider } from "@earendil-works/pi-ai";
import { anthropicMessagesApi } from "@earendil-works/pi-ai/api/anthropic-messages.lazy";
import { openAICompletionsApi } from "@earendil-works/pi-ai/api/openai-completions.lazy";
import { openAIResponsesApi } from "@earendil-works/pi-ai/api/openai-responses.lazy";
import { anthropicProvider } from "@earendil-works/pi-ai/providers/anthropic";
import { openaiProvider } from "@earendil-works/pi-ai/providers/openai";
import { readJsonValues, valueAt } from "#core/config/json-file";
import type { Host } from "#core/host";
import type { Env } from "#core/process";
import { atGateway } from "./address.ts";
import { extend, type Pins, portable } from "./catalog.ts";
import { createKeyHelper } from "./key-helper.ts";
import { authFrom, type Gateway, type Key, NO_KEY, type Route, sealedAuth, sending } from "./route.ts";
import { ANTHROPIC, addressProblem, isSameAddress, type Movable, OPENAI, parseHeaders, without } from "./variables.ts";

export interface Wanted {
  readonly host: Host;
  readonly env: Env;
  /** The model ids that Claude Code's set-up names for this provider. */
  readonly ids: readonly string[];
  /** Those named in onecode. At a provider's own address they are pi's to match, in part if need be. */
  readonly chosen: readonly string[];
  readonly pins?: Pins;
}

interface Place {
  readonly env: Env;
  /** The gateway's. Undefined where pi's address holds. */
  readonly address?: string;
  /** models.json names another address than the variable does. The gateway's secrets are then gone from `env`. */
  readonly isOverruled?: boolean;
}

function placeOf({ provider, address: variable, ownHost, secrets }: Movable, { host, env }: Wanted): Place {
  const address = env[variable]?.trim().replace(/\/+$/, "");
  if (!address || URL.parse(address)?.origin === `https://${ownHost}`) return { env };
  const chosen = valueAt(readJsonValues(join(host.paths.agent, "models.json")), `providers.${provider}.baseUrl`);
  if (typeof chosen !== "string") return { env, address };
  return isSameAddress(chosen, address) ? { env } : { env: without(env, secrets), isOverruled: true };
}

function keyIn(source: string, apiKey: string | undefined): Key | undefined {
  return apiKey ? { source, auth: () => ({ apiKey: apiKey.trim() }) } : undefined;
}

/** `--api-key` is for the provider of `--model`. */
function flagKey({ provider }: Movable, { options }: Host): Key | undefined {
  return options.model?.startsWith(`${provider}/`) ? keyIn("--api-key", options.apiKey) : undefined;
}

function isChanged({ secrets }: Movable, env: Env, host: Host): boolean {
  return secrets.some((name) => env[name] !== host.env[name]);
}

export function anthropicRoute(wanted: Wanted, helperCommand: string | undefined): Route | undefined {
  const { host } = wanted;
  const { env, address, isOverruled } = placeOf(ANTHROPIC, wanted);
  const ids = isOverruled ? [] : [...wanted.ids, ...(address ? wanted.chosen : [])];
  const pins = isOverruled ? {} : (wanted.pins ?? {});
  const helper = helperCommand && !isOverruled ? createKeyHelper(host, helperCommand, env) : undefined;
  const isSetUp = address || helper || env.ANTHROPIC_CUSTOM_HEADERS || isChanged(ANTHROPIC, env, host);
  if (!isSetUp && ids.length === 0 && Object.keys(pins).length === 0) return undefined;
  const own = anthropicProvider();
  const models = extend(own.getModels(), ids, pins);
  if (!isSetUp && Object.keys(pins).length === 0 && models.length === own.getModels().length) return undefined;

  const helperKey: Key | undefined = helper && {
    source: "apiKeyHelper",
    async auth() {
      const apiKey = await helper.key();
      // Gateways differ in which of the two headers they read.
      return address ? { apiKey, headers: { Authorization: `Bearer ${apiKey}` } } : { apiKey };
    },
  };
  const token = env.ANTHROPIC_AUTH_TOKEN?.trim();
  const key: Key | undefined =
    flagKey(ANTHROPIC, host) ??
    (token
      ? { source: "ANTHROPIC_AUTH_TOKEN", auth: () => ({ headers: { Authorization: `Bearer ${token}` } }) }
      : (keyIn("ANTHROPIC_API_KEY", env.ANTHROPIC_API_KEY) ?? helperKey ?? keyAmongHeaders(env)));
  const api = anthropicMessagesApi();
  // The client adds /v1 itself.
  const route = address
    ? moved(own, ANTHROPIC, address.replace(/\/v1$/, ""), key, models.map(portable), api)
    : { provider: createProvider({ ...identity(own), auth: authFrom(own.auth, env, helperKey), models, api }) };
  const provider = sending(route.provider, (options) => ({
    headers: { ...options.headers, ...parseHeaders(env.ANTHROPIC_CUSTOM_HEADERS) },
    fetch: helper ? helper.renewing(options.fetch ?? fetch) : options.fetch,
  }));
  return { ...route, provider };
}

function keyAmongHeaders(env: Env): Key | undefined {
  const hasOne = /^\s*(?:authorization|cf-aig-authorization|x-api-key)\s*:/im.test(env.ANTHROPIC_CUSTOM_HEADERS ?? "");
  return hasOne ? { source: "ANTHROPIC_CUSTOM_HEADERS", auth: () => ({}) } : undefined;
}

/** Models of the catalog keep the Responses API. Any other id gets Chat Completions, which every server has. */
export function openAiRoute(wanted: Wanted): Route | undefined {
  const { env, address } = placeOf(OPENAI, wanted);
  if (!address && !isChanged(OPENAI, env, wanted.host)) return undefined;
  const own = openaiProvider();
  if (!address) return { provider: { ...own, auth: authFrom(own.auth, env) } };
  const key = flagKey(OPENAI, wanted.host) ?? keyIn("OPENAI_API_KEY", env.OPENAI_API_KEY);
  const api = { "openai-responses": openAIResponsesApi(), "openai-completions": openAICompletionsApi() };
  return moved(own, OPENAI, address, key, extend(own.getModels(), wanted.chosen), api);
}

function identity({ id, name, baseUrl }: Provider): Pick<Provider, "id" | "name" | "baseUrl"> {
  return { id, name, baseUrl };
}

function moved(
  own: Provider,
  { address: variable }: Movable,
  address: string,
  key: Key | undefined,
  models: readonly Model<Api>[],
  api: Parameters<typeof createProvider>[0]["api"],
): Route {
  const gateway: Gateway = { address, variable, keySource: key?.source };
  const problem = addressProblem(variable, address);
  const auth = sealedAuth(own.auth, gateway, () => {
    if (problem) throw new Error(`${problem}.`);
    return key?.auth() ?? NO_KEY;
  });
  const there = models.map((model) => atGateway(model, address));
  return {
    gateway,
    problem,
    takesAnyId: true,
    provider: createProvider({ ...identity(own), baseUrl: address, auth, models: there, api }),
  };
}
