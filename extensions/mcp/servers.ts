import { saveSetting } from "#core/config/save";
import type { Family } from "#core/family";
import type { AgentServers, SupplyServers } from "#core/mcp-supply";
import type { Elicit } from "#core/supplied";
import type { ClientContext } from "./client/context.ts";
import { type Configured, loadServers } from "./config/load.ts";
import type { Source } from "./config/sources.ts";
import { fold } from "./names.ts";
import { createServer, type Server } from "./server.ts";
import { SWITCHES } from "./settings.ts";

/** A family's servers. Every session in it uses the same connections. */
export interface Servers {
  all(): readonly Server[];
  /** By name, in any spelling. Throws, naming those that there are. */
  get(name: string): Server;
  /** Reads the configuration, and starts or stops whatever has changed. It waits for no server. */
  refresh(registered?: readonly Source[]): void;
  /** Starts those of an agent's servers that the family lacks. They are the caller's to close. */
  startOwn(agent: AgentServers): Server[];
  /** Saves the choice for this project, and applies it. */
  setEnabled(name: string, enabled: boolean): Promise<void>;
  /** Sets how a server's form reaches the user. Call it before any server connects. */
  showFormsWith(show: Elicit): void;
  /** Returns the way to stop listening. */
  onChange(listener: () => void): () => void;
  close(): Promise<void>;
}

export function findServer<T>(all: readonly T[], nameOf: (server: T) => string, name: string): T {
  const found = all.find((server) => fold(nameOf(server)) === fold(name));
  if (found) return found;
  const known = all.length > 0 ? `There are: ${all.map(nameOf).join(", ")}.` : "None is configured.";
  throw new Error(`There is no MCP server "${name}". ${known}`);
}

export function createServers(
  family: Family,
  suppliers: readonly SupplyServers[],
  directories: () => readonly { readonly path: string }[],
): Servers {
  let showForm: Elicit | undefined;
  const { host, settings, trust } = family;
  const context: ClientContext = {
    host,
    project: family.project,
    env: family.env,
    providerToken: async (provider) => family.mainContext()?.modelRegistry.getApiKeyForProvider(provider),
    directories: () => directories().map(({ path }) => path),
    elicit: () => host.frontend.supplied?.elicit ?? (host.frontend.can.ask("questions") ? showForm : undefined),
  };
  const listeners = new Set<() => void>();
  let servers: Server[] = [];
  let fromExtensions: readonly Source[] = [];

  function changed(): void {
    for (const listener of listeners) listener();
  }

  function load(...more: SupplyServers[]): Configured {
    const scope = { host, project: family.project(), settings, trust, env: family.env() };
    const loaded = loadServers({ ...scope, suppliers: [...suppliers, ...more], registered: fromExtensions });
    for (const { level, message, fix } of loaded.findings) if (level !== "info") family.warnOnce(`${message} ${fix}`);
    return loaded;
  }

  function startOwn({ file, names, entries }: AgentServers): Server[] {
    const supplied = { prefix: "", file, root: family.project().cwd, variables: {}, servers: { mcpServers: entries } };
    const configs = load(() => [supplied]).servers;
    for (const name of names.filter((name) => !configs.some((config) => fold(config.name) === fold(name)))) {
      family.warnOnce(
        `${file} asks for the MCP server "${name}", which is not configured or not allowed in this session.`,
      );
    }
    const own = configs.filter(({ source }) => source.file === file).map((one) => createServer(one, context, changed));
    for (const server of own) void server.connect();
    return own;
  }

  function refresh(registered = fromExtensions): void {
    fromExtensions = registered;
    const loaded = load();
    const before = new Map(servers.map((server) => [JSON.stringify(server.config), server]));
    const next = loaded.servers.map(
      (config) => before.get(JSON.stringify(config)) ?? createServer(config, context, changed),
    );
    const [added, removed] = [new Set(next).difference(new Set(servers)), new Set(servers).difference(new Set(next))];
    // Listeners hear of each step, and must not meet a server that has yet to be told to connect.
    servers = next.filter((server) => !added.has(server));
    for (const server of removed) void server.close();
    for (const server of added) void server.connect();
    servers = next;
    changed();
  }

  return {
    all: () => servers,
    get: (name) => findServer(servers, ({ config }) => config.name, name),
    refresh,
    startOwn,
    async setEnabled(name, value) {
      await saveSetting(family, "local", [...SWITCHES.key.split("."), name], value);
      refresh();
    },
    showFormsWith(show) {
      showForm = show;
    },
    onChange(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    async close() {
      listeners.clear();
      await Promise.all(servers.splice(0).map((server) => server.close()));
    },
  };
}
