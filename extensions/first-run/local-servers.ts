import { isObject, type JsonObject } from "#core/json";
import type { Env } from "#core/process";

export interface LocalModel {
  readonly id: string;
  /** The context window that the server uses for it, which is seldom the most that the model could take. */
  readonly window: number | undefined;
}

export interface LocalServer {
  readonly name: string;
  /** Its key in models.json. */
  readonly provider: string;
  readonly url: string;
  /** How to give it a larger context window. */
  readonly widen: string;
  /** Chat models, without those that Ollama says cannot call tools. */
  readonly models: readonly LocalModel[];
}

/** A reply's JSON, or an empty object after any failure. With a body it is a POST. */
type Get = (path: string, body?: object) => Promise<JsonObject>;

interface Kind extends Pick<LocalServer, "name" | "provider" | "widen"> {
  addresses(env: Env): string[];
  list(get: Get): Promise<LocalModel[]>;
}

const TIMEOUT_MS = 2000;
const MAX_MODELS = 50;

const KINDS: Readonly<Record<string, Kind>> = {
  ollama: {
    name: "Ollama",
    provider: "ollama",
    widen: "Restart Ollama with OLLAMA_CONTEXT_LENGTH=64000",
    addresses: (env) => [ollamaAddress(env.OLLAMA_HOST)],
    list: listOllama,
  },
  lmstudio: {
    name: "LM Studio",
    provider: "lmstudio",
    widen: "Load the model with a context length of 64000",
    addresses: () => ["http://localhost:1234"],
    list: listLmStudio,
  },
  "llama.cpp": {
    name: "llama.cpp",
    // pi has a provider named llama.cpp, which serves only the router.
    provider: "llama-server",
    widen: "Restart llama-server with -c 64000",
    addresses: (env) =>
      env.LLAMA_BASE_URL ? [env.LLAMA_BASE_URL] : ["http://127.0.0.1:9931", "http://127.0.0.1:8080"],
    list: listLlamaCpp,
  },
};

/** The servers that answer with a usable model. `ONECODE_LOCAL_SERVERS` (`kind=url,…`) replaces every address. */
export async function findLocalServers(env: Env): Promise<LocalServer[]> {
  const given = givenAddresses(env.ONECODE_LOCAL_SERVERS);
  const found = Object.entries(KINDS).map(async ([key, { addresses, list, ...kind }]) => {
    const urls = given?.flatMap(([name, url]) => (name === key ? url : [])) ?? addresses(env);
    for (const url of urls.map((address) => address.replace(/(\/v1)?\/*$/, ""))) {
      const models = await list((path, body) => request(url + path, body));
      if (models.length > 0) return { ...kind, url, models };
    }
    return [];
  });
  return (await Promise.all(found)).flat();
}

function givenAddresses(value: string | undefined): [kind: string, url: string][] | undefined {
  if (value === undefined) return undefined;
  const entries = value.split(",").map((entry) => entry.trim());
  return entries
    .filter((entry) => entry !== "" && entry !== "none")
    .map((entry) => {
      const [, kind = "", url = ""] = /^([^=]+)=(https?:\/\/.+)$/.exec(entry) ?? [];
      if (Object.hasOwn(KINDS, kind) && URL.canParse(url)) return [kind, url];
      const kinds = Object.keys(KINDS).join(", ");
      throw new Error(`ONECODE_LOCAL_SERVERS takes "none" or kind=http://host:port, with a kind of ${kinds}.`);
    });
}

/** `OLLAMA_HOST` may lack a scheme, a host or a port, and is often the address to listen on. */
export function ollamaAddress(value = ""): string {
  const given = value.trim();
  const url = given.includes("://") ? given : `http://${/:\d+$/.test(given) ? given : `${given}:11434`}`;
  return url.replace(/(?<=:\/\/)(?:0\.0\.0\.0|\[::\])?(?=[:/]|$)/, "127.0.0.1");
}

async function request(url: string, body: object | undefined): Promise<JsonObject> {
  try {
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(url, { ...post, redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS) });
    const value: unknown = await response.json();
    return response.ok && isObject(value) ? value : {};
  } catch {
    return {}; // Nothing listens there, or something else does.
  }
}

async function listOllama(get: Get): Promise<LocalModel[]> {
  const installed = objects((await get("/api/tags")).models);
  const loaded = installed.length > 0 ? objects((await get("/api/ps")).models) : [];
  const models = installed.map(async ({ name, capabilities, remote_host }) => {
    if (typeof name !== "string" || remote_host) return [];
    const shown = await get("/api/show", { model: name });
    const abilities = capabilities ?? shown.capabilities;
    if (Array.isArray(abilities) && !abilities.includes("tools")) return [];
    const configured = /^num_ctx\s+(\d+)/m.exec(String(shown.parameters))?.[1];
    return { id: name, window: size(loaded.find((model) => model.name === name)?.context_length ?? configured) };
  });
  return (await Promise.all(models)).flat();
}

async function listLmStudio(get: Get): Promise<LocalModel[]> {
  const current = objects((await get("/api/v1/models")).models);
  const models = current.length > 0 ? current : objects((await get("/api/v0/models")).data);
  return models.flatMap(({ key, id = key, type, loaded_instances, loaded_context_length }) => {
    if (typeof id !== "string" || (type !== "llm" && type !== "vlm")) return [];
    const config = objects(loaded_instances)[0]?.config;
    return { id, window: size(isObject(config) ? config.context_length : loaded_context_length) };
  });
}

async function listLlamaCpp(get: Get): Promise<LocalModel[]> {
  const models = objects((await get("/v1/models")).data).map(async ({ id, owned_by, status }) => {
    if (typeof id !== "string" || owned_by !== "llamacpp") return [];
    // A router would load the model to answer.
    const props = await get(status ? `/props?model=${encodeURIComponent(id)}&autoload=false` : "/props");
    const settings = props.default_generation_settings;
    return { id, window: size(isObject(settings) ? settings.n_ctx : undefined) };
  });
  return (await Promise.all(models)).flat();
}

function objects(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject).slice(0, MAX_MODELS) : [];
}

function size(value: unknown): number | undefined {
  return Number.isInteger(Number(value)) && Number(value) > 0 ? Number(value) : undefined;
}
