import { Readable, Writable } from "node:stream";
import { setImmediate as nextTick } from "node:timers/promises";
import {
  type AgentApp,
  type AgentContext,
  type ClientContext,
  type InitializeRequest,
  type InitializeResponse,
  ndJsonStream,
  PROTOCOL_VERSION,
} from "@agentclientprotocol/sdk";
import type { Host } from "#core/host";
import { EXIT, onEndSignal, warn } from "../../cli/exit.ts";
import { agentWith, protocolError } from "./errors.ts";
import { type SessionProcess, startSessionProcess } from "./session-process.ts";
import { deleteSession, listSessions, realFolder } from "./stored.ts";

/** The SDK cannot read on after a longer line, so this is far above any prompt. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const LOGIN = "login";

/** `onecode acp`: serves the editor on stdio until it leaves, and hands each session's messages to that session's process. */
export async function serve(host: Host, flags: readonly string[]): Promise<never> {
  if (process.stdin.isTTY) warn("This command is for an editor to run. It waits for Agent Client Protocol messages.");
  const sessions = createSessions(host, flags);
  const stream = ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream, {
    maxMessageBytes: MAX_MESSAGE_BYTES,
  });
  const connection = route(host, sessions).connect(stream);
  const signalled = new Promise<number>((resolve) => onEndSignal((signal) => resolve(EXIT[signal])));
  const status = await Promise.race([signalled, connection.closed.then(() => EXIT.done)]);
  await sessions.closeAll();
  await nextTick();
  process.exit(status);
}

function route(host: Host, sessions: Sessions): AgentApp {
  return agentWith({
    initialize({ params }) {
      sessions.greet(params);
      return introduce(host, params);
    },
    authenticate({ params }) {
      if (params.methodId !== LOGIN) throw protocolError("invalid", 'To sign in, run "onecode auth login".');
    },
    "session/new": ({ params, client }) =>
      sessions.create(params.cwd, client, (session) => session.request("session/new", params)),
    "session/load": ({ params, client }) =>
      sessions.reopen(params, client, (session) => session.request("session/load", params)),
    "session/resume": ({ params, client }) =>
      sessions.reopen(params, client, (session) => session.request("session/resume", params)),
    "session/prompt": ({ params, signal }) =>
      sessions.call(params, (session) => session.request("session/prompt", params, { cancellationSignal: signal })),
    "session/set_mode": ({ params }) => sessions.call(params, (session) => session.request("session/set_mode", params)),
    "session/set_config_option": ({ params }) =>
      sessions.call(params, (session) => session.request("session/set_config_option", params)),
    async "session/close"({ params: { sessionId } }) {
      if (!(await sessions.close(sessionId))) throw notOpen(sessionId);
    },
    "session/list": ({ params }) => listSessions(host, params),
    async "session/delete"({ params: { sessionId } }) {
      await sessions.close(sessionId);
      await deleteSession(host, sessionId);
    },
  }).onNotification("session/cancel", ({ params }) =>
    sessions.call(params, (session) => session.notify("session/cancel", params)).catch(() => undefined),
  );
}

function introduce({ installation }: Host, { clientCapabilities }: InitializeRequest): InitializeResponse {
  const login = { type: "terminal", id: LOGIN, name: "Sign in to a provider" } as const;
  return {
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: "onecode", title: "onecode", version: installation.version },
    authMethods: clientCapabilities?.auth?.terminal ? [{ ...login, args: ["--login"] }] : [],
    agentCapabilities: {
      loadSession: true,
      promptCapabilities: { image: true, embeddedContext: true },
      mcpCapabilities: { http: true, sse: true },
      sessionCapabilities: { list: {}, resume: {}, close: {}, delete: {}, additionalDirectories: {} },
    },
  };
}

type Request<T> = (session: ClientContext) => Promise<T>;

interface Sessions {
  /** Keeps what the editor can do, for the sessions that start later. */
  greet(hello: InitializeRequest): void;
  create<T extends { sessionId: string }>(cwd: string, editor: AgentContext, request: Request<T>): Promise<T>;
  /** A session that is open already keeps its process, and with that its background work. */
  reopen<T>(which: { sessionId: string; cwd: string }, editor: AgentContext, request: Request<T>): Promise<T>;
  call<T>(which: { sessionId: string }, request: Request<T>): Promise<T>;
  /** False if it is not open. */
  close(sessionId: string): Promise<boolean>;
  closeAll(): Promise<unknown>;
}

function createSessions(host: Host, flags: readonly string[]): Sessions {
  const running = new Set<SessionProcess>();
  const byId = new Map<string, SessionProcess>();
  const closing = new Map<string, Promise<void>>();
  let hello: InitializeRequest | undefined;

  function start(cwd: string, editor: AgentContext): SessionProcess {
    const greeting = hello;
    if (!greeting) throw protocolError("invalid", "Send initialize first.");
    const started = startSessionProcess(host, flags, cwd, editor);
    running.add(started);
    void started.ended.then(() => {
      running.delete(started);
      for (const [id, each] of byId) if (each === started) byId.delete(id);
    });
    // The request that follows it reports a process that has failed.
    started.call((session) => session.request("initialize", greeting)).catch(() => undefined);
    return started;
  }

  function open<T>(started: SessionProcess, request: Request<T>): Promise<T> {
    return started.call(request).catch(async (error) => {
      await started.stop();
      throw error;
    });
  }

  return {
    greet(params) {
      hello = params;
    },
    async create(cwd, editor, request) {
      const started = start(realFolder(cwd), editor);
      const response = await open(started, request);
      byId.set(response.sessionId, started);
      return response;
    },
    async reopen({ sessionId, cwd }, editor, request) {
      const folder = realFolder(cwd);
      await closing.get(sessionId);
      const known = byId.get(sessionId);
      if (known && known.cwd !== folder) throw protocolError("invalid", `That session belongs to ${known.cwd}.`);
      if (known) return known.call(request);
      const started = start(folder, editor);
      byId.set(sessionId, started);
      return open(started, request);
    },
    call: ({ sessionId }, request) => byId.get(sessionId)?.call(request) ?? Promise.reject(notOpen(sessionId)),
    async close(sessionId) {
      const stopped = byId.get(sessionId)?.stop() ?? closing.get(sessionId);
      if (!stopped) return false;
      byId.delete(sessionId);
      closing.set(sessionId, stopped);
      await stopped;
      closing.delete(sessionId);
      return true;
    },
    closeAll: () => Promise.all([...running].map((each) => each.stop())),
  };
}

function notOpen(sessionId: string): Error {
  return protocolError("missing", `No session with the id "${sessionId}" is open. Load it, or start a new one.`);
}
