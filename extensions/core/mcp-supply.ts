import type { CheckContext } from "./finding.ts";
import type { JsonObject } from "./json.ts";

/** MCP servers that another feature brings. They start without an approval of their own. */
export interface SuppliedServers {
  /** Goes before each name, as `plugin:demo:` does. */
  readonly prefix: string;
  /** Where they are written, for messages. */
  readonly file: string;
  /** Where a relative `command` or `cwd` starts. */
  readonly root: string;
  /** Expanded in the entries, and set for the servers' processes. */
  readonly variables: Readonly<Record<string, string>>;
  /** As in a `.mcp.json`, unchecked. The `mcpServers` wrapper is optional. */
  readonly servers: JsonObject;
}

/** It needs no session, and runs at every start: keep it quick. */
export type SupplyServers = (scope: CheckContext) => readonly SuppliedServers[];

/** The `mcpServers` of an agent's definition. */
export interface AgentServers {
  readonly file: string;
  /** Every server that it asks for: configured ones, and those of `entries`. */
  readonly names: readonly string[];
  /** Those that it defines itself, as in a `.mcp.json`, unchecked. They need no further approval. */
  readonly entries: JsonObject;
}
