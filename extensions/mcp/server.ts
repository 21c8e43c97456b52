import type { McpClient, McpRequestOptions } from "@earendil-works/pi-mcp";
import type { OAuthChallenge } from "@earendil-works/pi-mcp/oauth";
import { unlessAborted } from "#core/abort";
import { type Connection, createConnection, type Failure } from "./client/connect.ts";
import type { ClientContext } from "./client/context.ts";
import { type SignInPrompt, signIn, signOut } from "./client/oauth.ts";
import { followOffer, type Offer } from "./client/offer.ts";
import type { ServerConfig } from "./config/load.ts";
import { createPatience, type Patience } from "./patience.ts";

const CONNECT_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 120_000;
const RELIST_WAIT_MS = 2000;
/** Node fires a longer timer at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export type ServerState =
  | { readonly status: "connecting" | "connected" | "disabled" | "unapproved" }
  | { readonly status: "failed" | "needs-auth"; readonly reason: string };

/** One configured server, through all of its connections. */
export interface Server {
  readonly config: ServerConfig;
  state(): ServerState;
  /** What it offered last. That outlasts a crash, so that the next call can start it again. */
  offer(): Offer | undefined;
  /** Resolves once it is no longer connecting, whatever came of that. */
  settled(): Promise<void>;
  /** Sends requests, connecting first if need be. What it throws is fit for the model. */
  use<T>(run: (client: McpClient, options: McpRequestOptions) => Promise<T>, signal?: AbortSignal): Promise<T>;
  /** Ends any connection and makes a new one, unless the server is held. Resolves as `settled` does. */
  connect(): Promise<void>;
  signIn(prompt: SignInPrompt): Promise<void>;
  signOut(): Promise<void>;
  close(): Promise<void>;
}

interface Live {
  readonly client: McpClient;
  /** Resolves once the changes that the server has announced are read. */
  listed(): Promise<void>;
}

/** Resolves when the work does, or earlier when the signal aborts. */
export async function untilAborted(work: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  // The caller looks at the signal, and at the server's state.
  await unlessAborted(work, signal).catch(() => undefined);
}

function timeLimit(...choices: (number | string | undefined)[]): number {
  return Math.min(MAX_TIMEOUT_MS, choices.map(Number).find((ms) => ms > 0) ?? MAX_TIMEOUT_MS);
}

/** The state of a server, and its one connection at a time. */
function createLink(config: ServerConfig, context: ClientContext, onChange: () => void) {
  let state: ServerState = { status: config.held ?? "connecting" };
  let offer: Offer | undefined;
  let current: { connection?: Connection; live?: Live } = {};
  let connecting = Promise.resolve();
  let challenge: OAuthChallenge | undefined;

  function enter(next: ServerState): void {
    state = next;
    onChange();
  }

  async function end(next: ServerState): Promise<void> {
    const { connection } = current;
    current = {};
    enter(next);
    await connection?.close();
  }

  const fail = ({ kind, reason }: Failure): Promise<void> =>
    end({ status: kind === "needs-auth" ? kind : "failed", reason });

  async function open(mine: typeof current): Promise<void> {
    if (current !== mine) return;
    const connection = createConnection(config, context, (asked) => {
      challenge = asked;
    });
    mine.connection = connection;
    const failIfCurrent = (error: unknown): void => void (current === mine && fail(connection.explain(error)));
    const limit = timeLimit(context.env().MCP_TIMEOUT, CONNECT_TIMEOUT_MS);
    const late = new Error(`it did not answer within ${limit / 1000} s (MCP_TIMEOUT sets the limit)`);
    const timer = setTimeout(failIfCurrent, limit, late).unref();
    try {
      const client = await connection.open();
      const { settled } = followOffer(client, (next) => {
        if (current !== mine) return;
        offer = next;
        if (mine.live) onChange();
      });
      await settled();
      if (current !== mine) return;
      client.onClose(() => failIfCurrent(new Error("it closed the connection")));
      mine.live = { client, listed: settled };
      enter({ status: "connected" });
    } catch (error) {
      failIfCurrent(error);
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    state: () => state,
    offer: () => offer,
    challenge: () => challenge,
    current: () => current,
    settled: () => connecting,
    end,
    fail,
    connect(): Promise<void> {
      const { connection } = current;
      const mine = {};
      current = mine;
      // The old process may hold a port or a lock that the new one needs.
      connecting = Promise.resolve(connection?.close()).then(() => open(mine));
      enter({ status: "connecting" });
      return connecting;
    },
  };
}

function patiently(context: ClientContext, patience: Patience): ClientContext {
  return {
    ...context,
    elicit() {
      const elicit = context.elicit?.();
      return (
        elicit &&
        ((name, request, signal) => patience.during((idle) => elicit(name, request, AbortSignal.any([signal, idle]))))
      );
    },
  };
}

export function createServer(config: ServerConfig, context: ClientContext, onChange: () => void): Server {
  const patience = createPatience();
  const link = createLink(config, patiently(context, patience), onChange);
  const title = `MCP server "${config.name}"`;
  const isOff = (): boolean => ["disabled", "unapproved"].includes(link.state().status);
  const connect = async (): Promise<void> => (isOff() ? undefined : link.connect());

  async function settled(): Promise<void> {
    while (link.state().status === "connecting") await link.settled();
  }

  async function ready(signal: AbortSignal | undefined): Promise<Live & { connection: Connection }> {
    if ("reason" in link.state()) void connect();
    await untilAborted(settled(), signal);
    signal?.throwIfAborted();
    const { live, connection } = link.current();
    if (live && connection) return { ...live, connection };
    const state = link.state();
    const why = "reason" in state ? state.reason : `it is ${state.status}`;
    throw new Error(`${title} is not connected: ${why}\nThe user can manage it with /mcp.`);
  }

  async function use<T>(
    run: (client: McpClient, options: McpRequestOptions) => Promise<T>,
    signal?: AbortSignal,
    isRetry = false,
  ): Promise<T> {
    const { client, connection, listed } = await ready(signal);
    const timeoutMs = timeLimit(config.timeoutMs, context.env().MCP_TOOL_TIMEOUT, CALL_TIMEOUT_MS);
    const limit = patience.begin(timeoutMs);
    try {
      const stops = AbortSignal.any([limit.signal, ...(signal ? [signal] : [])]);
      const result = await run(client, { signal: stops, timeoutMs: 0, onProgress: limit.renew }).finally(limit.end);
      // A call that adds tools is followed by a request that should list them.
      await untilAborted(listed(), AbortSignal.timeout(RELIST_WAIT_MS));
      return result;
    } catch (error) {
      signal?.throwIfAborted();
      const failure = connection.explain(error);
      const isCurrent = link.current().connection === connection;
      if (isCurrent && (failure.kind === "expired" || failure.kind === "needs-auth")) {
        void (failure.kind === "expired" ? connect() : link.fail(failure));
      }
      if (failure.kind === "expired" && !isRetry) return use(run, signal, true);
      if (failure.kind === "needs-auth") throw new Error(`${title} needs the user to sign in, with /mcp.`);
      const unknown = "The request may or may not have taken effect.";
      if (limit.signal.aborted) throw new Error(`${title} did not answer within ${timeoutMs / 1000} s. ${unknown}`);
      if (client.connectionState === "connected") throw new Error(`${title} failed: ${failure.reason}`);
      throw new Error(`${title} went away: ${failure.reason}\n${unknown} The next call connects again.`);
    }
  }

  return {
    config,
    state: link.state,
    offer: () => (isOff() ? undefined : link.offer()),
    settled,
    use,
    connect: () => connect().then(settled),
    async signIn(prompt) {
      if (isOff()) throw new Error(`${title} is ${link.state().status}.`);
      await settled();
      await signIn(config, context, prompt, link.challenge());
      await connect();
    },
    async signOut() {
      await signOut(config, context);
      if (!isOff()) await link.fail({ kind: "needs-auth", reason: "it was signed out" });
    },
    close: () => link.end({ status: "disabled" }),
  };
}
