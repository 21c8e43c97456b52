/** Builds a child's pi session. The two private members of pi that this takes are named here and nowhere else. */

import {
  type AgentSession,
  type BuildSystemPromptOptions,
  createAgentSession,
  createExtensionRuntime,
  DefaultResourceLoader,
  type ExtensionContext,
  type ExtensionFactory,
  type ExtensionRuntime,
  type LoadExtensionsResult,
  type ResourceLoader,
  type SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { runtimeOf } from "#core/models";
import type { ModelChoice } from "./models.ts";
import { sharedExtensions } from "./other-extensions.ts";

interface LoaderInside {
  loadExtensionFactories(runtime: ExtensionRuntime): Promise<Omit<LoadExtensionsResult, "runtime">>;
}

export type PromptParts = Pick<
  BuildSystemPromptOptions,
  "customPrompt" | "appendSystemPrompt" | "contextFiles" | "skills" | "sections"
>;

export interface SessionSpec extends ModelChoice {
  readonly cwd: string;
  readonly store: SessionManager;
  readonly prompt: PromptParts;
  readonly factory: ExtensionFactory;
}

/** Shares the parent's providers, settings and trust, and looks for nothing on disk. Throws if onecode fails to load. */
export async function openSession(parent: Core, ctx: ExtensionContext, spec: SessionSpec): Promise<AgentSession> {
  const { cwd, model, effort, store, prompt, factory } = spec;
  const agentDir = parent.host.paths.agent;
  // A child never waits for a user, so there is no cache to keep warm.
  const settings = { ...parent.pi.getSettings(), cacheWarming: "off" as const };
  const settingsManager = SettingsManager.inMemory(settings, { projectTrusted: ctx.isProjectTrusted() });

  // The public `reload` would search the disk for packages and skills again, for each child.
  const extensionFactories = [{ name: "onecode", factory, hidden: true }];
  const loader = new DefaultResourceLoader({ cwd, agentDir, settingsManager, extensionFactories });
  const runtime = createExtensionRuntime();
  const loaded = await (loader as unknown as LoaderInside).loadExtensionFactories(runtime);
  if (loaded.errors[0]) throw new Error(`The agent could not be set up: ${loaded.errors[0].error}`);

  // Ours comes last, as in the main session, so the gate judges an input after the others have changed it.
  const extensions = [...sharedExtensions(ctx), ...loaded.extensions];
  const { session } = await createAgentSession({
    cwd,
    agentDir,
    model,
    thinkingLevel: effort,
    modelRuntime: runtimeOf(ctx),
    settingsManager,
    sessionManager: store,
    resourceLoader: fixedResources({ ...loaded, extensions, runtime }, prompt),
  });
  await session.bindExtensions({ onError: ({ error }) => parent.family.warn(`A step in a subagent failed: ${error}`) });
  return session;
}

/** pi's `dispose` alone would tell no feature. */
export async function closeSession(session: AgentSession): Promise<void> {
  await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
  session.dispose();
}

function fixedResources(extensions: LoadExtensionsResult, prompt: PromptParts): ResourceLoader {
  return {
    getExtensions: () => extensions,
    getSkills: () => ({ skills: prompt.skills ?? [], diagnostics: [] }),
    getPrompts: () => ({ prompts: [], diagnostics: [] }),
    getThemes: () => ({ themes: [], diagnostics: [] }),
    getAgentsFiles: () => ({ agentsFiles: prompt.contextFiles ?? [] }),
    getSystemPrompt: () => prompt.customPrompt,
    getSystemPromptSource: () => undefined,
    getAppendSystemPrompt: () => (prompt.appendSystemPrompt ? [prompt.appendSystemPrompt] : []),
    getAppendSystemPromptSources: () => [],
    extendResources: () => undefined,
    reload: async () => undefined,
  };
}
