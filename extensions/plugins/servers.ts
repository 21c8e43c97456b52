import type { SuppliedServers } from "#core/mcp-supply";
import type { Plugin } from "#core/plugin";

export function serversOf(plugins: readonly Plugin[]): SuppliedServers[] {
  return plugins.flatMap(({ name, root, env, mcpServers }) =>
    mcpServers.map(({ file, value }) => ({ prefix: `plugin:${name}:`, file, root, variables: env, servers: value })),
  );
}
