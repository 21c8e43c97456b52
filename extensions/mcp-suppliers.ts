import type { SupplyServers } from "#core/mcp-supply";

/** The features that bring MCP servers. Sessions, `onecode mcp` and the doctor all read this. */
export const MCP_SUPPLIERS: readonly SupplyServers[] = [];
