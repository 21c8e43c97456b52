import { join } from "node:path";
import type { Api, Model } from "@earendil-works/pi-ai";
import {
  createAgentSessionFromServices,
  createAgentSessionServices,
  ModelRuntime,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { createSettings, type Settings } from "./config/settings.ts";
import { createTrust } from "./config/trust.ts";
import { type Gateways, readGateways } from "./gateways/index.ts";
import type { Host } from "./host.ts";
import { projectAt } from "./project.ts";

export interface Catalog {
  readonly runtime: ModelRuntime;
  readonly piSettings: SettingsManager;
  readonly gateways: Gateways;
  /** What a new session would start with. */
  readonly defaultModel: Model<Api> | undefined;
  /** The variable or setting that chose it, if one did. */
  readonly chosenBy?: string;
}

/** The models as pi sees them before any session or extension. Uses no network. */
export async function loadCatalog(host: Host): Promise<Catalog> {
  const { cwd, paths, options } = host;
  const piSettings = SettingsManager.create(cwd, paths.agent, { projectTrusted: options.trustProject ?? false });
  const runtime = await ModelRuntime.create({
    authPath: join(paths.agent, "auth.json"),
    modelsPath: join(paths.agent, "models.json"),
    allowModelNetwork: false,
  });
  const gateways = readGateways(host, ownSettings(host));
  for (const { provider } of gateways.routes) runtime.registerNativeProvider(provider);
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
  const isSaved = model !== undefined && model.provider === defaultProvider && model.id === defaultModel;
  const preferred = isSaved ? undefined : gateways.preferred(runtime.getAvailableSnapshot());
  const first = model && runtime.hasConfiguredAuth(model.provider) ? model : undefined;
  return { runtime, piSettings, gateways, defaultModel: preferred?.model ?? first, chosenBy: preferred?.source };
}

/** For keys that no project can set, which need no word from git about who wrote a file. */
export function ownSettings(host: Host, cwd = host.cwd): Settings {
  const project = projectAt(cwd);
  return createSettings(host, { project: () => project, trust: createTrust(host) });
}

/** Makes new sessions start with this model. */
export async function saveDefaultModel({ cwd, paths }: Host, { provider, id }: Model<Api>): Promise<void> {
  const settings = SettingsManager.create(cwd, paths.agent, { projectTrusted: false });
  settings.setDefaultModelAndProvider(provider, id);
  await settings.flush();
}
