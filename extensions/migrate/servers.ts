/** The MCP servers of Codex and opencode, as entries of our own `mcp.json`. */
import { join } from "node:path";
import { parse, TomlError } from "smol-toml";
import { readJsonObject } from "#core/config/json-file";
import type { OtherAgent } from "#core/config/other-agents";
import { readConfigText } from "#core/config/text-file";
import { errorMessage } from "#core/errors";
import { type JsonObject, objectOf } from "#core/json";

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const unlessEmpty = (table: JsonObject): JsonObject | undefined => (Object.keys(table).length > 0 ? table : undefined);

/** The keys that are translated. A server gets the whole environment here, so `env_vars` needs nothing. */
const CARRIED: Readonly<Record<OtherAgent, readonly string[]>> = {
  codex:
    `command args env env_vars cwd url enabled bearer_token bearer_token_env_var http_headers env_http_headers scopes
    tool_timeout_sec enabled_tools disabled_tools`.split(/\s+/),
  opencode: "type command environment cwd url headers oauth enabled".split(" "),
};

/** One agent's set-up, for every project or for one. */
export interface Origin {
  readonly agent: OtherAgent;
  readonly isProject: boolean;
  /** Its own folder comes last. */
  readonly folders: readonly string[];
}

export interface Translated {
  readonly name: string;
  /** Or why there is none. */
  readonly entry: JsonObject | string;
  /** The keys that the entry goes without. */
  readonly dropped: readonly string[];
}

/** A later folder wins. Throws if a file cannot be read, quoting none of it. */
export function serversIn(origin: Origin): Translated[] {
  const { agent, folders } = origin;
  const written: JsonObject =
    agent === "codex"
      ? Object.assign({}, ...folders.map((folder) => objectOf(codexConfig(folder).mcp_servers)))
      : opencodeServers(origin);
  const translate = agent === "codex" ? fromCodex : fromOpencode;
  return Object.entries(written).map(([name, entry]) => ({
    name,
    entry: translate(objectOf(entry)),
    dropped: Object.keys(objectOf(entry)).filter((key) => !CARRIED[agent].includes(key)),
  }));
}

/** The paths, as they are written, of the skills that Codex is told not to use. */
export function skillsOffIn(folder: string): string[] {
  return listIn(objectOf(codexConfig(folder).skills).config)
    .map(objectOf)
    .flatMap(({ path, enabled }) => (enabled === false && typeof path === "string" ? path : []));
}

function codexConfig(folder: string): JsonObject {
  const file = join(folder, "config.toml");
  try {
    return parse(readConfigText(file) ?? "");
  } catch (error) {
    const cause = error instanceof TomlError ? `line ${error.line} is not valid TOML` : errorMessage(error);
    throw new Error(`${file} cannot be read: ${cause}.`);
  }
}

/** A later file adds to an earlier one's entries. */
function opencodeServers({ folders, isProject }: Origin): JsonObject {
  const servers = new Map<string, JsonObject>();
  // In a project, `config.json` is some other program's file.
  const names = [...(isProject ? [] : ["config.json"]), "opencode.json", "opencode.jsonc"];
  for (const file of folders.flatMap((folder) => names.map((name) => join(folder, name)))) {
    for (const [name, entry] of Object.entries(objectOf(readJsonObject(file).mcp))) {
      servers.set(name, { ...servers.get(name), ...objectOf(entry) });
    }
  }
  return Object.fromEntries(servers);
}

function fromCodex(entry: JsonObject): JsonObject {
  const { command, args, env, cwd, url, enabled, bearer_token_env_var: bearer, tool_timeout_sec: seconds } = entry;
  const fromVariables = Object.entries(objectOf(entry.env_http_headers)).map(([header, name]) => [
    header,
    `\${${name}}`,
  ]);
  const headers = {
    ...objectOf(entry.http_headers),
    ...Object.fromEntries(fromVariables),
    ...(typeof entry.bearer_token === "string" && { Authorization: `Bearer ${entry.bearer_token}` }),
    ...(typeof bearer === "string" && { Authorization: `Bearer \${${bearer}}` }),
  };
  const toolExposure = Object.fromEntries([
    ...listIn(entry.enabled_tools).map((tool) => [tool, "deferred"]),
    ...listIn(entry.disabled_tools).map((tool) => [tool, "hidden"]),
  ]);
  const oauth = Array.isArray(entry.scopes) ? { scope: entry.scopes.join(" ") } : undefined;
  return {
    ...(url === undefined ? { command, args, env, cwd } : { type: "http", url, headers: unlessEmpty(headers), oauth }),
    enabled,
    timeout: typeof seconds === "number" ? Math.max(seconds, 1) * 1000 : undefined,
    exposure: Array.isArray(entry.enabled_tools) ? "hidden" : undefined,
    toolExposure: unlessEmpty(toolExposure),
    dialect: "claude",
  };
}

function fromOpencode(written: JsonObject): JsonObject | string {
  const text = JSON.stringify(written);
  if (text.includes("{file:")) return "it takes a value from a file, which an entry here cannot";
  const entry: JsonObject = JSON.parse(text.replace(/\{env:(\w+)\}/g, (_, name) => `\${${name}}`));
  const { url, headers, oauth, environment: env, cwd, enabled } = entry;
  const [command, ...args] = listIn(entry.command);
  if (url === undefined && command === undefined) return 'it has neither a "url" nor a list as its "command"';
  const endpoint =
    url === undefined ? { command, args, env, cwd } : { url, headers, oauth: unlessEmpty(objectOf(oauth)) };
  return { ...endpoint, enabled, dialect: "claude" };
}
