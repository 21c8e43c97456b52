/**
 * Writes that a full disk cannot leave half done. Not write-file-atomic, which takes a short write for a whole one.
 * What they create is private to the user.
 */
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import lockfile from "proper-lockfile";
import { errorCode } from "./errors.ts";
import { followLinks } from "./paths.ts";

type Data = string | Uint8Array;

const PRIVATE = 0o600;

/** Renames a new file over a path that has no links in it, with the owner and mode of `old`. A kill leaves either. */
export function replaceFile(
  real: string,
  data: Data,
  old: fs.Stats | undefined,
  { newMode = PRIVATE, flush = false } = {},
): void {
  const temporary = join(dirname(real), `.onecode-${randomUUID().slice(0, 8)}.tmp`);
  try {
    fs.writeFileSync(temporary, data, { flag: "wx", mode: old ? PRIVATE : newMode, flush });
    if (old) {
      fs.chownSync(temporary, old.uid, old.gid);
      fs.chmodSync(temporary, old.mode & 0o7777);
    }
    fs.renameSync(temporary, real);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** A folder that takes no new files, another user's file, or a file that is a mount point. */
export function isIrreplaceable(error: unknown): boolean {
  return ["EACCES", "EPERM", "EBUSY", "EROFS", "EINVAL", "ENOTSUP"].includes(errorCode(error) ?? "");
}

/** Saves settings and the like, through links. A file that cannot be replaced is written in place. */
export function saveFile(file: string, data: Data): void {
  const real = followLinks(file);
  const old = fs.statSync(real, { throwIfNoEntry: false });
  if (old) fs.accessSync(real, fs.constants.W_OK);
  try {
    replaceFile(real, data, old, { flush: true });
  } catch (error) {
    if (!old || !isIrreplaceable(error)) throw error;
    fs.writeFileSync(real, data);
  }
}

/** Throws `EEXIST` if the file is there. After any other failure it is not. */
export function createFile(file: string, data: Data, mode = PRIVATE): void {
  const fd = fs.openSync(file, "wx", mode);
  try {
    fs.writeFileSync(fd, data);
  } catch (error) {
    fs.rmSync(file, { force: true });
    throw error;
  } finally {
    fs.closeSync(fd);
  }
}

/** Appends all of the text or none: part of a line would spoil the next one too. */
export function appendWhole(file: string, text: string, flush = false): void {
  const bytes = Buffer.from(text);
  const fd = fs.openSync(file, "a", PRIVATE);
  let written = 0;
  try {
    while (written < bytes.length) written += fs.writeSync(fd, bytes, written);
    if (flush) fs.fsyncSync(fd);
  } catch (error) {
    if (written > 0) fs.ftruncateSync(fd, fs.fstatSync(fd).size - written);
    throw error;
  } finally {
    fs.closeSync(fd);
  }
}

/** Waits until no other onecode is changing a file, and creates its folder. Gives the function that releases it. */
export async function lockFile(file: string): Promise<() => Promise<void>> {
  fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  return lockfile.lock(file, {
    realpath: false,
    stale: 5000,
    // The default throws from a timer, which would end the process. The writes here are whole regardless.
    onCompromised: () => undefined,
    retries: { retries: 150, minTimeout: 10, maxTimeout: 100, randomize: true },
  });
}

export function jsonLines(values: readonly unknown[]): Buffer {
  return Buffer.concat(values.map((value) => Buffer.from(`${JSON.stringify(value)}\n`)));
}
