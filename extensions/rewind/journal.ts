import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { projectFolder } from "#core/config/project-folder";
import type { Host } from "#core/host";
import { parseJson } from "#core/json";
import type { Project } from "#core/project";
import { appendWhole } from "#core/whole-file";
import type { Change } from "./state.ts";

interface Observed {
  /** The checkout that the session worked in. */
  readonly root: string;
  /** The changes were made between this and the record's own time. */
  readonly since: number;
  readonly changes: readonly Change[];
}

export type Fact =
  | (Observed & { readonly kind: "tool" })
  | (Observed & {
      readonly kind: "command";
      /** Why only the changes that could be read from the command are known. */
      readonly unwatched?: string;
      /** Set on what a command may destroy, written before it starts. It counts until a record `settles` this token. */
      readonly fears?: string;
      readonly settles?: string;
    })
  /** Written before the first file is touched, so any of its changes may not have happened. */
  | {
      readonly kind: "rewind" | "redo";
      readonly changes: readonly Change[];
      /** Where the conversation stood, if it was moved too. */
      readonly leaf?: string;
    }
  /** The latest rewind that was still in force has been undone. */
  | { readonly kind: "redone"; readonly changes: readonly [] };

export type JournalRecord = Fact & { readonly version: 1; readonly at: number };

export function storeFolder(state: string): string {
  return join(state, "rewind", "v1");
}

/** Journals lie outside pi's session file: files have one history, however the conversation branches. */
export function journalFile(host: Host, project: Project, sessionId: string): string {
  const name = `${sessionId.replace(/[^\w-]/g, "_")}.jsonl`;
  return join(storeFolder(host.paths.state), "journals", basename(projectFolder(host, project)), name);
}

function append(file: string, text: string, flush = false): void {
  fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  appendWhole(file, text, flush);
}

export function record(journal: string, fact: Fact, at = Date.now()): void {
  // The line feed comes first, so that a line torn by a kill does not swallow the next.
  append(journal, `\n${JSON.stringify({ version: 1, at, ...fact })}`, !("since" in fact));
}

export function readJournal(journal: string): JournalRecord[] {
  const lines = fs.existsSync(journal) ? fs.readFileSync(journal, "utf8").split("\n") : [];
  const records = lines.flatMap((line) => {
    const parsed = parseJson(line) as JournalRecord | undefined;
    return parsed?.version === 1 && Array.isArray(parsed.changes) ? [parsed] : [];
  });
  const settled = new Set(records.flatMap((each) => (each.kind === "command" && each.settles) || []));
  return records.filter((each) => each.kind !== "command" || !settled.has(each.fears ?? ""));
}

/** The journals of the project's other sessions that were written after a time. */
export function neighbours(journal: string, after: number): string[] {
  const folder = dirname(journal);
  const files = fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => join(folder, name)) : [];
  const modified = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return files.filter((file) => file !== journal && file.endsWith(".jsonl") && modified(file) >= after);
}

/** Leaves a note for the session's model. It is a file, since the session may be closed or in another process. */
export function leaveNews(journal: string, text: string): void {
  append(`${journal}.news`, `${text}\n`);
}

export function takeNews(journal: string): string | undefined {
  const file = `${journal}.news`;
  if (!fs.existsSync(file)) return undefined;
  const text = fs.readFileSync(file, "utf8");
  fs.rmSync(file, { force: true });
  return text.trim();
}
