/** Deleted sessions. Each stays beside the others under a name that no list reads, until it is old. */

import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "#core/errors";
import { namesIn } from "#core/paths";

export const KEPT_DAYS = 30;
const KEPT_MS = KEPT_DAYS * 24 * 60 * 60 * 1000;
const SUFFIX = ".deleted";

export function discard(path: string): void {
  renameSync(path, path + SUFFIX);
}

export function recover(path: string): void {
  renameSync(path + SUFFIX, path);
}

/** The path to `recover`. One that a session has taken since is passed over. */
export function lastDiscarded(folders: readonly string[]): string | undefined {
  return discardedIn(folders)
    .sort((a, b) => b.atMs - a.atMs)
    .find(({ path }) => !existsSync(path))?.path;
}

export function emptyOld(folders: readonly string[], nowMs = Date.now()): void {
  for (const { path } of discardedIn(folders).filter(({ atMs }) => nowMs - atMs > KEPT_MS)) {
    // Another process may be first, or the folder read-only. Neither should keep the list from opening.
    attempt(() => rmSync(path + SUFFIX));
  }
}

/** A rename sets the change time and keeps the modification time, by which the list is sorted. */
function discardedIn(folders: readonly string[]): { path: string; atMs: number }[] {
  return folders.flatMap((folder) =>
    namesIn(folder).flatMap((name) => {
      const file = join(folder, name);
      const stats = name.endsWith(`.jsonl${SUFFIX}`) ? statSync(file, { throwIfNoEntry: false }) : undefined;
      return stats ? { path: file.slice(0, -SUFFIX.length), atMs: stats.ctimeMs } : [];
    }),
  );
}
