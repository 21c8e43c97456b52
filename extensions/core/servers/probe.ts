/** What each kind of model server says about its models. */
import { isObject, type JsonObject, objectOf } from "#core/json";
import type { ServerKind } from "#core/local-servers";

/** A fact that the server does not give is undefined. */
export interface LocalModel {
  readonly id: string;
  /** The context window that the server uses for it, which is seldom the most that the model could take. */
  readonly window?: number;
  readonly largestWindow?: number;
  readonly vision?: boolean;
  readonly tools?: boolean;
  /** The fields of models.json that say whether it reasons, and how to ask for that. */
  readonly thinking?: { readonly reasoning: boolean; readonly thinkingLevelMap?: object; readonly compat?: object };
}

/** A reply's JSON, or `{refused: status}` after a failure. With a body it is a POST. */
export type Get = (path: string, body?: object, timeoutMs?: number) => Promise<JsonObject>;

/** A server that the user has named may be busy, or far away. */
const TIMEOUT_MS = 10_000;
/** For an address at which there may be no server. Every start or set-up would wait this long for it. */
export const GLANCE_MS = 2000;
const LOAD_TIMEOUT_MS = 120_000;
/** Where each model takes a request of its own. */
const MAX_MODELS = 50;
const LEVELS = ["minimal", "low", "medium", "high", "xhigh", "max"];

/** `baseUrl` is the address for chat. A server's other paths start above its `/v1`. */
export function connectTo(
  baseUrl: string,
  { key, signal, waitMs = TIMEOUT_MS }: { key?: string; signal?: AbortSignal; waitMs?: number } = {},
): Get {
  const root = baseUrl.replace(/(\/v1)?\/*$/, "");
  return async (path, body, timeoutMs = waitMs) => {
    try {
      const response = await fetch(root + path, {
        ...(body && { method: "POST", body: JSON.stringify(body) }),
        headers: key ? { authorization: `Bearer ${key}` } : {},
        redirect: "error",
        signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]),
      });
      const text = await response.text();
      return response.ok ? objectOf(JSON.parse(text)) : { ...errorIn(text), refused: response.status };
    } catch {
      return { refused: 0 }; // Nothing listens there, or something else does.
    }
  };
}

function errorIn(text: string): JsonObject {
  return { error: /"error":"([^"]*)"/.exec(text)?.[1] };
}

/** Each lists the chat models, or only the one with that id. It lists none for another kind of server. */
export const LISTERS: Readonly<Record<ServerKind, (get: Get, id?: string) => Promise<LocalModel[]>>> = {
  ollama: listOllama,
  lmstudio: listLmStudio,
  "llama-server": listLlamaCpp,
  vllm: async (get, id) => listed(objects((await get("/v1/models")).data).filter(isOwnedBy("vllm")), id),
  server: async (get, id) => listed(objects((await get("/v1/models")).data ?? (await get("/models")).data), id),
};

/** Ollama tells a model's window only while it is loaded. This is how the next request would load it. */
export async function loadOllama(get: Get, model: string): Promise<void> {
  await get("/api/generate", { model, stream: false }, LOAD_TIMEOUT_MS);
}

/** Adds a model to Ollama that shares another's weights, since a chat request cannot ask for a window. Gives its name. */
export async function copyWithWindow(get: Get, from: string, window: number): Promise<string> {
  const model = `${from.includes(":") ? from : `${from}:latest`}-${Math.floor(window / 1000)}k`.replace(
    ":latest-",
    ":",
  );
  const reply = await get(
    "/api/create",
    { model, from, parameters: { num_ctx: window }, stream: false },
    LOAD_TIMEOUT_MS,
  );
  if (reply.status !== "success") throw new Error(`Ollama did not create ${model}: ${reply.error ?? "no answer"}.`);
  return model;
}

async function listOllama(get: Get, only?: string): Promise<LocalModel[]> {
  const installed = objects((await get("/api/tags")).models).filter(
    ({ name, remote_host }) => !remote_host && (only === undefined || name === only || name === `${only}:latest`),
  );
  const loaded = installed.length > 0 ? objects((await get("/api/ps")).models) : [];
  const models = installed.slice(0, MAX_MODELS).map(async ({ name, capabilities }): Promise<LocalModel[]> => {
    if (typeof name !== "string") return [];
    const shown = await get("/api/show", { model: name });
    const abilities = capabilities ?? shown.capabilities;
    const has = (ability: string) => (Array.isArray(abilities) ? abilities.includes(ability) : undefined);
    // Ollama refuses every request with tools for such a model.
    if (has("tools") === false) return [];
    const info = objectOf(shown.model_info);
    const thinks = has("thinking");
    return [
      {
        id: only ?? name,
        window: size(
          loaded.find((model) => model.name === name)?.context_length ??
            /^num_ctx\s+(\d+)/m.exec(String(shown.parameters))?.[1],
        ),
        largestWindow: size(info[`${info["general.architecture"]}.context_length`]),
        vision: has("vision"),
        tools: has("tools"),
        thinking: thinks === undefined ? undefined : byEffort(thinks, "none"),
      },
    ];
  });
  return (await Promise.all(models)).flat();
}

async function listLmStudio(get: Get, only?: string): Promise<LocalModel[]> {
  const current = objects((await get("/api/v1/models")).models);
  const models = current.length > 0 ? current : objects((await get("/api/v0/models")).data);
  return models.flatMap(({ key, id = key, type, loaded_instances, loaded_context_length, capabilities }) => {
    if (typeof id !== "string" || (type !== "llm" && type !== "vlm") || id !== (only ?? id)) return [];
    const { vision, trained_for_tool_use, reasoning } = objectOf(capabilities);
    const options = objectOf(reasoning).allowed_options;
    const off = Array.isArray(options) && !options.includes("off") ? null : "none";
    return {
      id,
      window: size(objectOf(objects(loaded_instances)[0]?.config).context_length ?? loaded_context_length),
      vision: type === "vlm" || flag(vision),
      tools: flag(trained_for_tool_use),
      thinking: isObject(capabilities) ? byEffort(Boolean(reasoning), off) : undefined,
    };
  });
}

async function listLlamaCpp(get: Get, only?: string): Promise<LocalModel[]> {
  const served = objects((await get("/v1/models")).data).filter(isOwnedBy("llamacpp"));
  // Unless it is a router, the server answers to any name with the one model that it has now.
  const chosen = served.filter(({ id, status }) => !status || id === (only ?? id)).slice(0, MAX_MODELS);
  const models = chosen.map(async ({ id, status, architecture }): Promise<LocalModel> => {
    // A router would load the model to answer.
    const props = await get(status ? `/props?model=${encodeURIComponent(String(id))}&autoload=false` : "/props");
    const inputs = objectOf(architecture).input_modalities;
    return {
      id: only ?? String(id),
      window: size(objectOf(props.default_generation_settings).n_ctx),
      vision: flag(objectOf(props.modalities).vision) ?? (Array.isArray(inputs) ? inputs.includes("image") : undefined),
      tools: flag(objectOf(props.chat_template_caps).supports_tools),
      thinking: byTemplate(props),
    };
  });
  return Promise.all(models);
}

/** The list of the OpenAI API has only ids. Servers add the rest under these names. */
function listed(entries: readonly JsonObject[], only?: string): LocalModel[] {
  return entries.flatMap(({ id, max_model_len, context_length, context_window, max_input_tokens, ...more }) => {
    if (typeof id !== "string" || id !== (only ?? id)) return [];
    const inputs = objectOf(more.architecture).input_modalities;
    const takes = Array.isArray(more.supported_parameters) ? more.supported_parameters : undefined;
    return {
      id,
      window: size(max_model_len ?? context_length ?? context_window ?? max_input_tokens),
      vision: Array.isArray(inputs) ? inputs.includes("image") : undefined,
      tools: takes?.includes("tools"),
      thinking: takes && byEffort(takes.includes("reasoning_effort"), null),
    };
  });
}

/** Through `reasoning_effort`, of which only low, medium and high are taken everywhere. */
function byEffort(reasoning: boolean, off: string | null): LocalModel["thinking"] {
  return reasoning ? { reasoning, thinkingLevelMap: { off, minimal: null } } : { reasoning };
}

/** llama.cpp hands the request's variables to the chat template, and only the template says which it reads. */
function byTemplate({ chat_template: template, chat_template_caps: caps }: JsonObject): LocalModel["thinking"] {
  if (typeof template !== "string") return undefined;
  const stated = objectOf(caps).reasoning_effort_levels;
  const hasSwitch = template.includes("enable_thinking");
  const graded = template.includes("reasoning_effort") ? ["low", "medium", "high"] : [];
  const levels = Array.isArray(stated) && stated.length > 0 ? stated : graded;
  if (levels.length === 0 && !hasSwitch) return { reasoning: false };
  const offered = levels.length > 0 ? levels : ["medium"];
  return {
    reasoning: true,
    thinkingLevelMap: {
      ...(hasSwitch ? {} : { off: levels.includes("none") ? "none" : null }),
      ...Object.fromEntries(LEVELS.map((level) => [level, offered.includes(level) ? level : null])),
    },
    compat: {
      thinkingFormat: "chat-template",
      chatTemplateKwargs: {
        enable_thinking: { $var: "thinking.enabled" },
        ...(levels.length > 0 && { reasoning_effort: { $var: "thinking.effort" } }),
      },
    },
  };
}

function isOwnedBy(owner: string): (entry: JsonObject) => boolean {
  return ({ id, owned_by }) => typeof id === "string" && owned_by === owner;
}

function objects(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}

function flag(value: unknown): boolean | undefined {
  return typeof value === "boolean" ? value : undefined;
}

function size(value: unknown): number | undefined {
  return Number.isInteger(Number(value)) && Number(value) > 0 ? Number(value) : undefined;
}
