import type { Settings } from "#core/config/settings";
import type { Env } from "#core/process";
import { BACKEND_NAMES, type BackendName, SEARCH_KEYS, SEARCH_ORDER, SEARCH_URLS } from "../settings.ts";

export type ServiceName = Exclude<BackendName, "provider">;
export type Dialect = "anthropic" | "openai" | "gemini" | "xai";

export interface Service {
  readonly name: ServiceName;
  readonly baseUrl: string;
  readonly key?: string;
  /** The setting or variable that holds the key. */
  readonly keySource?: string;
}

export type Backend = Service | { readonly name: "provider"; readonly provider: string; readonly dialect: Dialect };

/** By provider, not by API: gateways that speak these APIs rarely run the tools behind them. */
const DIALECTS: Readonly<Record<string, Dialect>> = {
  anthropic: "anthropic",
  openai: "openai",
  "openai-codex": "openai",
  google: "gemini",
  "google-vertex": "gemini",
  xai: "xai",
};

const SERVICES: Readonly<Record<ServiceName, { baseUrl?: string; variables: string[]; needsKey?: true }>> = {
  searxng: { variables: [] },
  brave: {
    baseUrl: "https://api.search.brave.com",
    variables: ["BRAVE_SEARCH_API_KEY", "BRAVE_API_KEY"],
    needsKey: true,
  },
  tavily: { baseUrl: "https://api.tavily.com", variables: ["TAVILY_API_KEY"], needsKey: true },
  exa: { baseUrl: "https://mcp.exa.ai", variables: ["EXA_API_KEY"] },
};

type ModelName = { readonly provider: string; readonly id: string } | undefined;

export function dialectOf(model: ModelName): Dialect | undefined {
  const dialect = model && DIALECTS[model.provider];
  return dialect === "gemini" && !model?.id.startsWith("gemini") ? undefined : dialect;
}

/** The backends that are set up, in the order in which they are tried. `env` is the user's own, never a project's. */
export function searchRoute(settings: Settings, env: Env, model: ModelName): Backend[] {
  return [...new Set(settings.get(SEARCH_ORDER) ?? BACKEND_NAMES)].flatMap((name): Backend[] => {
    if (name === "provider") {
      const dialect = dialectOf(model);
      return model && dialect ? [{ name, provider: model.provider, dialect }] : [];
    }
    const configured = (setting: typeof SEARCH_KEYS): string | undefined =>
      settings.all(setting).find(({ value }) => value[name])?.value[name];
    const { variables, needsKey } = SERVICES[name];
    const baseUrl = configured(SEARCH_URLS) ?? SERVICES[name].baseUrl;
    const keys = [[`${SEARCH_KEYS.key}.${name}`, configured(SEARCH_KEYS)], ...variables.map((one) => [one, env[one]])];
    const [keySource, key] = keys.find(([, value]) => value?.trim()) ?? [];
    return baseUrl && (key || !needsKey) ? [{ name, baseUrl, key: key?.trim(), keySource }] : [];
  });
}

export function isKeyless(backend: Backend): boolean {
  return backend.name === "exa" && !backend.key;
}

export function labelOf(backend: Backend): string {
  if (backend.name === "provider") return `${backend.provider}'s own search`;
  if (isKeyless(backend)) return "Exa's keyless endpoint";
  return { searxng: "SearXNG", brave: "Brave", tavily: "Tavily", exa: "Exa" }[backend.name];
}

export const HOW_TO_SET_UP =
  "Set BRAVE_SEARCH_API_KEY or TAVILY_API_KEY, or webSearch.baseUrls.searxng in ~/.onecode/settings.json.";
