import { existsSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { git } from "#core/git";
import type { Host } from "#core/host";
import { followLinks } from "#core/paths";
import type { Project } from "#core/project";

const GIT_TIMEOUT_MS = 5000;
const OTHER_SYSTEMS = [".hg", ".jj", ".sl", ".svn"];
const SAME_WRITE_MS = 2000;

/**
 * Whether a file did not come with the project. Any doubt says no: git fails, another system manages the folder, a link
 * leads to the file, its folder is a submodule, or there is no repository and it looks unpacked.
 */
export async function isUntracked(host: Host, { root }: Project, file: string): Promise<boolean> {
  const path = relative(root, file);
  if (followLinks(file) !== join(followLinks(root), path)) return false;
  if (!existsSync(join(root, ".git"))) return wasWrittenHere(file) && !isOtherCheckout(root);
  // In any case, since on macOS a tracked `.Claude` is the same folder.
  const args = ["ls-files", "-z", "--", `:(icase,literal)${dirname(path)}`];
  const env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined, GIT_LITERAL_PATHSPECS: "0" };
  const { ok, stdout } = await git(host, args, { cwd: root, env, timeoutMs: GIT_TIMEOUT_MS });
  const tracked = stdout.toLowerCase().split("\0");
  return ok && ![path, dirname(path)].some((name) => tracked.includes(name.toLowerCase()));
}

/** `tar` and `unzip` give a file the archive's date, but cannot set the time of its last change of status. */
function wasWrittenHere(file: string): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats !== undefined && Math.abs(stats.ctimeMs - stats.mtimeMs) < SAME_WRITE_MS;
}

function isOtherCheckout(folder: string): boolean {
  if (OTHER_SYSTEMS.some((name) => existsSync(join(folder, name)))) return true;
  return dirname(folder) !== folder && isOtherCheckout(dirname(folder));
}
