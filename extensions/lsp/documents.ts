import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import type { Connection } from "./connection.ts";

export interface OpenDocument {
  readonly text: string;
  readonly version: number;
}

/** The files that a server has open, with the text that it was given. */
export interface Documents {
  /** The one synced longest ago first. */
  readonly open: ReadonlyMap<string, OpenDocument>;
  /** Opens, changes or, with no text, closes. Returns whether the server had to be told anything. */
  sync(path: string, text: string | undefined): boolean;
  saved(path: string): void;
}

export const uriOf = (path: string): string => pathToFileURL(path).href;

export function createDocuments({ notify }: Connection, languages: Readonly<Record<string, string>>): Documents {
  const open = new Map<string, OpenDocument>();
  // Shared by all files, so that a reply about a closed document never matches it once reopened.
  let version = 0;
  return {
    open,
    sync(path, text) {
      const [known, uri] = [open.get(path), uriOf(path)];
      open.delete(path);
      if (known?.text === text) {
        if (known) open.set(path, known);
        return false;
      }
      if (text === undefined) {
        notify("textDocument/didClose", { textDocument: { uri } });
        return true;
      }
      open.set(path, { text, version: ++version });
      const languageId = languages[extname(path).toLowerCase()];
      if (known) notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges: [{ text }] });
      else notify("textDocument/didOpen", { textDocument: { uri, languageId, version, text } });
      return true;
    },
    saved: (path) => notify("textDocument/didSave", { textDocument: { uri: uriOf(path) }, text: open.get(path)?.text }),
  };
}
