/** One connection to one server. */

import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import {
  type AuthProvider,
  McpAuthRequiredError,
  McpClient,
  McpError,
  McpHttpError,
  McpInitializeRejectedError,
  type McpProtocolMode,
  McpSessionExpiredError,
  McpTimeoutError,
  STATELESS_PROTOCOL_VERSION,
  StreamableHttpTransport,
} from "@earendil-works/pi-mcp";
import { McpOAuthAuthorizationRequiredError, type OAuthChallenge } from "@earendil-works/pi-mcp/oauth";
import { errorCode, errorMessage } from "#core/errors";
import { isObject } from "#core/json";
import type { RemoteEndpoint } from "../config/entry.ts";
import type { ServerConfig } from "../config/load.ts";
import { clip } from "../text.ts";
import type { ClientContext } from "./context.ts";
import { hostedTransport } from "./hosted.ts";
import { oauthProvider, usesOAuth } from "./oauth.ts";
import { sseTransport } from "./sse.ts";
import { type Channel, stdioChannel } from "./stdio.ts";
import { resolveHeaders } from "./values.ts";

const MAX_ERROR_LENGTH = 1000;
/** What a legacy server answers to a POST at its event stream's address. */
const LEGACY_STATUSES: readonly number[] = [400, 404, 405];

export interface Failure {
  /** `expired`: the server has forgotten the session, and so did not run the request. */
  readonly kind: "needs-auth" | "expired" | "timeout" | "other";
  readonly reason: string;
}

export interface Connection {
  /** Rejects with an error that `explain` can read. */
  open(): Promise<McpClient>;
  explain(error: unknown): Failure;
  /** Also ends an `open` that is under way. */
  close(): Promise<void>;
}

export function createConnection(
  config: ServerConfig,
  context: ClientContext,
  onChallenge: (challenge: OAuthChallenge) => void,
): Connection {
  const { endpoint } = config;
  let client: McpClient | undefined;
  let channel: Channel | undefined;
  let oauth: Awaited<ReturnType<typeof oauthProvider>> | undefined;
  let isClosed = false;

  async function attempt(next: Channel, protocol: McpProtocolMode | undefined): Promise<McpClient> {
    if (isClosed) throw new Error("it was disconnected");
    const elicit = context.elicit?.();
    const folders = (): string[] => [...new Set([context.project().cwd, ...(context.directories?.() ?? [])])];
    channel = next;
    client = new McpClient({
      name: "onecode",
      version: context.host.installation.version,
      roots: () => folders().map((folder) => ({ uri: pathToFileURL(folder).href, name: basename(folder) })),
      capabilities: elicit && { elicitation: { form: {} } },
      protocol,
      connectTimeoutMs: 0, // The caller bounds the whole start, lists included.
    });
    if (elicit) {
      client.setRequestHandler("elicitation/create", (request, { signal }) =>
        isObject(request) && request.mode !== "url" ? elicit(config.name, request, signal) : { action: "decline" },
      );
    }
    await client.connect(next.transport);
    return client;
  }

  async function openRemote(remote: RemoteEndpoint): Promise<McpClient> {
    const { url, provider } = remote;
    const headers = await resolveHeaders(remote, config, context);
    if (usesOAuth({ headers, provider })) oauth = await oauthProvider(remote, config, context, onChallenge);
    const authProvider: AuthProvider | undefined = provider ? { token: () => context.providerToken(provider) } : oauth;
    const options = { url, headers, authProvider };
    const legacy = (): Promise<McpClient> => attempt({ transport: sseTransport(options) }, undefined);
    if (remote.transport === "sse") return legacy();
    return attempt({ transport: new StreamableHttpTransport(options) }, config.protocol).catch((error) => {
      const refusal = error instanceof McpInitializeRejectedError ? error.rejection : error;
      if (remote.isGuess && refusal instanceof McpHttpError && LEGACY_STATUSES.includes(refusal.status))
        return legacy();
      throw error;
    });
  }

  return {
    async open() {
      if (endpoint.transport === "sdk") {
        return attempt({ transport: hostedTransport(context.host, config.name) }, undefined);
      }
      if (endpoint.transport !== "stdio") return openRemote(endpoint);
      return attempt(await stdioChannel(endpoint, config, context), config.protocol).catch(async (error) => {
        // A server that speaks only the stateless revision may not survive an `initialize`.
        if (!(error instanceof McpInitializeRejectedError)) throw error;
        return attempt(await stdioChannel(endpoint, config, context), STATELESS_PROTOCOL_VERSION);
      });
    },
    explain(error) {
      if (error instanceof McpOAuthAuthorizationRequiredError || (oauth && error instanceof McpAuthRequiredError)) {
        return { kind: "needs-auth", reason: "it needs the user to sign in" };
      }
      if (error instanceof McpAuthRequiredError)
        return { kind: "other", reason: "it refused the credentials (HTTP 401)" };
      if (error instanceof McpSessionExpiredError) return { kind: "expired", reason: "it forgot the session" };
      if (error instanceof McpTimeoutError) return { kind: "timeout", reason: errorMessage(error) };
      // fetch says only that it failed.
      const cause = error instanceof TypeError && error.cause ? error.cause : undefined;
      const said = cause ? `it cannot be reached (${errorCode(cause) ?? errorMessage(cause)})` : errorMessage(error);
      const ending = error instanceof McpError ? undefined : channel?.ending?.();
      return { kind: "other", reason: clip(ending ?? said, MAX_ERROR_LENGTH) };
    },
    async close() {
      isClosed = true;
      await client?.close().catch(() => undefined); // It is gone either way.
      await oauth?.settled();
    },
  };
}
