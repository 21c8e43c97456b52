/** Files that are too large to read and hash. Each is known by its inode and time stamp, and is stored as it is. */

import { createHash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { succeeds } from "#core/errors";

export interface WholeFiles {
  /** The id of the file at a path, which lasts until it is written. A move keeps it. */
  identify(path: string): string;
  has(id: string): boolean;
  /**
   * Stores a file as a clone, else as a hard link if nothing is about to write into it, else as a copy. Returns whether
   * the store lacked it. Throws if it cannot be stored.
   */
  keep(path: string, id: string, mayLink: boolean): boolean;
  /** Makes a file with the stored bytes, which answers to the same id. After `mayLink`, call `unshare`. */
  bringBack(id: string, path: string, mayLink: boolean): void;
  /** Gives up the link to a file that lives on, since programs such as gzip refuse a file with two. */
  unshare(id: string): void;
  drop(id: string): void;
}

function stampOf(path: string): string | undefined {
  const stats = fs.lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && createHash("sha1").update(`${stats.ino} ${stats.size} ${stats.mtimeNs}`).digest("hex");
}

/** The folder holds `ID` (a clone or copy), `ID.link` (a hard link) and `STAMP.alias` (a symbolic link to an id). */
export function openWholeFiles(folder: string): WholeFiles {
  const copyOf = (id: string): string => join(folder, id);
  const linkOf = (id: string): string => join(folder, `${id}.link`);
  const aliasOf = (stamp: string): string => join(folder, `${stamp}.alias`);

  function identify(path: string): string {
    const stamp = stampOf(path) ?? "";
    return fs.lstatSync(aliasOf(stamp), { throwIfNoEntry: false }) ? fs.readlinkSync(aliasOf(stamp)) : stamp;
  }

  function locate(id: string): string | undefined {
    if (fs.existsSync(copyOf(id))) return copyOf(id);
    // A write through another name spoils a link.
    return identify(linkOf(id)) === id ? linkOf(id) : undefined;
  }

  function copy(path: string, id: string, mode: number): void {
    const temporary = join(folder, `${randomUUID()}.tmp`);
    try {
      fs.copyFileSync(path, temporary, mode);
      fs.chmodSync(temporary, 0o600);
      fs.renameSync(temporary, copyOf(id));
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  }

  return {
    identify,
    has: (id) => locate(id) !== undefined,
    keep(path, id, mayLink) {
      const stored = locate(id);
      if (stored === copyOf(id) || (stored && mayLink)) return false;
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      if (!stored) fs.rmSync(linkOf(id), { force: true });
      // A file system may offer no clones or links, or not between these two places.
      const isCloned = succeeds(() => copy(path, id, fs.constants.COPYFILE_FICLONE_FORCE));
      if (!isCloned && mayLink && succeeds(() => fs.linkSync(path, linkOf(id)))) return true;
      if (!isCloned) copy(path, id, fs.constants.COPYFILE_FICLONE);
      fs.rmSync(linkOf(id), { force: true });
      return !stored;
    },
    bringBack(id, path, mayLink) {
      const stored = locate(id) ?? copyOf(id);
      if (mayLink && stored === linkOf(id) && succeeds(() => fs.linkSync(stored, path))) return;
      fs.copyFileSync(stored, path, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
      const alias = aliasOf(stampOf(path) ?? "");
      fs.rmSync(alias, { force: true });
      fs.symlinkSync(id, alias);
    },
    unshare(id) {
      if ((fs.lstatSync(linkOf(id), { throwIfNoEntry: false })?.nlink ?? 0) > 1) fs.rmSync(linkOf(id));
    },
    drop(id) {
      for (const file of [copyOf(id), linkOf(id)]) fs.rmSync(file, { force: true });
    },
  };
}
