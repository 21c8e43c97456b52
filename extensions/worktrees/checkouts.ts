import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { git } from "#core/git";
import type { Host } from "#core/host";
import { followLinks, isInside } from "#core/paths";
import { createQueue } from "#core/queue";
import { checkName, type Worktree, worktreeAt, worktreeNamed } from "./location.ts";

/** Checking out or deleting a large tree is slow. */
const TIMEOUT_MS = 10 * 60_000;
/** onecode may itself have been started by a git hook, whose variables would aim every command at one checkout. */
const OWN_CHECKOUT = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

export interface Opened extends Worktree {
  /** The commit that it was made from. Undefined when it, or its branch, was there already. */
  readonly base: string | undefined;
}

/** What removing a worktree would destroy. */
export interface Work {
  /** Lines of `git status --short`. */
  readonly files: readonly string[];
  /** Commits that no other branch, tag or remote has. */
  readonly commits: number;
  readonly head: string;
}

/** Makes and removes worktrees. Each method throws, saying why, when git refuses. */
export interface Checkouts {
  /** Makes a worktree from the HEAD of `cwd`, or opens the one that has that name. */
  open(cwd: string, name?: string, signal?: AbortSignal): Promise<Opened>;
  inspect(worktree: Worktree): Promise<Work>;
  /** Deletes it and its branch, whatever they hold. */
  remove(worktree: Worktree): Promise<void>;
}

async function run(host: Host, cwd: string, args: readonly string[], signal?: AbortSignal): Promise<string> {
  // Hooks can come with the project, and nobody has approved running them.
  const options = { cwd, signal, env: OWN_CHECKOUT, timeoutMs: TIMEOUT_MS };
  const { ok, stdout, stderr } = await git(host, ["-c", "core.hooksPath=/dev/null", ...args], options);
  if (!ok) throw new Error(stderr || `git ${args[0]} failed.`);
  return stdout.trimEnd();
}

/** Where worktrees for `cwd` go, and the commit that they start from. Throws if there can be none. */
export async function findOrigin(host: Host, cwd: string): Promise<{ root: string; head: string }> {
  const top = await run(host, cwd, ["rev-parse", "--show-toplevel"]).catch(({ message }: Error) => {
    throw new Error(`A worktree needs a git repository, and git found none to use in ${cwd} (${message})`);
  });
  const head = await run(host, cwd, ["rev-parse", "--verify", "HEAD"]).catch(() => {
    throw new Error(`A worktree starts from a commit, and ${top} has none yet. Make a first commit.`);
  });
  return { root: worktreeAt(top)?.path === top ? dirname(dirname(dirname(top))) : top, head };
}

export function isPresent({ path }: Worktree): boolean {
  return existsSync(join(path, ".git")) && followLinks(path) === path;
}

export function createCheckouts(host: Host): Checkouts {
  // git fails when it lists worktrees while another is half made.
  const inTurn = createQueue();

  const hasBranch = async ({ root, branch }: Worktree): Promise<boolean> =>
    (await run(host, root, ["branch", "--list", branch])) !== "";

  async function open(cwd: string, name: string, signal?: AbortSignal): Promise<Opened> {
    checkName(name);
    signal?.throwIfAborted();
    const { root, head } = await findOrigin(host, cwd);
    const worktree = worktreeNamed(root, name);
    const { path, branch } = worktree;
    if (followLinks(path) !== path) throw new Error(`${path} is reached through a link. Make it a plain folder.`);
    const listed = (await run(host, root, ["worktree", "list", "--porcelain"])).split("\n");
    const isRegistered = listed.includes(`worktree ${path}`);
    if (isRegistered && isPresent(worktree)) return { ...worktree, base: undefined };
    if (existsSync(path)) throw new Error(`${path} exists and is not a worktree. Choose another name.`);
    ignoreFolder(dirname(path));
    // Its folder was deleted by hand, and git still holds the name.
    if (isRegistered) await run(host, root, ["worktree", "remove", "--force", path]);
    const isNew = !(await hasBranch(worktree));
    await run(
      host,
      root,
      ["worktree", "add", "--quiet", ...(isNew ? ["-b", branch, path, head] : [path, branch])],
      signal,
    );
    return { ...worktree, base: isNew ? head : undefined };
  }

  async function inspect(worktree: Worktree): Promise<Work> {
    const { path, root, branch } = worktree;
    // Without its `.git`, git would answer for the checkout around it.
    if (!isPresent(worktree)) throw new Error(`${path} is no longer a worktree.`);
    const status = await run(host, path, [
      "status",
      "--porcelain",
      "--untracked-files=normal",
      "--ignore-submodules=none",
    ]);
    const head = await run(host, path, ["rev-parse", "HEAD"]);
    const own = [head, ...((await hasBranch(worktree)) ? [`refs/heads/${branch}`] : [])];
    const elsewhere = ["HEAD", `--exclude=${branch}`, "--branches", "--tags", "--remotes"];
    const commits = await run(host, root, ["rev-list", "--count", ...own, "--not", ...elsewhere, "--"]);
    return { files: status ? status.split("\n") : [], commits: Number(commits), head };
  }

  async function remove(worktree: Worktree): Promise<void> {
    await run(host, worktree.root, ["worktree", "remove", "--force", worktree.path]);
    if (await hasBranch(worktree)) await run(host, worktree.root, ["branch", "--quiet", "-D", worktree.branch]);
  }

  return {
    open: (cwd, name, signal) => inTurn(() => open(cwd, name ?? `work-${randomBytes(3).toString("hex")}`, signal)),
    inspect: (worktree) => inTurn(() => inspect(worktree)),
    remove: (worktree) => inTurn(() => remove(worktree)),
  };
}

function ignoreFolder(folder: string): void {
  const file = join(folder, ".gitignore");
  mkdirSync(folder, { recursive: true });
  if (!existsSync(file) && isInside(followLinks(file), folder)) writeFileSync(file, "*\n");
}

/** Such as `2 uncommitted changes and 1 unmerged commit`. Empty when there is no such work. */
export function describeWork({ files, commits }: Work): string {
  const counted = (count: number, noun: string): string[] => (count ? [`${count} ${noun}${count > 1 ? "s" : ""}`] : []);
  return [...counted(files.length, "uncommitted change"), ...counted(commits, "unmerged commit")].join(" and ");
}
