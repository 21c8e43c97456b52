import type { SupplyServers } from "#core/mcp-supply";
import { enabledPlugins } from "./plugins/doctor.ts";
import { serversOf } from "./plugins/servers.ts";

/** The features that bring MCP servers, for `onecode mcp` and the doctor. A session has read its plugins already. */
export const MCP_SUPPLIERS: readonly SupplyServers[] = [(scope) => serversOf(enabledPlugins(scope))];
