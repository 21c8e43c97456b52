import { getCurrentTools } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { McpControls, McpServerStatus, SkillCommand } from "#core/controls";
import type { Core } from "#core/core";
import { messagesIn } from "#core/entries";
import type { ToolCall } from "#core/pipeline";
import type { PromptStep } from "#core/prompts";
import type { StartStep } from "#core/session";
import { installCommand } from "./command.ts";
import type { Source } from "./config/sources.ts";
import { fillForm } from "./form.ts";
import { qualifiedName } from "./names.ts";
import { createNews } from "./news.ts";
import { expandPrompts, promptCommands } from "./prompts.ts";
import { addResourceTools, isResourceTool } from "./resources.ts";
import type { Server, ServerState } from "./server.ts";
import type { Servers } from "./servers.ts";
import { adviceFor } from "./status.ts";
import { mirrorTools } from "./tools.ts";
import { installWaiting } from "./waiting.ts";

export interface McpNeeds {
  /** Whether a deny rule takes the tool away. One for a whole server takes its resources too. */
  isWithheld(tool: string): boolean;
  /** Opens the trust dialog. */
  review(): Promise<void>;
}

export interface Mcp {
  /** A pipeline step that holds a search until the servers which it may reach have connected. */
  awaitServers(call: ToolCall): Promise<void>;
  readonly start: StartStep;
  /** Connects what has been trusted since, and holds a script's prompt for the only tools that it has. */
  readonly catchUp: PromptStep;
  /** Answers `/mcp__server__prompt`. */
  readonly expand?: PromptStep;
  prompts(): Omit<SkillCommand, "kind">[];
  statuses(): McpServerStatus[];
  readonly controls: McpControls;
}

const CALLER_STATUS: Readonly<Record<ServerState["status"], McpServerStatus["status"]>> = {
  connecting: "pending",
  connected: "connected",
  failed: "failed",
  "needs-auth": "needs-auth",
  disabled: "disabled",
  unapproved: "disabled",
};

/** Gives a session the family's servers. */
export function installMcp(core: Core, servers: Servers, { isWithheld, review }: McpNeeds): Mcp {
  const visible = (): Server[] => servers.all().filter(({ config }) => !isWithheld(qualifiedName(config.name, "")));
  const mirror = mirrorTools(core, servers);
  let hasResourceTools = false;

  function offerResources(): void {
    if (!hasResourceTools) addResourceTools(core, () => visible().filter((server) => server.offer()?.hasResources));
    hasResourceTools = true;
  }

  function update(): void {
    mirror.update();
    if (servers.all().some((server) => server.offer()?.hasResources)) offerResources();
  }

  function recall({ sessionManager }: ExtensionContext): void {
    if (servers.all().length === 0) return;
    const messages = messagesIn(sessionManager.getBranch());
    const declared = getCurrentTools(messages.filter((message) => message.role === "system"));
    mirror.recall(declared);
    if (declared.some(({ name }) => isResourceTool(name))) offerResources();
  }

  // `/resume` draws the conversation before any server is known.
  if (core.can.draw) addResourceTools(core);

  const waiting = installWaiting(core, servers, update);
  const news = createNews(core, visible);
  // A child catches up at each delivery, so that nothing has to hear of its end.
  update();
  core.notices.poll((ctx) => {
    update();
    return news(ctx);
  });

  if (core.profile.kind === "main") {
    installCommand(core, servers, review);
    servers.showFormsWith((...form) => fillForm(core.ask, ...form));
    for (const listener of [update, waiting.declare, warnOfFailures(core, servers)]) servers.onChange(listener);
  }
  const refresh = core.profile.kind === "main" ? runServers(core, servers) : undefined;

  return {
    awaitServers: waiting.before,
    start(ctx) {
      refresh?.();
      if (refresh) recall(ctx);
    },
    async catchUp() {
      if (servers.all().some(({ config }) => config.held === "unapproved")) refresh?.();
      await waiting.waitForTools();
    },
    expand: refresh && expandPrompts(core, servers),
    prompts: () => promptCommands(servers),
    statuses: () => servers.all().map(statusOf),
    controls: controlsOf(servers),
  };
}

function statusOf(server: Server): McpServerStatus {
  return {
    name: server.config.name,
    status: CALLER_STATUS[server.state().status],
    scope: server.config.source.scope,
    error: adviceFor(server),
    tools: server.offer()?.tools.map(({ name, description }) => ({ name, description })),
  };
}

function controlsOf(servers: Servers): McpControls {
  async function after(name: string, step: "settled" | "connect"): Promise<McpServerStatus> {
    const server = servers.get(name);
    await server[step]();
    return statusOf(server);
  }
  return {
    settled: (name) => after(name, "settled"),
    reconnect: (name) => after(name, "connect"),
    readResource: async (name, uri) => servers.get(name).use((client, options) => client.readResource(uri, options)),
  };
}

/** The servers live as long as the main session. Gives the function that reads their configuration again. */
function runServers({ pi, session }: Core, servers: Servers): () => void {
  const refresh = (): void =>
    servers.refresh(
      pi.getMcpServers().map(
        ({ name, config, extensionPath }): Source => ({
          scope: "extension",
          dialect: "pi",
          file: extensionPath,
          entries: { [name]: config },
        }),
      ),
    );
  pi.on("mcp_servers_change", () => (session.notReady() ? undefined : refresh()));
  pi.on("session_shutdown", servers.close);
  return refresh;
}

function warnOfFailures({ family }: Core, servers: Servers): () => void {
  const warned = new WeakSet<Server>();
  return () => {
    for (const server of servers.all()) {
      const { status } = server.state();
      if (status === "connected") warned.delete(server);
      if ((status !== "failed" && status !== "needs-auth") || warned.has(server)) continue;
      warned.add(server);
      const what = status === "failed" ? "failed:" : "needs a sign-in.";
      family.warn(`MCP server "${server.config.name}" ${what} ${adviceFor(server)}`);
    }
  };
}
