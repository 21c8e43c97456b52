/** From an entry as it is written to one that can be connected. */

import { type McpOAuthConfig, type McpProtocolMode, validateMcpServerConfig } from "@earendil-works/pi-mcp";
import { isObject, type JsonObject } from "#core/json";
import type { Env } from "#core/process";
import { matchesWildcard } from "#core/wildcard";
import type { Source } from "./sources.ts";

type Strings = Readonly<Record<string, string>>;

export interface LocalEndpoint {
  readonly transport: "stdio";
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Strings;
  readonly cwd?: string;
}

export interface RemoteEndpoint {
  readonly transport: "http" | "sse";
  /** The entry names no type, so a server that refuses Streamable HTTP is tried as a legacy one. */
  readonly isGuess: boolean;
  readonly url: string;
  readonly headers: Strings;
  /** A command that prints more headers as JSON. */
  readonly headersHelper?: string;
  readonly oauth: McpOAuthConfig;
  /** The model provider whose credential is sent. */
  readonly provider?: string;
}

export interface Entry {
  /** An `sdk` server runs inside the host program. */
  readonly endpoint: LocalEndpoint | RemoteEndpoint | { readonly transport: "sdk" };
  readonly description?: string;
  readonly timeoutMs?: number;
  readonly protocol?: McpProtocolMode;
  readonly exposure: unknown;
  readonly toolExposure: JsonObject;
  /** Variables that it names, which are not set and have no default. */
  readonly unset: readonly string[];
  /** The values that are written as `!command`. One that a variable gave is never run. */
  readonly commands: readonly string[];
}

const VARIABLE = /\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
const BARE_VARIABLE = /\$([A-Za-z_]\w*)/g;
const HTTP_TYPES = /^(streamable[-_]?)?http$/i;
/** Other clients count `timeout` in seconds or in milliseconds. Nobody means less than a second. */
const MILLISECONDS_FROM = 1000;

/** As in Claude Code, a default is for an unset variable, not an empty one, and an unset one stays as it is written. */
function expand(text: string, env: Env, unset: Set<string>): string {
  return text.replace(VARIABLE, (written, name: string, fallback?: string) => {
    const value = (Object.hasOwn(env, name) ? env[name] : undefined) ?? fallback;
    if (value === undefined) unset.add(name);
    return value ?? written;
  });
}

/** Returns the entry with its variables expanded, or what is wrong with it. That never quotes a value. */
export function readEntry(written: unknown, place: Source, env: Env): Entry | string {
  if (!isObject(written)) return "it is not an object";
  // One that was copied into a file of pi's keeps its meaning: a password with a `$` or a `!` is just text.
  const source: Source = written.dialect === "claude" ? { ...place, dialect: "claude" } : place;
  const unset = new Set<string>();
  const commands: string[] = [];
  const variables = { ...env, ...source.variables };
  const text = (value: unknown): unknown => {
    if (typeof value === "number" || typeof value === "boolean") return String(value);
    return typeof value === "string" ? expand(value, variables, unset) : (value ?? undefined);
  };
  // The `$` of a password names no variable that is set.
  const braced = (bare: string, name: string): string => {
    if (Object.hasOwn(variables, name)) return `\${${name}}`;
    unset.add(name);
    return bare;
  };
  const secret = (value: unknown): unknown => {
    if (source.dialect !== "pi" || typeof value !== "string") return text(value);
    if (!value.startsWith("!")) return text(value.replace(BARE_VARIABLE, braced));
    commands.push(value);
    return value;
  };
  const secrets = (values: unknown): unknown =>
    isObject(values)
      ? Object.fromEntries(Object.entries(values).map(([key, value]) => [key, secret(value)]))
      : text(values);

  const { type, args, oauth, timeout, auth, headersHelper, toolExposure, description } = written;
  if (type === "sdk" && source.scope === "flag") {
    // The program has brought these tools for this very run, so the model need not search for them.
    const listing = { exposure: "direct", toolExposure: {}, unset: [], commands: [] };
    return { ...listing, endpoint: { transport: "sdk" }, timeoutMs: toMilliseconds(timeout, source) };
  }
  const isHttp = typeof type === "string" && HTTP_TYPES.test(type);
  if (type != null && !isHttp && type !== "sse" && type !== "stdio") return "its type is not stdio, http or sse";
  const checked = validateMcpServerConfig("server", {
    type: isHttp || type === "sse" ? "http" : (type ?? undefined),
    command: text(written.command),
    args: Array.isArray(args) ? args.map(text) : text(args),
    env: secrets(written.env),
    cwd: text(written.cwd),
    url: text(written.url),
    headers: secrets(written.headers),
    oauth: isObject(oauth)
      ? { ...oauth, clientId: text(oauth.clientId), clientSecret: secret(oauth.clientSecret) }
      : undefined,
    protocol: source.dialect === "pi" ? written.protocol : undefined,
  });
  if (checked.kind === "invalid") {
    const hint = unset.size > 0 ? ` (not set: ${[...unset].join(", ")})` : "";
    return checked.error.replace(/^server "server"(: )?/, (_, colon) => (colon ? "" : "it")) + hint;
  }

  const common = {
    description: typeof description === "string" ? description : undefined,
    timeoutMs: toMilliseconds(timeout, source),
    protocol: checked.config.protocol,
    exposure: written.alwaysLoad === true ? "direct" : written.exposure,
    toolExposure: isObject(toolExposure) ? toolExposure : {},
    unset: [...unset],
    commands,
  };
  if (checked.kind === "stdio") {
    const { command, args = [], env = {}, cwd } = checked.config;
    if (!command.trim()) return "its command is empty";
    return { ...common, endpoint: { transport: "stdio", command, args, env, cwd } };
  }
  const { url, headers = {}, oauth: client = {} } = checked.config;
  const provider = source.dialect === "pi" && isObject(auth) ? String(auth.provider) : undefined;
  const problem = urlProblem(new URL(url), provider, source);
  if (problem) return problem;
  const helper = text(headersHelper);
  const endpoint: RemoteEndpoint = {
    transport: type === "sse" ? "sse" : "http",
    isGuess: type == null,
    url,
    headers,
    headersHelper: typeof helper === "string" ? helper : undefined,
    oauth: client,
    provider,
  };
  return { ...common, endpoint };
}

function urlProblem(url: URL, provider: string | undefined, { scope }: Source): string | undefined {
  if (url.username || url.password) return "its url holds a password: send that in an Authorization header";
  if (provider === undefined) return undefined;
  if (scope !== "user") return "only your own mcp.json may send a provider's credential (auth)";
  const isPrivate = url.protocol === "https:" || ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname);
  return isPrivate ? undefined : "a provider's credential (auth) is sent only over https";
}

function toMilliseconds(timeout: unknown, { dialect }: Source): number | undefined {
  if (typeof timeout !== "number" || timeout <= 0) return undefined;
  return dialect === "claude" && timeout >= MILLISECONDS_FROM ? timeout : timeout * 1000;
}

/** `*` stands for any text. */
export function matchesPattern(pattern: string, text: string): boolean {
  return matchesWildcard(pattern.split("*"), text);
}

/** pi's `exposure` and `toolExposure`: an exact name wins, then the first pattern, then the server's own value. */
export function exposureOf({ exposure, toolExposure }: Entry, tool: string): "direct" | "deferred" | "hidden" {
  const key = Object.hasOwn(toolExposure, tool)
    ? tool
    : Object.keys(toolExposure).find((pattern) => matchesPattern(pattern, tool));
  const value = key === undefined ? exposure : toolExposure[key];
  return value === "direct" || value === "hidden" ? value : "deferred";
}
