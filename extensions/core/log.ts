import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { formatSize } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "./errors.ts";
import { plainText } from "./safe-text.ts";
import { MAX_RESULT_BYTES } from "./spill.ts";

export const MAX_LOG_BYTES = 64 * 1024 * 1024;
/** How much of a log's end stays in memory: a whole tool result, less room for the lines around it. */
export const TAIL_BYTES = MAX_RESULT_BYTES - 2048;
const HEAD_BYTES = 2048;
/** A line that is drawn more often than this is a progress bar. */
const MAX_DRAWINGS = 4;

/** Output of any length in bounded memory and disk. Short output touches no file unless `save` is called. */
export interface Log {
  /** Copies `data`, so the caller may reuse it. */
  append(data: string | Uint8Array): void;
  /** Every byte appended so far, kept or not. */
  size(): number;
  /** The first lines, as plain text. */
  head(): string;
  /** The last `bytes` bytes as plain text, at most `TAIL_BYTES`. */
  tail(bytes?: number): string;
  /** Keeps a file from now on, however short the output. */
  save(): void;
  /** The file, if there is one. */
  file(): string | undefined;
  /** A sentence on where the whole output is and what is missing from it. Undefined while there is no file. */
  whereabouts(): string | undefined;
  /** Releases the file. Appending opens it again. */
  close(): void;
}

export function createLog(path: string, limit = MAX_LOG_BYTES): Log {
  const end = createTail();
  let head: Buffer | undefined;
  let size = 0;
  let written = 0;
  let state: "memory" | "file" | "full" = "memory";
  let failure: string | undefined;
  let fd: number | undefined;

  // Synchronous, so that a fast writer waits for the disk instead of queueing in memory.
  function write(data: string | Uint8Array): void {
    if (failure) return;
    try {
      if (fd === undefined) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      fd ??= openSync(path, "a", 0o600);
      writeFileSync(fd, data);
    } catch (error) {
      failure = errorMessage(error);
    }
  }

  function save(): void {
    if (state !== "memory") return;
    state = "file";
    write(end.last(size));
    written = size;
  }

  return {
    append(data) {
      const bytes = typeof data === "string" ? Buffer.from(data) : data;
      if (size + bytes.length > TAIL_BYTES) {
        head ??= Buffer.concat([end.last(size), bytes], HEAD_BYTES);
        save();
      }
      // The room that is left over is for the end, which `close` adds.
      const room = limit - MAX_RESULT_BYTES - written;
      if (state === "file") {
        write(bytes.subarray(0, room));
        written += Math.min(room, bytes.length);
        if (bytes.length > room) state = "full";
      }
      size += bytes.length;
      end.append(bytes);
    },
    size: () => size,
    head: () => readable((head ?? end.last(size)).toString("utf8", 0, HEAD_BYTES).replace(/\ufffd$/, "")),
    tail(bytes = TAIL_BYTES) {
      const kept = end.last(bytes);
      return readable(kept.length < size ? kept.toString().replace(/^\ufffd+/, "") : kept.toString());
    },
    save,
    file: () => (state === "memory" || failure ? undefined : path),
    whereabouts() {
      if (failure) return `The output could not be saved (${failure}).`;
      if (state === "full") return `The log is capped at ${formatSize(limit)}, so ${path} lacks the middle.`;
      return state === "file" ? `The whole output is in ${path}` : undefined;
    },
    close() {
      if (state === "full" && written < limit) {
        const rest = end.last(size - written);
        write(`\n[The log is capped at ${formatSize(limit)}: ${size - written - rest.length} bytes are left out.]\n`);
        write(rest);
        written = limit;
      }
      if (fd !== undefined) closeSync(fd);
      fd = undefined;
    },
  };
}

/** Plain text, with only the last state of each progress bar. */
function readable(output: string): string {
  if (!output.includes("\r")) return plainText(output);
  const lines = output.split("\n").map((line) => {
    const plain = plainText(line.replace(/\r$/, ""));
    const drawings = plain.split("\n").filter((drawing) => drawing.trim());
    if (drawings.length <= MAX_DRAWINGS) return plain;
    return `[${drawings.length - 1} lines overwritten through \\r]\n${drawings.at(-1)}`;
  });
  return lines.join("\n");
}

/** The last `TAIL_BYTES` bytes of a stream, in a buffer that stops being reallocated once it holds twice that. */
function createTail(): { append(bytes: Uint8Array): void; last(count: number): Buffer } {
  let buffer = Buffer.alloc(0);
  let length = 0;
  return {
    append(bytes) {
      const added = bytes.subarray(-TAIL_BYTES);
      if (length + added.length > 2 * TAIL_BYTES) {
        buffer.copyWithin(0, length - TAIL_BYTES, length);
        length = TAIL_BYTES;
      }
      const needed = length + added.length;
      if (needed > buffer.length) buffer = Buffer.concat([buffer], Math.min(2 * needed, 2 * TAIL_BYTES));
      buffer.set(added, length);
      length = needed;
    },
    last: (count) => buffer.subarray(length - Math.min(count, length, TAIL_BYTES), length),
  };
}
