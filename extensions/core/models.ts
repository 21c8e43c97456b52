import { join } from "node:path";
import type { Api, Model } from "@earendil-works/pi-ai";
import {
  createAgentSessionFromServices,
  createAgentSessionServices,
  ModelRuntime,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import type { Host } from "./host.ts";

export const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

const ALIASES = ["sonnet", "opus", "haiku"] as const;
export type ModelAlias = (typeof ALIASES)[number];

/** The alias that `name` is, in any case and with or without Claude Code's `[1m]`. */
export function modelAlias(name: string): ModelAlias | undefined {
  return ALIASES.find((alias) => alias === withoutWindow(name).toLowerCase());
}

/** Drops Claude Code's `[1m]`: the catalog already gives each model its largest window. */
export function withoutWindow(name: string): string {
  return name.replace(/\[1m\]$/i, "");
}

/** The newest model of that family on one provider. Undefined when it has none: keep the present model then. */
export function resolveAlias<M extends Pick<Model<Api>, "id" | "provider">>(
  alias: ModelAlias,
  provider: string,
  models: readonly M[],
): M | undefined {
  const family = new RegExp(`claude.*(?<![a-z])${alias}(?![a-z])`, "i");
  return models
    .filter((model) => model.provider === provider && family.test(model.id))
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

export interface Catalog {
  readonly runtime: ModelRuntime;
  readonly piSettings: SettingsManager;
  /** What a new session would start with. */
  readonly defaultModel: Model<Api> | undefined;
}

/** The models as pi sees them before any session or extension. Uses no network. */
export async function loadCatalog({ cwd, paths, options }: Host): Promise<Catalog> {
  const piSettings = SettingsManager.create(cwd, paths.agent, { projectTrusted: options.trustProject ?? false });
  const runtime = await ModelRuntime.create({
    authPath: join(paths.agent, "auth.json"),
    modelsPath: join(paths.agent, "models.json"),
    allowModelNetwork: false,
  });
  // pi's choice of a first model is private, so ask a session that loads nothing and is never saved.
  const { defaultProvider, defaultModel } = { ...piSettings.getGlobalSettings(), ...piSettings.getProjectSettings() };
  const services = await createAgentSessionServices({
    cwd,
    agentDir: paths.agent,
    modelRuntime: runtime,
    settingsManager: SettingsManager.inMemory({ defaultProvider, defaultModel }),
    resourceLoaderOptions: {
      noExtensions: true,
      noSkills: true,
      noPromptTemplates: true,
      noThemes: true,
      noContextFiles: true,
    },
  });
  const { session } = await createAgentSessionFromServices({ services, sessionManager: SessionManager.inMemory(cwd) });
  const { model } = session;
  session.dispose();
  return { runtime, piSettings, defaultModel: model && runtime.hasConfiguredAuth(model.provider) ? model : undefined };
}
