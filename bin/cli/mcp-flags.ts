import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseJsonObject, readJsonFile } from "#core/config/json-file";
import type { Arguments, Flag } from "./arguments.ts";

const isJson = (value: string): boolean => value.trimStart().startsWith("{");

function readConfig(value: string): Arguments {
  const file = isJson(value) ? "--mcp-config" : resolve(value);
  const read = isJson(value) ? parseJsonObject(value) : readJsonFile(file);
  if (read.status === "ok") return { mcpConfigs: [{ file, values: read.value }] };
  if (read.status === "missing") throw new Error(`${file} does not exist.`);
  throw new Error(`${isJson(value) ? "The JSON" : file} cannot be read: ${read.problem}.`);
}

export const MCP_FLAGS: readonly Flag[] = [
  {
    usage: "--mcp-config <file|json...>",
    help: "More MCP servers for this run",
    isItem: (word) => isJson(word) || /^\S+\.json$/.test(word) || existsSync(word),
    read: readConfig,
  },
  {
    usage: "--strict-mcp-config",
    help: "Use only the servers of --mcp-config",
    read: () => ({ strictMcpConfig: true }),
  },
  { usage: "--no-mcp", help: "Connect no MCP servers", read: () => ({ noMcp: true }) },
];
