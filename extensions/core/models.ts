import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext, ModelRuntime } from "@earendil-works/pi-coding-agent";

export const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

/** The level that fits a budget of thinking tokens, by the budgets that pi gives its levels. */
export function levelWithin(tokens: number): (typeof THINKING_LEVELS)[number] {
  if (tokens >= 16_384) return "high";
  if (tokens >= 8192) return "medium";
  if (tokens >= 2048) return "low";
  return tokens > 0 ? "minimal" : "off";
}

export const ALIASES = ["sonnet", "opus", "haiku"] as const;
export type ModelAlias = (typeof ALIASES)[number];

/** Claude Code's name for opus in plan mode and sonnet otherwise. */
export const OPUS_PLAN = "opusplan";

/** The alias that `name` is, in any case and with or without Claude Code's `[1m]`. */
export function modelAlias(name: string): ModelAlias | undefined {
  return ALIASES.find((alias) => alias === withoutWindow(name).toLowerCase());
}

/** Drops Claude Code's `[1m]`: the catalog already gives each model its largest window. */
export function withoutWindow(name: string): string {
  return name.replace(/\[1m\]$/i, "");
}

/** Drops pi's `:high`. Any other colon is part of the id. */
export function withoutLevel(name: string): string {
  return name.replace(new RegExp(`:(?:${THINKING_LEVELS.join("|")})$`), "");
}

/** A model that the user has named for an alias, as with `ANTHROPIC_DEFAULT_HAIKU_MODEL`. */
export interface Pinned {
  readonly aliases?: readonly ModelAlias[];
}

type Named = Pick<Model<Api>, "id" | "provider"> & Pinned;

/** The pinned model, else the newest of that family, on one provider. Undefined when it has none: keep the present model then. */
export function resolveAlias<M extends Named>(
  alias: ModelAlias,
  provider: string,
  models: readonly M[],
): M | undefined {
  const own = models.filter((model) => model.provider === provider);
  return own.find(({ aliases }) => aliases?.includes(alias)) ?? newestOf(alias, own);
}

/** `name` is a family of Claude models, such as `opus`. */
export function newestOf<M extends Named>(name: string, models: readonly M[]): M | undefined {
  const family = new RegExp(`claude.*(?<![a-z])${name}(?![a-z])`, "i");
  return models
    .filter((model) => family.test(model.id))
    .toSorted((a, b) => versionOf(b.id) - versionOf(a.id) || a.id.length - b.id.length)[0];
}

/** 4.6 in `claude-sonnet-4-6`, `claude-4.6-sonnet` and `us.anthropic.claude-sonnet-4-6-20260101-v1:0`. */
function versionOf(id: string): number {
  const [, major = 0, minor = 0] = id.match(/claude\D*?(\d{1,2})(?!\d)(?:[-.](\d{1,2})(?!\d))?/i) ?? [];
  return Number(major) * 100 + Number(minor);
}

/** Where a provider's key comes from, in the words of the place where it can be changed. */
export function keySource({ source, label }: ReturnType<ModelRuntime["getProviderAuthStatus"]>): string {
  if (source === "runtime") return "--api-key";
  if (source === "stored") return "auth.json";
  return source?.startsWith("models_json") ? "models.json" : (label ?? "an extension or the environment");
}

const COMMON_PROVIDERS = ["anthropic", "openai", "google", "openrouter", "openai-codex", "github-copilot", "deepseek"];

/** Orders providers' ids: the common ones first, and the rest by alphabet. */
export function byFamiliarity(a: string, b: string): number {
  const rank = (id: string): number => (COMMON_PROVIDERS.includes(id) ? COMMON_PROVIDERS.indexOf(id) : 99);
  return rank(a) - rank(b) || Number(a > b) - Number(a < b);
}

/** The models and credentials of the process. pi keeps this field private. */
export function runtimeOf({ modelRegistry }: ExtensionContext): ModelRuntime {
  return (modelRegistry as unknown as { runtime: ModelRuntime }).runtime;
}

/** Undefined with no provider. pi then holds a placeholder, or a model that cannot be reached. */
export function modelInUse({ model, modelRegistry }: ExtensionContext): ExtensionContext["model"] {
  return model && modelRegistry.hasConfiguredAuth(model) ? model : undefined;
}
