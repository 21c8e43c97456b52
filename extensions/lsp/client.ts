import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Diagnostic, PublishDiagnosticsParams, RegistrationParams } from "vscode-languageserver-protocol";
import { watching } from "#core/abort";
import { valueAt } from "#core/config/json-file";
import { errorMessage } from "#core/errors";
import type { Processes } from "#core/process";
import type { Definition, ServerLaunch } from "./built-in.ts";
import { type Connection, connect, initialize } from "./connection.ts";
import { createDocuments, type Documents, uriOf } from "./documents.ts";
import type { Problem } from "./problems.ts";
import { type Pull, pullDocument, pullOf } from "./pull.ts";

/** A server that pushes has finished when it has been silent for this long. */
const QUIET_MS = 200;
/** How long a push may take: the very first, one for a newly opened file, and one after a change, which may never come. */
const [FIRST_PUSH_MS, OPEN_PUSH_MS, CHANGE_PUSH_MS] = [20_000, 5000, 1000];
const BUSY_MS = 60_000;
const POLL_MS = 20;

export interface Target {
  readonly server: Definition;
  readonly root: string;
  readonly launch: ServerLaunch;
}

/** One run of a server, and what it has said about the files. */
export interface Client extends Pick<Connection, "ended" | "stop" | "notify"> {
  readonly documents: Documents;
  /** Waits until the diagnostics fit the open documents. Returns the files that it got none for, with the reason. */
  settle(): Promise<Map<string, string>>;
  problems(): Problem[];
}

interface Heard {
  readonly pushed: Map<string, { readonly diagnostics: Diagnostic[]; readonly version: number | undefined }>;
  /** The tokens of work in progress, such as indexing or a build. */
  readonly busy: Set<unknown>;
  documents?: Documents;
  pull?: Pull;
  ignoresPushes?: true;
  lastAt: number;
  ending?: string;
}

export async function startClient(
  processes: Processes,
  target: Target,
  signal: AbortSignal,
  onPush: () => void,
): Promise<Client> {
  const { server, root, launch } = target;
  const heard: Heard = { pushed: new Map(), busy: new Set(), lastAt: 0 };
  const connection = await connect(processes, launch, root, (method, params) => {
    if (hear(heard, method, params)) onPush();
  });
  const stop = (): void => void connection.stop();
  void watching(signal, stop, connection.ended);
  void connection.ended.then((how) => {
    heard.ending = how;
  });
  try {
    Object.assign(heard, pullOf((await initialize(connection, launch, root)).capabilities));
  } catch (error) {
    stop();
    throw error;
  }
  const documents = createDocuments(connection, server.languages);
  heard.documents = documents;
  const pulled = new Map<string, Diagnostic[]>();

  async function settle(): Promise<Map<string, string>> {
    await waitForPushes(heard, documents);
    const { pull, pushed } = heard;
    const paths = [...documents.open.keys()];
    const unanswered = new Map<string, string>();
    if (!pull) for (const path of paths) if (!pushed.has(path)) unanswered.set(path, "it sent nothing for the file");
    const ask = async (path: string, how: Pull): Promise<unknown> =>
      how(connection, uriOf(path)).then(
        (diagnostics) => pulled.set(path, diagnostics),
        (error) => unanswered.set(path, errorMessage(error)),
      );
    if (pull) await Promise.all(paths.map((path) => ask(path, pull)));
    if (heard.ending) throw new Error(heard.ending);
    return unanswered;
  }

  function problems(): Problem[] {
    const paths = new Set([...documents.open.keys(), ...heard.pushed.keys()]);
    return [...paths].flatMap((path) => {
      const document = documents.open.get(path);
      const all = [...((document && pulled.get(path)) ?? []), ...(heard.pushed.get(path)?.diagnostics ?? [])];
      return toProblems(path, all, document?.text);
    });
  }

  return { ...connection, documents, settle, problems };
}

/** Takes in one message. Returns whether it changed the diagnostics. */
function hear(heard: Heard, method: string, params: unknown): boolean {
  if (method === "client/registerCapability") {
    const { registrations } = params as RegistrationParams;
    if (registrations.some((one) => one.method === "textDocument/diagnostic")) heard.pull = pullDocument;
  } else if (method === "$/progress") {
    const [token, kind] = [valueAt(params, "token"), valueAt(params, "value.kind")];
    if (kind === "begin") heard.busy.add(token);
    else if (kind === "end") heard.busy.delete(token);
    heard.lastAt = Date.now();
  }
  if (method !== "textDocument/publishDiagnostics" || heard.ignoresPushes) return false;
  const { uri, diagnostics, version } = params as PublishDiagnosticsParams;
  if (!uri.startsWith("file:") || !Array.isArray(diagnostics)) return false;
  const path = fileURLToPath(uri);
  const current = heard.documents?.open.get(path)?.version;
  if (version && current && version < current) return false;
  heard.pushed.set(path, { diagnostics, version: current });
  heard.lastAt = Date.now();
  return true;
}

async function waitForPushes(heard: Heard, { open }: Documents): Promise<void> {
  const start = Date.now();
  const { pushed, busy } = heard;
  const patience = ([path, { version }]: [string, { version: number }]): number => {
    if (pushed.size === 0) return FIRST_PUSH_MS;
    const last = pushed.get(path)?.version;
    return last === version ? 0 : last === undefined ? OPEN_PUSH_MS : CHANGE_PUSH_MS;
  };
  for (; !heard.ending; await sleep(POLL_MS)) {
    const waited = Date.now() - start;
    if (busy.size > 0 && waited < BUSY_MS) continue;
    if (heard.pull || waited >= BUSY_MS) break;
    const isQuiet = Date.now() - Math.max(start, heard.lastAt) >= QUIET_MS;
    if (isQuiet && [...open].every((document) => waited >= patience(document))) break;
  }
  busy.clear();
  // Some servers stay silent about a file whose diagnostics are unchanged: do not wait for it again.
  for (const [path, { version }] of open) {
    const last = pushed.get(path);
    if (last) pushed.set(path, { ...last, version });
  }
}

function toProblems(path: string, diagnostics: readonly Diagnostic[], text = ""): Problem[] {
  const serious = diagnostics.filter(({ severity, range }) => (severity ?? 1) <= 2 && range?.start);
  const lines = serious.length > 0 ? text.split("\n") : [];
  const problems = serious.map(
    ({ range: { start }, severity, message, code }): Problem => ({
      path,
      line: start.line + 1,
      column: start.character + 1,
      severity: severity === 2 ? "warning" : "error",
      message: String(valueAt(message, "value") ?? message),
      code: String(code ?? ""),
      source: lines[start.line]?.trim() ?? "",
    }),
  );
  // A server may both push and answer with the same one.
  return [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
}
