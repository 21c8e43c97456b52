import { existsSync, readFileSync, rmSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { findProjectRoot, followLinks, isInside } from "#core/paths";

/** Through these, a later git command outside the sandbox could be made to run a program. */
const STEERING = ["config", "config.worktree", "hooks", "commondir", "gitdir"];
const MAX_MODULE_DEPTH = 6;

/** The folder that a commit in `directory` writes to, which for a worktree or a subfolder lies outside it. */
export function gitFolderOf(directory: string): string | undefined {
  const root = findProjectRoot(directory);
  const dotGit = join(root, ".git");
  const named = pointer(dotGit, root);
  if (!named) return existsSync(join(dotGit, "HEAD")) ? followLinks(dotGit) : undefined;
  // A command could have written the file, so the repository that it names must agree.
  if (pointer(join(named, "gitdir"), named) === followLinks(dotGit)) return pointer(join(named, "commondir"), named);
  const [outer = "", module] = named.split("/.git/modules/");
  return module && isInside(root, outer) ? named : undefined;
}

/** What must stay read-only in a git folder, its worktrees and its submodules. */
export async function steeringFiles(folder: string, depth = 0): Promise<string[]> {
  const names = await namesIn(folder);
  const isRepository = names.includes("HEAD");
  const below = isRepository ? names.filter((name) => name === "modules" || name === "worktrees") : names;
  const nested = depth < MAX_MODULE_DEPTH ? below.map((name) => steeringFiles(join(folder, name), depth + 1)) : [];
  const own = isRepository ? STEERING.filter((name) => names.includes(name)) : [];
  return [...own.map((name) => join(folder, name)), ...(await Promise.all(nested)).flat()];
}

/**
 * `commondir` would make git read another folder's configuration and hooks. A placeholder for it would break git, so
 * this gives a function that removes the file if it has appeared since, and says whether it had.
 */
export function watchCommonDir(folder: string): () => boolean {
  const file = join(folder, "commondir");
  const wasThere = existsSync(file);
  return () => {
    if (wasThere || !existsSync(file)) return false;
    rmSync(file, { force: true, recursive: true });
    return true;
  };
}

function pointer(file: string, base: string): string | undefined {
  try {
    return followLinks(
      resolve(
        base,
        readFileSync(file, "utf8")
          .replace(/^gitdir:/, "")
          .trim(),
      ),
    );
  } catch {
    return undefined; // Missing, or a folder.
  }
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []); // A file, or missing.
}
