import type { Isolate } from "#core/agent";
import { errorMessage } from "#core/errors";
import { type Checkouts, describeWork, type Opened } from "./checkouts.ts";

/** Gives each agent that asks a worktree named after it. */
export function createIsolation(checkouts: Checkouts): Isolate {
  async function release(worktree: Opened): Promise<string | undefined> {
    const where = `the worktree ${worktree.path} (branch ${worktree.branch})`;
    try {
      const work = await checkouts.inspect(worktree);
      const hasMoved = worktree.base !== undefined && work.head !== worktree.base;
      const left = describeWork(work) || (hasMoved && `HEAD at ${work.head.slice(0, 12)}`);
      if (left) return `Its work is kept in ${where}, with ${left}.`;
      await checkouts.remove(worktree);
      return undefined;
    } catch (error) {
      return `Check ${where}, which could not be cleaned up: ${errorMessage(error)}`;
    }
  }

  return async ({ id, cwd, signal }) => {
    const worktree = await checkouts.open(cwd, id, signal);
    return { cwd: worktree.path, release: () => release(worktree) };
  };
}
