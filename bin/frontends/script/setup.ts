import type { Controls } from "#core/controls";
import type { Core } from "#core/core";
import { isObject, type JsonObject, objectOf } from "#core/json";
import type { CallbackHook, Supplied } from "#core/supplied";
import { callbackHooks } from "../../../extensions/hooks/callbacks.ts";
import { entriesIn } from "../../../extensions/mcp/config/sources.ts";
import { namespaceOf, qualifiedName } from "../../../extensions/mcp/names.ts";
import { definitionsFromJson } from "../../../extensions/subagents/definition.ts";
import type { Arguments } from "../../cli/arguments.ts";
import type { Channel } from "./channel.ts";

/** What the program has set, with `initialize` or a later request. It outlasts a session. */
export interface Setup extends Supplied {
  isInitialized?: boolean;
  systemPrompt?: string;
  appendSystemPrompt?: string;
  planModeInstructions?: string;
  agents?: JsonObject;
  /** The program's own hooks. */
  callbacks: readonly CallbackHook[];
  settings?: JsonObject;
  pluginDirs: readonly string[];
  skills?: readonly string[];
  /** The servers that onecode is to start or call, from `initialize`. They stay for the run. */
  launchServers: JsonObject;
  /** Those that `mcp_set_servers` replaces: its own, and the ones inside the program. */
  dynamicServers: JsonObject;
  readonly mcpSwitches: Map<string, boolean>;
  /** By server, the mode that its calls are held to where the session's own would not ask. */
  readonly mcpModes: Map<string, "default" | "auto">;
  /** By name, where the messages of a connected server inside the program go. */
  readonly receivers: Map<string, (message: JsonObject) => void>;
  isVerbatim?: boolean;
}

const listOf = (value: unknown): unknown[] => [value ?? []].flat();
const textOf = (value: unknown): string => listOf(value).join("\n\n");

/**
 * Takes in an `initialize`. A field that is not named here only hints or tunes. Throws, and changes nothing, if going
 * on without a field would change what runs.
 */
export function readInitialize(request: JsonObject, setup: Setup, channel: Channel): void {
  if (Object.keys(objectOf(request.toolAliases)).length > 0) {
    throw new Error("onecode does not support the SDK option toolAliases, without which other tools would run.");
  }
  const callbacks = readHooks(objectOf(request.hooks), channel);
  callbackHooks(callbacks);
  const agents = isObject(request.agents) ? request.agents : undefined;
  definitionsFromJson(agents ?? {});
  const pluginDirs = readPlugins(request.plugins);
  const configs = objectOf(request.sdkMcpServerConfigs);
  const hosted = listOf(request.sdkMcpServers).map((name) => [name, { ...objectOf(configs[`${name}`]), type: "sdk" }]);
  const isFirst = !setup.isInitialized;
  Object.assign(setup, {
    isInitialized: true,
    systemPrompt: textOf(request.systemPrompt),
    appendSystemPrompt: textOf(request.appendSystemPrompt),
    planModeInstructions: textOf(request.planModeInstructions),
    agents,
    callbacks,
    skills: Array.isArray(request.skills) ? request.skills.map(String) : undefined,
    dynamicServers: { ...Object.fromEntries(hosted), ...setup.dynamicServers },
  } satisfies Partial<Setup>);
  // A repeated `initialize` must not undo what later requests have changed.
  if (!isFirst) return;
  if (isObject(request.settings)) setup.settings = { ...request.settings, ...setup.settings };
  setup.launchServers = objectOf(request.mcpServers);
  setup.pluginDirs = [...setup.pluginDirs, ...pluginDirs];
}

/** The folders of the SDK's `plugins` option. */
export function readPlugins(plugins: unknown): string[] {
  return listOf(plugins).map((plugin) => {
    const { type, path, skipMcpDiscovery } = objectOf(plugin);
    if (type !== "local" || typeof path !== "string") throw new Error('A plugin must be {"type": "local", "path": …}.');
    if (skipMcpDiscovery)
      throw new Error(`onecode does not support skipMcpDiscovery, and would start ${path}'s servers.`);
    return path;
  });
}

function readHooks(table: JsonObject, channel: Channel): CallbackHook[] {
  return Object.entries(table).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group) => {
      const { matcher, hookCallbackIds: ids, timeout, onFailure } = objectOf(group);
      if (!Array.isArray(ids)) throw new Error(`Each ${event} entry of "hooks" needs a list of "hookCallbackIds".`);
      return ids.map(
        (id): CallbackHook => ({
          id: String(id),
          event,
          matcher,
          timeoutSeconds: Number(timeout) > 0 ? Number(timeout) : undefined,
          blocksOnFailure: onFailure === "block",
          call: (input, signal) =>
            channel.request(
              { subtype: "hook_callback", callback_id: id, input, tool_use_id: input.tool_use_id },
              signal,
            ),
        }),
      );
    }),
  );
}

/** Every server that the program has given, on the command line too. */
export function serversOf(setup: Setup, { mcpConfigs = [] }: Arguments): JsonObject {
  const flagged = mcpConfigs.map(({ values }) => entriesIn(values));
  return Object.assign({}, ...flagged, setup.mcpServers);
}

export function createSetup(channel: Channel, args: Arguments): Setup {
  const toolsWith = (policy: string): string[] =>
    Object.entries(serversOf(setup, args)).flatMap(([server, entry]) =>
      listOf(objectOf(entry).tools)
        .map(objectOf)
        .flatMap((tool) => (tool.permission_policy === policy ? qualifiedName(server, String(tool.name)) : [])),
    );
  const setup: Setup = {
    callbacks: [],
    pluginDirs: [],
    launchServers: {},
    dynamicServers: {},
    mcpSwitches: new Map(),
    mcpModes: new Map(),
    receivers: new Map(),
    get hooks() {
      return [...setup.callbacks, ...[...setup.mcpModes].map(([server, mode]) => holdToMode(server, mode))];
    },
    get mcpServers() {
      return { ...setup.launchServers, ...setup.dynamicServers };
    },
    get rules() {
      return { deny: toolsWith("always_deny"), ask: toolsWith("always_ask") };
    },
    async elicit(mcp_server_name, { message, requestedSchema: requested_schema }, signal) {
      const request = { subtype: "elicitation", mcp_server_name, message, mode: "form", requested_schema };
      const { action, content } = (await channel.request(request, signal)) ?? {};
      if (action === "accept") return { action, content: objectOf(content) };
      return { action: action === "decline" ? action : "cancel" };
    },
    connectMcp(server_name, receive) {
      setup.receivers.set(server_name, receive);
      return {
        async send(message, signal) {
          const reply = await channel.request({ subtype: "mcp_message", server_name, message }, signal);
          if (!reply) throw new Error("the program that runs it has closed its input");
          // The SDKs acknowledge a notification with a reply of their own making.
          if ("id" in message && "method" in message) receive(objectOf(reply.mcp_response));
        },
        close: () => void (setup.receivers.get(server_name) === receive && setup.receivers.delete(server_name)),
      };
    },
  };
  return setup;
}

/** Makes a server's calls ask in the modes that are looser than `mode`. */
function holdToMode(server: string, mode: "default" | "auto"): CallbackHook {
  const looser: readonly unknown[] = mode === "auto" ? ["bypassPermissions"] : ["bypassPermissions", "auto"];
  const ask = {
    hookEventName: "PreToolUse",
    permissionDecision: "ask",
    permissionDecisionReason: `the host program holds ${server} to the ${mode} mode`,
  };
  return {
    id: `mode of ${server}`,
    event: "PreToolUse",
    matcher: `^${namespaceOf(server)}__`,
    call: async (input) => (looser.includes(input.permission_mode) ? { hookSpecificOutput: ask } : {}),
  };
}

/** Brings into a main session the parts that no feature reads. */
export function applySetup({ pi, notices }: Core, controls: Controls, setup: Setup): void {
  if (setup.agents) controls.agents.define(setup.agents);
  pi.on("before_agent_start", ({ systemPromptOptions: options }) => {
    if (setup.systemPrompt) options.customPrompt = setup.systemPrompt;
    if (setup.appendSystemPrompt)
      options.appendSystemPrompt = `${options.appendSystemPrompt}\n\n${setup.appendSystemPrompt}`.trim();
  });
  let wasPlanning = false;
  notices.poll((_ctx, occasion) => {
    const isDue = controls.mode() === "plan" && (occasion === "prompt" || !wasPlanning);
    wasPlanning = controls.mode() === "plan";
    return isDue && setup.planModeInstructions ? `How to plan here:\n${setup.planModeInstructions}` : undefined;
  });
}
