/** The user's side of the inbox. */
import { statSync, unlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Answer } from "#core/ask";
import { succeeds } from "#core/errors";
import type { Host } from "#core/host";
import type { JsonObject } from "#core/json";
import { isAgentsCommand } from "#core/process";
import { waitingInFile } from "../../../extensions/ask-user/unpark.ts";
import { flagsToGoOn, startDetached } from "../detached/start.ts";
import { connect, isListening, type Link } from "./socket.ts";
import {
  digestOf,
  type Posting,
  postingFile,
  readPostings,
  removePosting,
  savePosting,
  socketOf,
  waitingFolder,
  watchRecords,
} from "./store.ts";

const REPLY_MS = 10_000;

/** What waits now, oldest first. It clears away what ended processes have left. */
export async function listWaiting(host: Host): Promise<Posting[]> {
  const postings = readPostings(host);
  const waits = await Promise.all(
    postings.map(({ id, parked }) => (parked ? isStillParked(parked) : isListening(socketOf(host, id)))),
  );
  for (const [index, { id, parked, pid }] of postings.entries()) {
    // A suspended process refuses connections too, once enough of them queue up.
    if (!waits[index] && (parked || !exists(pid))) removePosting(host, id);
  }
  return postings.filter((_, index) => waits[index]);
}

function isStillParked({ file, bytes, entryId }: NonNullable<Posting["parked"]>): boolean {
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  return size === bytes || (size !== undefined && waitingInFile(file)[0]?.entryId === entryId);
}

function exists(pid: number): boolean {
  return succeeds(() => process.kill(pid, 0));
}

/** `gone` has each request that has left the inbox, with the place where it was answered, if it was. */
type OnChange = (waiting: readonly Posting[], gone: ReadonlyMap<string, string | undefined>) => void;

/** Follows what waits in other processes, with no polling. Returns the way to stop. */
export function watchWaiting(host: Host, onChange: OnChange): () => void {
  const links = new Map<string, Link | undefined>();
  const gone = new Map<string, string | undefined>();
  let isStopped = false;
  const watcher = watchRecords(waitingFolder(host), look);

  /** A link ends when its request does, and also when its process is killed. */
  async function follow(id: string): Promise<void> {
    const link = await connect(socketOf(host, id));
    links.set(id, link);
    if (isStopped || !link) return link?.close();
    void link.next().then((farewell) => {
      gone.set(id, typeof farewell?.where === "string" ? farewell.where : undefined);
      watcher.refresh();
    });
  }
  async function look(): Promise<void> {
    if (isStopped) return;
    const postings = readPostings(host).filter(({ pid, parked }) => parked || pid !== process.pid);
    await Promise.all(postings.filter(({ id, parked }) => !parked && !links.has(id)).map(({ id }) => follow(id)));
    const waiting = postings.filter(({ id, parked }) =>
      parked ? isStillParked(parked) : links.get(id) && !gone.has(id),
    );
    if (!isStopped) onChange(waiting, gone);
  }

  return () => {
    isStopped = true;
    watcher.close();
    for (const link of links.values()) link?.close();
  };
}

/** Throws in a command that a model has started, however it got past the gate. */
export function assertUser({ env }: Host): void {
  if (isAgentsCommand(env))
    throw new Error("Only the user can answer a request, and an agent has started this command.");
}

/** Gives the answer to the request's session. Throws, saying why, unless it was the first and has been taken. */
export async function deliver(host: Host, posting: Posting, answer: Answer, where: string): Promise<void> {
  assertUser(host);
  if (posting.parked) return unpark(host, posting, posting.parked, answer);
  const link = await connect(socketOf(host, posting.id));
  link?.send({ digest: digestOf(posting), answer, where });
  const problem = "The session does not reply; it may be suspended. It can still take this answer when it goes on.";
  const reply = await Promise.race([link?.next(), sleep<JsonObject>(REPLY_MS, { problem }, { ref: false })]);
  link?.close();
  if (reply?.isTaken) return;
  if (reply?.problem) throw new Error(String(reply.problem));
  throw new Error(tooLate(typeof reply?.where === "string" ? reply.where : undefined));
}

export function tooLate(where: string | undefined): string {
  return where ? `That request was answered ${where}.` : "That request no longer waits.";
}

/** The run goes on in the background, so that whatever it asks next comes to the inbox too. */
async function unpark(
  host: Host,
  posting: Posting,
  parked: NonNullable<Posting["parked"]>,
  answer: Answer,
): Promise<void> {
  try {
    unlinkSync(postingFile(host, posting.id)); // Of two answers at once, only one can.
  } catch {
    throw new Error(tooLate(undefined));
  }
  if (!isStillParked(parked)) throw new Error(tooLate(undefined));
  const flags = [...flagsToGoOn(parked.flags), `--session=${parked.file}`];
  await startDetached(host, { cwd: parked.startedIn, flags, operands: ["/answer"], answer }).catch((error) => {
    savePosting(host, posting);
    throw error;
  });
}
