import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import type { ClientCapabilities, ConfigurationParams, InitializeResult } from "vscode-languageserver-protocol";
import { valueAt } from "#core/config/json-file";
import { errorMessage } from "#core/errors";
import type { Processes } from "#core/process";
import type { ServerLaunch } from "./built-in.ts";

const REQUEST_SECONDS = 60;
const STDERR_CHARS = 300;

const CAPABILITIES: ClientCapabilities = {
  window: { workDoneProgress: true },
  workspace: { configuration: true, workspaceFolders: true, didChangeWatchedFiles: {} },
  textDocument: {
    synchronization: { didSave: true },
    publishDiagnostics: { versionSupport: true },
    diagnostic: { dynamicRegistration: true },
  },
};

/** A running server and the JSON-RPC link to it. */
export interface Connection {
  /** Rejects with the server's error, or when it has ended. One that does not answer in time is stopped. */
  request<R>(method: string, params: object): Promise<R>;
  notify(method: string, params: object): void;
  /** Resolves with how it ended. */
  readonly ended: Promise<string>;
  stop(): Promise<void>;
}

/** Gets each notification and request from the server that the connection does not deal with. */
export type Listener = (method: string, params: unknown) => void;

export async function connect(
  processes: Processes,
  launch: ServerLaunch,
  root: string,
  listen: Listener,
): Promise<Connection> {
  const rpc = await import("vscode-jsonrpc/node");
  const { child, exited, stop } = processes.start(launch.file, launch.args, { cwd: root, env: launch.env ?? {} });
  const { stdin, stdout, stderr } = child;
  if (!stdin || !stdout) throw new Error("it could not be given pipes");
  let said = "";
  let readError = "";
  stderr?.on("data", (chunk: Buffer) => {
    said = (said + chunk.toString()).slice(-STDERR_CHARS);
  });
  const writer = new rpc.StreamMessageWriter(stdin);
  // The library leaves the rejection of a failed write unhandled. The server's exit is what gets reported.
  const write = writer.write.bind(writer);
  writer.write = (message) => write(message).catch(() => undefined);
  const reader = new rpc.StreamMessageReader(stdout);
  const link = rpc.createMessageConnection(reader, writer);
  const ended = exited
    .then(
      ({ code, signal }) =>
        [`it ended with ${signal ?? `code ${code}`}`, said.trim() || readError].filter(Boolean).join(": "),
      errorMessage,
    )
    .finally(() => link.dispose());

  // Unreadable output is a cause worth naming. A broken pipe only follows from the server's end.
  reader.onError((error) => {
    readError ||= error.message;
  });
  link.onError(() => void stop());
  link.onNotification(listen);
  link.onRequest((method, params) => {
    if (method === "workspace/workspaceFolders") return foldersOf(root);
    if (method === "workspace/applyEdit") return { applied: false };
    if (method === "workspace/configuration") {
      const settings = launch.settings ?? {};
      return (params as ConfigurationParams).items.map(
        ({ section }) => (section ? valueAt(settings, section) : settings) ?? null,
      );
    }
    listen(method, params);
    return null;
  });
  link.listen();

  async function request<R>(method: string, params: object): Promise<R> {
    const timer = setTimeout(() => {
      said = `no answer to ${method} in ${REQUEST_SECONDS} s`;
      void stop();
    }, REQUEST_SECONDS * 1000).unref();
    try {
      return await link.sendRequest<R>(method, params);
    } catch (error) {
      const isOwn = error instanceof rpc.ResponseError && error.code !== rpc.ErrorCodes.PendingResponseRejected;
      throw isOwn ? error : new Error(await stop().then(() => ended));
    } finally {
      clearTimeout(timer);
    }
  }

  // The next request notices a server that is gone.
  const send = async (method: string, params: object): Promise<void> => link.sendNotification(method, params);
  return { request, notify: (method, params) => void send(method, params).catch(() => undefined), ended, stop };
}

export async function initialize(
  connection: Connection,
  launch: ServerLaunch,
  root: string,
): Promise<InitializeResult> {
  const result = await connection.request<InitializeResult>("initialize", {
    processId: process.pid,
    clientInfo: { name: "onecode" },
    rootUri: pathToFileURL(root).href,
    workspaceFolders: foldersOf(root),
    capabilities: CAPABILITIES,
    initializationOptions: launch.initializationOptions,
  });
  connection.notify("initialized", {});
  connection.notify("workspace/didChangeConfiguration", { settings: launch.settings ?? {} });
  return result;
}

function foldersOf(root: string): { uri: string; name: string }[] {
  return [{ uri: pathToFileURL(root).href, name: basename(root) }];
}
