/**
 * Linux can protect only what exists, so a folder stands in for a missing protected path. Removing it would lift the
 * protection in every sandbox on the machine. So each process that needs it keeps an empty folder of its own in it, and
 * `rmdir` fails for all but the last. git ignores folders that hold no file.
 */

import { mkdirSync, rmdirSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { errorCode, succeeds } from "#core/errors";
import { namesIn } from "#core/paths";

const CLAIM = ".onecode-sandbox-";
const FROM_THIS_MACHINE = `${CLAIM}${hostname()}-`;

export function isClaim(name: string): boolean {
  return name.startsWith(CLAIM);
}

export interface Placeholders {
  /** Makes or joins a placeholder at each path where the user has nothing. Returns the function that lets go of them. */
  hold(paths: readonly string[]): () => void;
  releaseAll(): void;
}

export function createPlaceholders(): Placeholders {
  const holds = new Set<readonly string[]>();
  function release(held: readonly string[]): void {
    holds.delete(held);
    const needed = [...holds].flat();
    for (const path of held) if (!needed.includes(path)) vacate(path);
  }
  return {
    hold(paths) {
      const held = paths.filter(claim);
      holds.add(held);
      return () => release(held);
    },
    releaseAll: () => holds.forEach(release),
  };
}

/** Making or removing a folder fails where it is there already, still in use, or not ours to change. */
function claim(path: string): boolean {
  const isPlaceholder = succeeds(() => mkdirSync(path)) || namesIn(path).some(isClaim);
  return isPlaceholder && succeeds(() => mkdirSync(join(path, FROM_THIS_MACHINE + process.pid), { recursive: true }));
}

/** Also clears what a crash of the machine has left. */
function vacate(path: string): void {
  const isSpent = (name: string): boolean =>
    name.startsWith(FROM_THIS_MACHINE) && !isOtherProcess(Number(name.slice(FROM_THIS_MACHINE.length)));
  for (const name of namesIn(path).filter(isSpent)) succeeds(() => rmdirSync(join(path, name)));
  succeeds(() => rmdirSync(path));
}

function isOtherProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}
