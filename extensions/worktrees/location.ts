import { join } from "node:path";

const FOLDER = join(".claude", "worktrees");
const NAME = /^\w[\w.-]{0,63}$/;
const INSIDE = /^(.*)\/\.claude\/worktrees\/([^/]+)/s;

export interface Worktree {
  readonly name: string;
  readonly path: string;
  readonly branch: string;
  /** The checkout that holds it. */
  readonly root: string;
}

export function worktreeNamed(root: string, name: string): Worktree {
  return { name, root, path: join(root, FOLDER, name), branch: `worktree-${name}` };
}

/** The worktree of ours that holds `path`, going by the path alone. */
export function worktreeAt(path: string): Worktree | undefined {
  const [, root, name] = INSIDE.exec(path) ?? [];
  return name === undefined ? undefined : worktreeNamed(root || "/", name);
}

/** Throws unless `name` can be both a folder and part of a branch. */
export function checkName(name: string): void {
  if (NAME.test(name) && !/\.\.|\.$|\.lock$/.test(name)) return;
  throw new Error(
    `${JSON.stringify(name)} cannot name a worktree. Use up to 64 letters, digits, "-", "_" and single dots, as in fix-login.`,
  );
}
