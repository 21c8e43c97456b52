/** What waits, on disk: a file for each request, and beside it the socket on which its process takes the answer. */

import { createHash, randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, watch } from "node:fs";
import { join } from "node:path";
import type { Asking } from "#core/ask";
import { attempt } from "#core/errors";
import type { Host } from "#core/host";
import { isObject } from "#core/json";
import { createQueue } from "#core/queue";
import { replaceFile } from "#core/whole-file";
import { makePrivateFolder } from "./socket.ts";

export interface Posting {
  readonly version: 1;
  readonly id: string;
  readonly sessionId: string;
  readonly cwd: string;
  /** The session's name or first prompt, and the model's last words. Both are safe for a terminal. */
  readonly task: string;
  readonly lastWords: string;
  readonly since: string;
  readonly pid: number;
  readonly request: Asking & { readonly asker?: string };
  /** For questions that ended a script's run. No process waits for these, so there is no socket. */
  readonly parked?: {
    readonly file: string;
    /** The call's entry, and the file's size when the run ended. */
    readonly entryId: string;
    readonly bytes: number;
    readonly startedIn: string;
    readonly flags: readonly string[];
  };
}

export function newId(): string {
  return randomBytes(6).toString("hex");
}

export function waitingFolder({ paths }: Host): string {
  return join(paths.inbox, "waiting");
}

export function socketOf(host: Host, id: string): string {
  return join(waitingFolder(host), `${id}.sock`);
}

export function postingFile(host: Host, id: string): string {
  return join(waitingFolder(host), `${id}.json`);
}

export function savePosting(host: Host, posting: Posting): void {
  makePrivateFolder(waitingFolder(host));
  replaceFile(postingFile(host, posting.id), JSON.stringify(posting), undefined);
}

export function removePosting(host: Host, id: string): void {
  for (const file of [postingFile(host, id), socketOf(host, id)]) rmSync(file, { force: true });
}

/** Oldest first, and including those of processes that have died. */
export function readPostings(host: Host): Posting[] {
  const postings = readRecords<Posting>(waitingFolder(host));
  return postings.filter(({ request }) => isObject(request)).sort((a, b) => a.since.localeCompare(b.since));
}

/** The files of version 1 in a folder. One may go at any moment, or be of a later version: neither is an error. */
export function readRecords<T>(folder: string): T[] {
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) =>
    name.endsWith(".json") ? (readRecord<T>(join(folder, name)) ?? []) : [],
  );
}

/** Calls `look` now, and again after each change to a folder's records or `refresh`, one call at a time. */
export function watchRecords(folder: string, look: () => Promise<void>): { refresh(): void; close(): void } {
  const inTurn = createQueue();
  function refresh(): void {
    inTurn(look).catch(() => undefined); // The next look may work.
  }
  makePrivateFolder(folder);
  const watcher = watch(folder, (_event, name) => name?.endsWith(".json") && refresh()).on("error", refresh);
  refresh();
  return { refresh, close: () => watcher.close() };
}

export function readRecord<T>(file: string): T | undefined {
  const record: unknown = attempt(() => JSON.parse(readFileSync(file, "utf8")));
  return isObject(record) && record.version === 1 ? (record as T) : undefined;
}

/** Goes with an answer, so that it counts only for the request that was shown. */
export function digestOf(posting: Posting): string {
  return createHash("sha256").update(JSON.stringify(posting)).digest("hex");
}
