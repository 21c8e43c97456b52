import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { readJsonFile } from "#core/config/json-file";
import { attempt, errorCode } from "#core/errors";
import { replaceFile } from "#core/whole-file";
import type { Limits } from "./settings.ts";
import { openWholeFiles, type WholeFiles } from "./whole.ts";

const BLOCK_BYTES = 4096;
/** Within one block, compressing saves nothing. */
const STORED = { level: 0, memLevel: 1, windowBits: 12, chunkSize: BLOCK_BYTES };
/** How much may be written before other processes hear of it. */
const UNBOOKED_BYTES = 4 * 1024 * 1024;

/**
 * File contents as the loose objects of a bare git repository. They are written here rather than by git, so no call
 * waits for a process, and none of the user's configuration, filters or hooks can take part.
 */
export interface Store {
  readonly folder: string;
  readonly limits: Limits;
  /** Returns the object's id, or undefined when the store is full. */
  save(bytes: Buffer): string | undefined;
  /** Undefined when the object is gone or damaged. */
  load(id: string): Buffer | undefined;
  has(id: string): boolean;
  readonly whole: WholeFiles;
  /** How many bytes are left under the cap. */
  room(): number;
  /** Counts the bytes of whole files that have come, or if negative, gone. */
  charge(bytes: number): void;
  /** Adds what this process has written to the shared total. */
  book(): void;
}

/** `bytes` is an estimate between two prunings. */
export interface Usage {
  readonly bytes: number;
  readonly prunedAt: number;
}

export function readUsage(folder: string): Usage {
  const file = readJsonFile(join(folder, "usage.json"));
  const values = file.status === "ok" ? file.value : {};
  return { bytes: Number(values.bytes) || 0, prunedAt: Number(values.prunedAt) || 0 };
}

export function writeUsage(folder: string, usage: Usage): void {
  writePrivate(join(folder, "usage.json"), JSON.stringify({ version: 1, ...usage }));
}

export function diskBytes(size: number): number {
  return Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;
}

/** Replaces a file of the store in one step, readable by its owner only. */
export function writePrivate(file: string, data: string | Buffer): void {
  try {
    replaceFile(file, data, undefined);
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
    fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    replaceFile(file, data, undefined);
  }
}

export function openStore(folder: string, limits: Limits): Store {
  if (!fs.existsSync(join(folder, "HEAD"))) {
    for (const name of ["objects", "refs"]) fs.mkdirSync(join(folder, name), { recursive: true, mode: 0o700 });
    writePrivate(join(folder, "HEAD"), "ref: refs/heads/unused\n");
  }
  const pathOf = (id: string): string => `${folder}/objects/${id.slice(0, 2)}/${id.slice(2)}`;
  const idOf = (object: Buffer): string => createHash("sha1").update(object).digest("hex");
  let booked = readUsage(folder).bytes;
  let unbooked = 0;

  function book(): void {
    const usage = readUsage(folder);
    booked = Math.max(0, usage.bytes + unbooked);
    if (unbooked !== 0) writeUsage(folder, { ...usage, bytes: booked });
    unbooked = 0;
  }

  return {
    folder,
    limits,
    book,
    whole: openWholeFiles(join(folder, "whole")),
    room: () => limits.storageBytes - readUsage(folder).bytes - unbooked,
    charge(bytes) {
      unbooked += bytes;
      book();
    },
    has: (id) => fs.existsSync(pathOf(id)),
    save(bytes) {
      const object = Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]);
      const id = idOf(object);
      // An empty one is what a power cut leaves.
      if (fs.statSync(pathOf(id), { throwIfNoEntry: false })?.size) {
        // Pruning spares young objects, since whoever saved them may not have recorded them yet.
        fs.utimesSync(pathOf(id), new Date(), new Date());
        return id;
      }
      const packed = deflateSync(object, object.length < BLOCK_BYTES - 64 ? STORED : { level: 1 });
      const size = diskBytes(packed.length);
      const fits = (): boolean => booked + unbooked + size <= limits.storageBytes;
      if (unbooked > UNBOOKED_BYTES || !fits()) book();
      if (!fits()) return undefined;
      writePrivate(pathOf(id), packed);
      unbooked += size;
      return id;
    },
    load(id) {
      // The caller names the file that it cannot restore.
      const object = attempt(() => inflateSync(fs.readFileSync(pathOf(id))));
      return object && idOf(object) === id ? object.subarray(object.indexOf(0) + 1) : undefined;
    },
  };
}
