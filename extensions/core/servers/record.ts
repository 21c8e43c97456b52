/** Writes what a server says into pi's models.json, and keeps whatever else the user has written there. */
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type JsonEdit, readJsonValues, updateJsonFile } from "#core/config/json-file";
import { PLAIN_CHAT } from "#core/gateways/catalog";
import type { Host } from "#core/host";
import { isObject, type JsonObject, objectOf } from "#core/json";
import { isLoopback } from "#core/local-servers";
import { WORKABLE_CONTEXT } from "#core/model-roles";
import type { LocalServer } from "./find.ts";
import type { LocalModel } from "./probe.ts";

const MAX_REPLY_TOKENS = 16_384;
/** pi lists no provider that lacks a key. The server ignores it. */
const NO_KEY = "none";

const fileOf = ({ paths }: Host): string => join(paths.agent, "models.json");

/** Adds the model or corrects it, and gives the provider that it is under. */
export async function declareModel(host: Host, server: LocalServer, model: LocalModel): Promise<string> {
  let provider: string = server.kind;
  await updateJsonFile(fileOf(host), (values) => {
    provider = providerFor(host, server, values);
    const known = providerIn(values, provider);
    const own = ownEntry(known, model.id);
    const settings = {
      api: known.api ?? "openai-completions",
      apiKey: server.keyVariable ? `$${server.keyVariable}` : (known.apiKey ?? NO_KEY),
      baseUrl: server.baseUrl,
      compat: { ...PLAIN_CHAT, ...(isObject(known.compat) && known.compat) },
    };
    const entry = {
      id: model.id,
      ...(!own?.entry.contextWindow && limits(WORKABLE_CONTEXT)),
      ...factsOf(model, own?.entry),
    };
    const path = ["providers", provider];
    const added = Array.isArray(known.models)
      ? { path: [...path, "models", -1], value: entry }
      : { path: [...path, "models"], value: [entry] };
    return [
      ...edits(path, known, settings),
      ...(own ? edits([...path, "models", own.index], own.entry, entry) : [added]),
    ];
  });
  return provider;
}

/** Corrects a declared model's window, and adds the facts that it lacks. False if the file was right already. */
export async function correctModel(host: Host, provider: string, model: LocalModel): Promise<boolean> {
  function corrections(values: JsonObject): JsonEdit[] {
    const own = ownEntry(providerIn(values, provider), model.id);
    if (!own) return [];
    const { window, id } = model;
    const lacking: LocalModel = {
      id,
      window,
      vision: "input" in own.entry ? undefined : model.vision || undefined,
      thinking: "reasoning" in own.entry || !model.thinking?.reasoning ? undefined : model.thinking,
    };
    return edits(["providers", provider, "models", own.index], own.entry, factsOf(lacking, own.entry));
  }
  // Nearly always nothing has changed, and then no lock is taken.
  if (corrections(readJsonValues(fileOf(host))).length === 0) return false;
  await updateJsonFile(fileOf(host), corrections);
  return true;
}

/** A provider's name is used again for a new address only if it has no key that would go there. */
function providerFor(host: Host, { kind, baseUrl }: LocalServer, values: JsonObject): string {
  const { baseUrl: before, apiKey = NO_KEY, headers } = providerIn(values, kind);
  const hasKey = apiKey !== NO_KEY || headers || kind in readJsonValues(join(host.paths.agent, "auth.json"));
  const url = new URL(baseUrl);
  const isSame = typeof before !== "string" || URL.parse(before)?.origin === url.origin;
  const hasMoved = !hasKey && isLoopback(String(before)) && isLoopback(baseUrl);
  return kind !== "server" && (isSame || hasMoved) ? kind : `${kind}@${url.host.replace(/[^\w.]+/g, "-")}`;
}

function factsOf({ window, vision, tools, thinking }: LocalModel, own: JsonObject = {}): JsonObject {
  return {
    ...(window && window !== own.contextWindow && limits(window)),
    ...(vision !== undefined && { input: vision ? ["text", "image"] : ["text"] }),
    // pi ignores this one.
    ...(tools !== undefined && { tools }),
    ...thinking,
    ...(thinking?.compat && { compat: { ...(isObject(own.compat) && own.compat), ...thinking.compat } }),
  };
}

function limits(tokens: number): JsonObject {
  return { contextWindow: tokens, maxTokens: Math.min(MAX_REPLY_TOKENS, Math.ceil(tokens / 4)) };
}

function edits(path: JsonEdit["path"], before: JsonObject, after: JsonObject): JsonEdit[] {
  return Object.entries(after).flatMap(([key, value]) =>
    isDeepStrictEqual(before[key], value) ? [] : { path: [...path, key], value },
  );
}

/** Not by `valueAt`: a provider's name can hold dots. */
function providerIn(values: JsonObject, provider: string): JsonObject {
  return objectOf(objectOf(values.providers)[provider]);
}

function ownEntry({ models }: JsonObject, id: string): { index: number; entry: JsonObject } | undefined {
  if (!Array.isArray(models)) return undefined;
  const index = models.findIndex((model) => isObject(model) && model.id === id);
  return index < 0 ? undefined : { index, entry: models[index] };
}
