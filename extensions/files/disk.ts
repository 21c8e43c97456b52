import { hash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { formatSize } from "@earendil-works/pi-coding-agent";
import { errorCode, errorMessage, succeeds } from "#core/errors";
import { isIrreplaceable, replaceFile } from "#core/whole-file";

// Everything here is synchronous, so that no other session of this process gets between a check and a write.

const MAX_FILE_BYTES = 50 * 1024 * 1024;

export interface Snapshot {
  readonly bytes: Buffer;
  readonly hash: string;
  readonly stats: fs.Stats;
  /** While `stampOf` gives this, the bytes are the same. Undefined for a file that had only just been written. */
  readonly stamp?: string;
}

export function stampOf({ ino, size, mtimeMs, ctimeMs }: fs.Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** A second write within one tick of the file system's clock leaves the same stamp. Some tick every two seconds. */
function isSettled({ ctimeMs }: fs.Stats): boolean {
  return Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 20);
}

export function hashOf(bytes: Buffer): string {
  return hash("sha256", bytes);
}

/** Undefined when nothing is there. */
export function statOf(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Throws unless this is a regular file of a size that the tools take. Opening a pipe or a device could hang. */
export function assertOrdinary(path: string, stats: fs.Stats): void {
  if (stats.isDirectory()) throw new Error(`${path} is a directory. Name a file in it, or list it with ls.`);
  if (!stats.isFile()) throw new Error(`${path} is not a regular file but a pipe, socket or device.`);
  if (stats.size <= MAX_FILE_BYTES) return;
  throw new Error(
    `${path} is ${formatSize(stats.size)}, over the limit of 50 MB. Use grep, or head, tail or sed in bash.`,
  );
}

/** Reads the file at a path that has no links in it. Undefined when there is none. */
export function snapshot(real: string): Snapshot | undefined {
  const found = statOf(real);
  if (!found) return undefined;
  assertOrdinary(real, found);
  const fd = fs.openSync(real, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW);
  try {
    const stats = fs.fstatSync(fd);
    assertOrdinary(real, stats);
    const stamp = isSettled(stats) ? stampOf(stats) : undefined;
    const bytes = fs.readFileSync(fd);
    return { bytes, hash: hashOf(bytes), stats, stamp };
  } finally {
    fs.closeSync(fd);
  }
}

/** Goes by the mode too, since root may write anything. */
export function isReadOnly(real: string, stats: fs.Stats): boolean {
  return (stats.mode & 0o222) === 0 || !succeeds(() => fs.accessSync(real, fs.constants.W_OK));
}

/** One file of a change. Without `bytes` it is removed. */
export interface Write {
  readonly real: string;
  readonly old: Snapshot | undefined;
  readonly bytes: Buffer | undefined;
  /** For a file that has moved here. */
  readonly mode?: number;
}

/** Makes every write or, after an error, none. Files are removed last, so a kill cannot lose one that was moving. */
export function saveAll(writes: readonly Write[], backups: string): void {
  const undo: (() => void)[] = [];
  const put = ({ real, old, bytes, mode }: Write): void => {
    if (bytes) save(real, bytes, old, backups);
    else fs.rmSync(real, { force: true });
    if (bytes && mode !== undefined) fs.chmodSync(real, mode & 0o7777);
  };
  try {
    for (const write of writes.toSorted((a, b) => Number(!a.bytes) - Number(!b.bytes))) {
      const { real, old } = write;
      const newFolders: string[] = [];
      for (let folder = dirname(real); !statOf(folder); folder = dirname(folder)) newFolders.push(folder);
      put(write);
      undo.unshift(() => {
        put({ real, old: snapshot(real), bytes: old?.bytes, mode: old?.stats.mode });
        for (const folder of newFolders) fs.rmdirSync(folder);
      });
    }
  } catch (error) {
    if (undo.length === 0) throw error;
    const failures = undo.flatMap((step) => {
      try {
        step();
        return [];
      } catch (failure) {
        return `A file could not be put back: ${errorMessage(failure)}`;
      }
    });
    throw new Error(
      `${errorMessage(error)} ${failures.join(" ") || "The other files were put back, so nothing changed."}`,
    );
  }
}

/** Leaves the file whole, old or new. `backups` is a folder for the old bytes while a file is written in place. */
export function save(real: string, bytes: Buffer, old: Snapshot | undefined, backups: string): void {
  if (old && old.stats.nlink > 1) {
    overwrite(real, bytes, old.bytes, backups);
    return;
  }
  try {
    if (!old) fs.mkdirSync(dirname(real), { recursive: true });
    replaceFile(real, bytes, old?.stats, { newMode: 0o666 });
  } catch (error) {
    if (!old || !isIrreplaceable(error)) throw unchanged(real, error);
    overwrite(real, bytes, old.bytes, backups);
  }
}

/** Keeps the inode. That cannot be atomic, so a copy of the old bytes exists until the new ones are in. */
function overwrite(real: string, bytes: Buffer, old: Buffer, backups: string): void {
  const backup = join(backups, `backup-${randomUUID().slice(0, 8)}`);
  const put = (content: Buffer): void => {
    fs.writeFileSync(real, content, { flag: "r+" });
    fs.truncateSync(real, content.length);
  };
  try {
    fs.mkdirSync(backups, { recursive: true, mode: 0o700 });
    fs.writeFileSync(backup, old, { mode: 0o600 });
  } catch (error) {
    fs.rmSync(backup, { force: true });
    throw unchanged(real, error);
  }
  try {
    put(bytes);
  } catch (error) {
    try {
      put(old);
    } catch {
      throw new Error(`${real} could not be written (${errorMessage(error)}). Its old content is in ${backup}.`);
    }
    fs.rmSync(backup);
    throw unchanged(real, error);
  }
  fs.rmSync(backup);
}

function unchanged(real: string, cause: unknown): Error {
  return new Error(`${real} could not be written (${errorMessage(cause)}). It is as it was.`);
}
