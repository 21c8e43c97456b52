/**
 * Which process has a session open. Each holder writes a file of its own in `live/` and then looks for others, so two
 * that race cannot both win, and what a killed one leaves needs no taking over.
 */
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { attempt, errorCode } from "./errors.ts";
import type { Host } from "./host.ts";
import { followLinks, namesIn } from "./paths.ts";
import { replaceFile } from "./whole-file.ts";

export interface Holder {
  readonly version: 1;
  readonly pid: number;
  readonly hostname: string;
  /** The session's file. */
  readonly file: string;
}

type Place = Pick<Host, "paths" | "processes" | "env">;

/** A process of another machine or container cannot be asked after, so a holder keeps its file fresh. */
const HEARTBEAT_MS = 20_000;
const FRESH_MS = 3 * HEARTBEAT_MS;

/** This process's own records, each with the way to give it up. */
const held = new Map<string, () => void>();

const folderOf = ({ paths }: Place): string => join(paths.state, "live");
const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);
const keyOf = (file: string): string => digest(followLinks(resolve(file)));
const ownRecord = (host: Place, file: string): string =>
  join(folderOf(host), `${keyOf(file)}-${digest(`${hostname()} ${process.pid}`)}.json`);

/** The other process that has this session open, if any. Ask this before writing to a session's file. */
export async function holderOf(host: Place, file: string): Promise<Holder | undefined> {
  const [key, own] = [keyOf(file), ownRecord(host, file)];
  for (const name of namesIn(folderOf(host))) {
    const record = join(folderOf(host), name);
    const holder = name.startsWith(key) && record !== own ? await liveHolder(host, record) : undefined;
    if (holder) return holder;
  }
  return undefined;
}

/** Holds the session until `releaseSession` or the end of the process, unless it returns the one that has it already. */
export async function claimSession(host: Place, file: string): Promise<Holder | undefined> {
  const record = ownRecord(host, file);
  if (held.has(record)) return undefined;
  try {
    mkdirSync(folderOf(host), { recursive: true, mode: 0o700 });
    const holder: Holder = { version: 1, pid: process.pid, hostname: hostname(), file: resolve(file) };
    replaceFile(record, JSON.stringify(holder), undefined);
  } catch {
    return holderOf(host, file); // A full disk must not keep the session shut.
  }
  const heartbeat = setInterval(() => touch(record), HEARTBEAT_MS).unref();
  const release = (): void => {
    clearInterval(heartbeat);
    process.off("exit", release);
    held.delete(record);
    rmSync(record, { force: true });
  };
  held.set(record, release);
  process.on("exit", release);
  const other = await holderOf(host, file);
  if (other) release();
  return other;
}

export function releaseSession(host: Place, file: string): void {
  held.get(ownRecord(host, file))?.();
}

export function describeHolder(holder: Holder): string {
  return `another onecode (process ${holder.pid}${holder.hostname === hostname() ? "" : ` on ${holder.hostname}`})`;
}

/** Removes the record of a process that has ended. */
async function liveHolder(host: Place, record: string): Promise<Holder | undefined> {
  try {
    const holder = JSON.parse(readFileSync(record, "utf8")) as Holder;
    const isFresh = Date.now() - statSync(record).mtimeMs < FRESH_MS;
    if (holder.hostname !== hostname()) return isFresh ? holder : undefined;
    if (await isStillRunning(host, holder.pid, isFresh)) return holder;
    rmSync(record, { force: true });
  } catch {
    // It has just been given up.
  }
  return undefined;
}

/** A stale record's process may be suspended, or its id may have gone to another program. */
async function isStillRunning({ processes, env }: Place, pid: number, isFresh: boolean): Promise<boolean> {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) !== "EPERM") return false;
  }
  const listed = await processes
    .run("ps", ["-o", "stat=", "-o", "command=", "-p", String(pid)], { cwd: "/", env, timeoutMs: 5000 })
    .catch(() => undefined);
  if (listed?.code !== 0) return true;
  const line = listed.stdout.toString().trim();
  return !line.startsWith("Z") && (isFresh || line.includes("onecode"));
}

function touch(record: string): void {
  // If the state folder is gone, so is whatever another process could open.
  attempt(() => utimesSync(record, new Date(), new Date()));
}
