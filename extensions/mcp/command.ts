import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { plainLine } from "#core/safe-text";
import { complete } from "#ui/complete";
import { showServers } from "./panel.ts";
import type { Server } from "./server.ts";
import type { Servers } from "./servers.ts";
import { formatServers } from "./status.ts";

const SIGN_IN_MS = 300_000;
const ACTIONS = ["reconnect", "enable", "disable", "login", "logout"] as const;
export type Action = (typeof ACTIONS)[number];

/** `review` opens the trust dialog. */
export function installCommand({ pi, host, family, can }: Core, servers: Servers, review: () => Promise<void>): void {
  async function act(action: Action, server: Server, ctx: ExtensionContext): Promise<void> {
    const { name } = server.config;
    if (action === "reconnect") await server.connect();
    else if (action === "logout") await server.signOut();
    else if (action === "disable") await servers.setEnabled(name, false);
    else if (action === "enable") await servers.setEnabled(name, true);
    else if (!can.reachUser) throw new Error(`Sign in with "onecode mcp login ${name}".`);
    else {
      await server.signIn({
        signal: AbortSignal.timeout(SIGN_IN_MS),
        showUrl: (url) => family.tell(`Sign in to ${name} in your browser:\n${url}`),
        askRedirect: (signal) =>
          ctx.ui.input(`Waiting for ${plainLine(name)}. Or paste the address that the browser ends on:`, "", {
            signal,
          }),
      });
    }
  }

  async function perform(action: Action, name: string, ctx: ExtensionContext): Promise<void> {
    await act(action, servers.get(name), ctx);
    if (action === "enable" && servers.get(name).state().status === "unapproved") {
      await review();
      servers.refresh();
    }
    await servers.get(name).settled();
    family.tell(formatServers([servers.get(name)], host));
  }

  async function run(line: string, ctx: ExtensionContext): Promise<void> {
    servers.refresh();
    const [, word, name] = /^(\S+)\s*(.*)$/s.exec(line.trim()) ?? [];
    if (word !== undefined) {
      const action = ACTIONS.find((each) => each === word);
      if (!action || !name) throw new Error(`Usage: /mcp [${ACTIONS.join("|")} <server>]`);
      return perform(action, name, ctx);
    }
    if (!can.draw) {
      if (!can.reachUser) await Promise.all(servers.all().map((server) => server.settled()));
      return family.tell(formatServers(servers.all(), host));
    }
    const chosen = await showServers(ctx.ui, host, servers, (action, server) => act(action, server, ctx));
    if (chosen) await perform(chosen.action, chosen.name, ctx);
  }

  pi.registerCommand("mcp", {
    description: "Show and manage MCP servers",
    getArgumentCompletions(typed) {
      const withServer = (action: string): string[] =>
        servers.all().map(({ config }) => `${action} ${plainLine(config.name)}`);
      return complete(typed.includes(" ") ? ACTIONS.flatMap(withServer) : ACTIONS, typed);
    },
    handler: (line, ctx) => run(line, ctx).catch((error) => family.tell(errorMessage(error), "error")),
  });
}
