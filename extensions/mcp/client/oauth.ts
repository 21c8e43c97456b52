import { createHash } from "node:crypto";
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { mcpNamespace } from "@earendil-works/pi-mcp";
import {
  completeMcpSignIn,
  createMcpAuthProvider,
  listenForLoopbackSignIn,
  type McpAuthProvider,
  type McpOAuthClientOptions,
  type McpOAuthServerStore,
  type McpOAuthState,
  McpRefreshLockBusyError,
  type OAuthChallenge,
  startMcpSignIn,
  waitForLoopbackSignIn,
} from "@earendil-works/pi-mcp/oauth";
import lockfile from "proper-lockfile";
import { openInBrowser } from "#core/browser";
import { readJsonFile, updateJsonFile } from "#core/config/json-file";
import { errorCode } from "#core/errors";
import type { Host } from "#core/host";
import { isObject } from "#core/json";
import type { RemoteEndpoint } from "../config/entry.ts";
import type { ServerConfig } from "../config/load.ts";
import type { ClientContext } from "./context.ts";
import { resolveValues } from "./values.ts";

const LOCK = { realpath: false, stale: 20_000, retries: { retries: 250, factor: 1, minTimeout: 100 } };

export interface SignInPrompt {
  showUrl(url: string): void;
  /** For a browser on another machine: asks for the address that it ended on. No answer cancels. */
  askRedirect?(signal: AbortSignal): Promise<string | undefined>;
  readonly signal: AbortSignal;
}

/** pi's `mcp-auth.json`, in which tokens belong to a name and a URL together. */
function tokenStore(host: Host, name: string, url: string): McpOAuthServerStore & { clear(): Promise<void> } {
  const file = join(host.paths.agent, "mcp-auth.json");
  const key = `${mcpNamespace(name)}|${new URL(url)}`;
  async function write(value: McpOAuthState | undefined): Promise<void> {
    await chmod(file, 0o600).catch(() => undefined); // It does not exist yet, and is created so.
    await updateJsonFile(file, (current) => (value || key in current ? [{ path: [key], value }] : []));
  }
  return {
    load() {
      const read = readJsonFile(file);
      const state = read.status === "ok" ? read.value[key] : undefined;
      return isObject(state) && typeof state.serverUrl === "string"
        ? { ...state, serverUrl: state.serverUrl }
        : undefined;
    },
    save: write,
    clear: () => write(undefined),
    // Servers rotate refresh tokens, so two processes that refreshed at once would lose the grant.
    async withRefreshLock(refresh) {
      const path = `${file}-${createHash("sha256").update(key).digest("hex").slice(0, 16)}`;
      // The default for a lost lock throws from a timer, which would end the process.
      const release = await lockfile.lock(path, { ...LOCK, onCompromised: () => undefined }).catch((error) => {
        throw errorCode(error) === "ELOCKED" ? new McpRefreshLockBusyError() : error;
      });
      try {
        return await refresh();
      } finally {
        await release().catch(() => undefined); // It was taken over as stale.
      }
    },
  };
}

async function clientOptions(
  { url, oauth }: RemoteEndpoint,
  config: ServerConfig,
  context: ClientContext,
): Promise<McpOAuthClientOptions> {
  const { clientSecret, authServerMetadataUrl: metadata, ...rest } = oauth;
  const secret = await resolveValues(clientSecret ? { clientSecret } : {}, config, context);
  return {
    serverUrl: url,
    clientName: "onecode",
    store: tokenStore(context.host, config.name, url),
    settings: { ...rest, ...secret, authServerMetadataUrl: metadata ? new URL(metadata) : undefined },
  };
}

/** Sends the stored token and refreshes it. It never opens a browser. */
export async function oauthProvider(
  endpoint: RemoteEndpoint,
  config: ServerConfig,
  context: ClientContext,
  onChallenge: (challenge: OAuthChallenge) => void,
): Promise<McpAuthProvider> {
  const options = await clientOptions(endpoint, config, context);
  return createMcpAuthProvider({ ...options, settings: () => options.settings, onChallenge });
}

export function usesOAuth({ headers, provider }: Pick<RemoteEndpoint, "headers" | "provider">): boolean {
  return provider === undefined && !Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
}

function oauthEndpoint({ name, endpoint }: ServerConfig): RemoteEndpoint {
  if ("url" in endpoint && usesOAuth(endpoint)) return endpoint;
  throw new Error(`MCP server "${name}" does not use OAuth: its credentials are in its entry.`);
}

export async function signIn(
  config: ServerConfig,
  context: ClientContext,
  { showUrl, askRedirect, signal }: SignInPrompt,
  challenge: OAuthChallenge | undefined,
): Promise<void> {
  const client = await clientOptions(oauthEndpoint(config), config, context);
  const { callback, redirectUrl } = await listenForLoopbackSignIn(client);
  try {
    const options = { ...client, redirectUrl, challenge, signal };
    const authorization = await startMcpSignIn(options);
    if (authorization.kind === "authorized") return;
    const url = new URL(authorization.authorizationUrl);
    openInBrowser(url, context.host.env);
    showUrl(url.href);
    const response = await waitForLoopbackSignIn({
      callback,
      authorization,
      promptForRedirectUrl: askRedirect,
      signal,
    });
    await completeMcpSignIn({ ...options, authorization, response });
  } finally {
    await callback.close();
  }
}

export function signOut(config: ServerConfig, { host }: ClientContext): Promise<void> {
  return tokenStore(host, config.name, oauthEndpoint(config).url).clear();
}
