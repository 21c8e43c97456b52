import { setTimeout as sleep } from "node:timers/promises";
import type { Diagnostic, ServerCapabilities } from "vscode-languageserver-protocol";
import { isObject } from "#core/json";
import type { Connection } from "./connection.ts";

/** Asks for one document's diagnostics. */
export type Pull = (connection: Connection, uri: string) => Promise<Diagnostic[]>;

const TSSERVER = "typescript.tsserverRequest";
/** The protocol's codes for "ask again": the request was cancelled, or the content changed under it. */
const TRY_AGAIN: unknown[] = [-32800, -32801, -32802];
const MAX_TRIES = 20;
const RETRY_MS = 250;

export const pullDocument: Pull = async (connection, uri) => {
  for (let tries = 1; ; tries++) {
    try {
      const params = { textDocument: { uri } };
      return (
        (await connection.request<{ items?: Diagnostic[] } | null>("textDocument/diagnostic", params))?.items ?? []
      );
    } catch (error) {
      if (!isObject(error) || !TRY_AGAIN.includes(error.code) || tries === MAX_TRIES) throw error;
      await sleep(RETRY_MS);
    }
  }
};

interface TsserverDiagnostic {
  readonly start: { readonly line: number; readonly offset: number };
  readonly text: string;
  readonly code?: number;
  readonly category: string;
}

/** typescript-language-server pushes in stages, with no version and no end. Its compiler can be asked outright. */
const pullTsserver: Pull = async (connection, uri) => {
  const replies = await Promise.all(
    ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"].map((kind) =>
      connection.request<{ body?: TsserverDiagnostic[] } | null>("workspace/executeCommand", {
        command: TSSERVER,
        arguments: [kind, { file: uri }],
      }),
    ),
  );
  return replies
    .flatMap((reply) => reply?.body ?? [])
    .map(({ start: { line, offset }, text, code, category }) => {
      const start = { line: line - 1, character: offset - 1 };
      const severity = category === "error" ? 1 : category === "warning" ? 2 : 4;
      return { range: { start, end: start }, message: text, code, severity };
    });
};

/** How to ask this server, and whether its pushes add anything to that. No `pull` means that it only pushes. */
export function pullOf(capabilities: ServerCapabilities = {}): { pull?: Pull; ignoresPushes?: true } {
  if (capabilities.diagnosticProvider) return { pull: pullDocument };
  return capabilities.executeCommandProvider?.commands.includes(TSSERVER)
    ? { pull: pullTsserver, ignoresPushes: true }
    : {};
}
