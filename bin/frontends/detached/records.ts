/** A file and a log for each session that has run in the background, and while it runs a socket. There is no daemon. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "#core/host";
import { replaceFile } from "#core/whole-file";
import { isListening, makePrivateFolder } from "../inbox/socket.ts";
import { readRecord, readRecords, watchRecords } from "../inbox/store.ts";

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;
/** A crash changes no file, so a list on screen also looks again this often. */
const LOOK_AGAIN_MS = 5000;

export interface SessionRecord {
  readonly version: 1;
  readonly sessionId: string;
  readonly file: string;
  /** Where it works, and where its flags were given. */
  readonly cwd: string;
  readonly startedIn: string;
  readonly flags: readonly string[];
  readonly task: string;
  readonly started: string;
  readonly updated: string;
  readonly status: "working" | "waiting" | "done" | "failed" | "interrupted";
  /** One line: why it failed, or what it changed and checked. */
  readonly detail?: string;
  readonly cost: number;
  /** Prompts that it was given and has not sent. */
  readonly unsent: readonly string[];
  /** The entry at which a call waited for the user, and had not run. Attaching puts it to them again. */
  readonly waitsAt?: string;
  readonly pid: number;
  /** The name of its socket, until its process ends. */
  readonly socket?: string;
  readonly isInTerminal?: boolean;
}

export function sessionsFolder({ paths }: Host): string {
  return join(paths.inbox, "sessions");
}

export function pathOf(host: Host, sessionId: string, extension: "json" | "log"): string {
  return join(sessionsFolder(host), `${encodeURIComponent(sessionId)}.${extension}`);
}

export function socketOf(host: Host, { socket }: Pick<SessionRecord, "socket">): string {
  return join(sessionsFolder(host), `${socket}.sock`);
}

export function saveSession(host: Host, record: SessionRecord): void {
  makePrivateFolder(sessionsFolder(host));
  replaceFile(pathOf(host, record.sessionId, "json"), JSON.stringify(record), undefined);
}

export function readSession(host: Host, sessionId: string): SessionRecord | undefined {
  return readRecord(pathOf(host, sessionId, "json"));
}

/** Newest first, each as it is now. Those that ended over 30 days ago are dropped; their conversations stay. */
export async function listSessions(host: Host): Promise<SessionRecord[]> {
  const records = await Promise.all(readRecords<SessionRecord>(sessionsFolder(host)).map((one) => current(host, one)));
  const old = records.filter(({ socket, updated }) => !socket && Date.now() - Date.parse(updated) > KEPT_MS);
  for (const { sessionId } of old) {
    for (const extension of ["json", "log"] as const) rmSync(pathOf(host, sessionId, extension), { force: true });
  }
  return records.filter((record) => !old.includes(record)).sort((a, b) => b.started.localeCompare(a.started));
}

async function current(host: Host, record: SessionRecord): Promise<SessionRecord> {
  if (!record.socket || (await isListening(socketOf(host, record)))) return record;
  // It may have ended properly, or moved, since its file was read.
  const again = readSession(host, record.sessionId) ?? record;
  if (again.socket !== record.socket) return current(host, again);
  return { ...again, ...withoutProcess(again) };
}

/** What changes in a record when its process ends. */
export function withoutProcess({ status }: SessionRecord): Pick<SessionRecord, "socket" | "isInTerminal" | "status"> {
  const wasAtWork = status === "working" || status === "waiting";
  return { socket: undefined, isInTerminal: false, status: wasAtWork ? "interrupted" : status };
}

/** By its id, or by a start or an end of its id that no other has. */
export async function findSession(host: Host, wanted: string): Promise<SessionRecord> {
  const all = await listSessions(host);
  const exact = all.filter(({ sessionId }) => sessionId === wanted);
  const [found, ...others] =
    exact.length > 0
      ? exact
      : all.filter(({ sessionId }) => wanted && (sessionId.startsWith(wanted) || sessionId.endsWith(wanted)));
  if (!found) throw new Error(`No background session has the id "${wanted}". "onecode sessions" lists them.`);
  if (others.length > 0) throw new Error(`${others.length + 1} sessions match "${wanted}". Give more of the id.`);
  return found;
}

export function watchSessions(host: Host, onChange: (sessions: readonly SessionRecord[]) => void): () => void {
  const watcher = watchRecords(sessionsFolder(host), async () => onChange(await listSessions(host)));
  const timer = setInterval(watcher.refresh, LOOK_AGAIN_MS);
  return () => {
    watcher.close();
    clearInterval(timer);
  };
}
