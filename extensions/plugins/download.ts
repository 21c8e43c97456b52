import { statSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { git } from "#core/git";
import type { Host } from "#core/host";
import { isObject } from "#core/json";
import { expandHome, followLinks } from "#core/paths";
import { inside } from "./containment.ts";
import { textIn } from "./manifest.ts";
import { CATALOG, withoutPassword } from "./marketplace.ts";
import { discard, withNewFolder } from "./store.ts";

const GIT_TIMEOUT_MS = 180_000;
const SHORTHAND = /^\w[\w.-]*\/[\w.-]+$/;

export interface GitSource {
  readonly url: string;
  readonly ref?: string;
  readonly sha?: string;
  /** The folder inside the repository. */
  readonly path?: string;
}

/** `owner/repository` is on GitHub. */
function gitUrl({ env }: Host, written: string): string {
  if (!SHORTHAND.test(written)) return written;
  const base = (env.ONECODE_GITHUB_URL || "https://github.com").replace(/\/$/, "");
  return `${base}/${written.replace(/\.git$/, "")}.git`;
}

/** Reads the argument of `marketplace add`. A folder is used where it is, unless it is a bare repository or has a `#ref`. */
export function parseSource(host: Host, written: string): { path: string } | { git: GitSource } {
  const local = (text: string): string => resolve(host.cwd, expandHome(text, host.paths.home));
  const exists = (path: string): boolean => statSync(path, { throwIfNoEntry: false }) !== undefined;
  const whole = local(written);
  if (whole.endsWith(`/${CATALOG}`)) return { path: whole.slice(0, -CATALOG.length - 1) };
  if (exists(whole) && !exists(join(whole, "HEAD"))) return { path: whole };
  const [, place = written, ref] = /^(.+)#(.+)$/.exec(written) ?? /^([\w.-]+\/[\w.-]+)@(.+)$/.exec(written) ?? [];
  if (exists(local(place))) return { git: { url: local(place), ref } };
  if (SHORTHAND.test(place) || /^\w+:\/\/|^[\w.-]+@[\w.-]+:/.test(place))
    return { git: { url: gitUrl(host, place), ref } };
  throw new Error(`"${written}" is not a folder, a git URL or owner/repository.`);
}

/** Reads an entry's `source` that is not a relative path. */
export function gitSourceOf(host: Host, source: unknown): GitSource {
  const { source: kind, url, repo, ref, sha, path } = isObject(source) ? source : {};
  if (!["url", "git", "github", "git-subdir"].includes(String(kind))) {
    throw new Error(
      `its source is ${JSON.stringify(kind ?? source)}, and only git repositories and folders can be installed`,
    );
  }
  const place = textIn(url ?? repo);
  if (!place) throw new Error('its source has no "url" or "repo"');
  if (sha !== undefined && !/^[\da-f]{7,64}$/i.test(textIn(sha) ?? "")) throw new Error('its "sha" is not a commit id');
  return { url: gitUrl(host, place), ref: textIn(ref), sha: textIn(sha)?.toLowerCase(), path: textIn(path) };
}

/** Puts the source's files into the empty folder `target`, without their history. Returns the commit. */
export async function download(host: Host, source: GitSource, target: string, signal?: AbortSignal): Promise<string> {
  if (source.path) {
    const { path, ...whole } = source;
    return withNewFolder(host, "download", async (clone) => {
      const commit = await download(host, whole, clone, signal);
      await copyFolder(inside(clone, path), target);
      return commit;
    });
  }
  const { url, ref = "HEAD", sha } = source;
  if (!/^\w[\w./@+-]*$/.test(ref)) throw new Error(`"${ref}" is not a branch or a tag`);
  // Inside a git hook these would point every command at the user's own repository.
  const elsewhere = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const env = { ...elsewhere, GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file" };
  async function run(...args: string[]): Promise<string> {
    const options = { cwd: target, env, signal, timeoutMs: GIT_TIMEOUT_MS };
    const { ok, stdout, stderr } = await git(host, ["-c", "core.hooksPath=/dev/null", ...args], options);
    if (!ok) throw new Error(withoutPassword(`git could not get ${sha ?? ref} of ${url} (${stderr.split("\n")[0]})`));
    return stdout.trim();
  }
  await run("init", "--quiet");
  await run("fetch", "--quiet", "--depth=1", "--", url, sha ?? ref).catch((error) => {
    if (!sha || signal?.aborted) throw error;
    // Not every server gives out a commit by its id, and none by a short one.
    return run("fetch", "--quiet", "--", url, "+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*");
  });
  const commit = await run("rev-parse", "--verify", `${sha ?? "FETCH_HEAD"}^{commit}`);
  if (sha && !commit.startsWith(sha)) throw new Error(`${sha} is not a commit of its repository`);
  await run("checkout", "--quiet", "--detach", commit);
  await discard(join(target, ".git"));
  return commit;
}

/** Links are copied as they are written, for the check that follows. */
export async function copyFolder(folder: string, target: string): Promise<void> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`its source has no folder named "${basename(folder)}"`);
  const filter = (path: string): boolean => basename(path) !== ".git";
  await cp(followLinks(folder), target, { recursive: true, verbatimSymlinks: true, filter });
}
