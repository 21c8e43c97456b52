import { readFileSync, statSync } from "node:fs";
import { decodeText } from "#core/charset";
import { errorCode } from "#core/errors";

const MAX_CONFIG_BYTES = 32 * 1024 * 1024;

/**
 * Reads a configuration file as people save it: in any common encoding, with or without a BOM, with any line ends.
 * Returns undefined when there is no such file, and throws when there is one that cannot be read.
 */
export function readConfigText(file: string): string | undefined {
  const stats = statIfPresent(file);
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > MAX_CONFIG_BYTES) throw new Error("it is larger than 32 MB");
  return decodeText(readFileSync(file)).replace(/\r\n?/g, "\n");
}

/** Undefined if nothing is there. Any other failure throws. */
export function statIfPresent(path: string): ReturnType<typeof statSync> {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}
