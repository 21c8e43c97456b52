/** What the session offers: commands, agents, models and plugins. */
import { type Api, getSupportedThinkingLevels, type Model } from "@earendil-works/pi-ai";
import { isObject, type JsonObject } from "#core/json";
import { EVENTS } from "../../../../extensions/hooks/config.ts";
import { takeInventory } from "../../../../extensions/plugins/inventory.ts";
import { apiProviderOf } from "../api-provider.ts";
import { readPlugins } from "../setup.ts";
import { slashCommands } from "../stream.ts";
import type { Handlers, MainSession } from "./context.ts";

const CLAUDE_EFFORTS: readonly string[] = ["low", "medium", "high", "xhigh", "max"];

export const OFFER_REQUESTS: Handlers = {
  /** Its fields were taken in as it was read. */
  async initialize(request, context) {
    const { core, controls, setup } = context;
    if (typeof request.title === "string" && !core.pi.getSessionName()) core.pi.setSessionName(request.title);
    const events = new Set(setup.callbacks.map(({ event }) => event));
    return {
      ...commandsAndAgents(context),
      models: modelsOf(context),
      account: accountOf(context),
      available_output_styles: controls.outputStyles.reload(),
      output_style: controls.outputStyles.current(),
      pid: process.pid,
      current_permission_mode: controls.mode(),
      hooks_applied: true,
      hook_on_failure_supported: true,
      unsupported_hook_events: [...events.difference(new Set<string>(EVENTS))],
      ...(isObject(request.settings) && { settings_applied: true }),
      ...(isObject(request.mcpServers) && { mcp_servers_applied: true }),
      ...(Array.isArray(request.plugins) && { plugins_applied: pluginErrors(context) === 0 }),
    };
  },

  list_models: (_request, context) => ({ models: modelsOf(context) }),

  async reload_skills(_request, { controls }) {
    await controls.refresh();
    return { skills: controls.skills().map(({ kind: _kind, ...skill }) => skill) };
  },

  reload_output_styles: (_request, { controls }) => ({ available_output_styles: controls.outputStyles.reload() }),

  async reload_plugins(request, { setup, reload }) {
    const before = setup.pluginDirs;
    setup.pluginDirs = [...before, ...readPlugins(request.add_plugins)];
    const session = await reload().catch((error) => {
      setup.pluginDirs = before;
      throw error;
    });
    return {
      ...commandsAndAgents(session),
      plugins: session.controls.plugins().map(({ name, root, id }) => ({ name, path: root, source: id })),
      mcpServers: session.controls.mcpServers(),
      error_count: pluginErrors(session),
    };
  },
};

function commandsAndAgents({ core, controls }: MainSession): JsonObject {
  return {
    commands: slashCommands(core.pi, controls),
    agents: controls.agents.all().definitions.map(({ name, description }) => ({ name, description })),
  };
}

function pluginErrors({ core: { host, family } }: MainSession): number {
  const { installed } = takeInventory({ host, settings: family.settings, project: family.project() }, "enabled");
  return installed.filter(({ status }) => status === "broken").length;
}

/** A program may take the first for the model in use. */
function modelsOf({ ctx, controls }: MainSession): JsonObject[] {
  const describe = (model: Model<Api>): JsonObject => {
    const levels = getSupportedThinkingLevels(model).filter((level) => CLAUDE_EFFORTS.includes(level));
    return {
      value: `${model.provider}/${model.id}`,
      resolvedModel: model.id,
      displayName: model.name,
      description: model.provider,
      ...(levels.length > 0 && { supportsEffort: true, supportedEffortLevels: levels }),
    };
  };
  const initial = controls.initialModel();
  const first = initial && { ...describe(initial), value: "default", displayName: `Default (${initial.name})` };
  return [...(first ? [first] : []), ...ctx.modelRegistry.getAvailable().map(describe)];
}

function accountOf({ ctx: { model, modelRegistry } }: MainSession): JsonObject {
  if (!model) return {};
  const { label, source } = modelRegistry.getProviderAuthStatus(model.provider);
  return { apiKeySource: label ?? source, apiProvider: apiProviderOf(model.provider) };
}
