import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { git } from "#core/git";
import type { Host } from "#core/host";
import { findProjectRoot, isInside } from "#core/paths";
import type { Launch } from "#core/process";
import { shellQuote } from "#core/shell/quote";
import type { Helper } from "./helper.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "::1"];
/** Tools that fail when they cannot write their cache in the home. */
const CACHES = { npm_config_cache: "npm", GOCACHE: "go-build", UV_CACHE_DIR: "uv" };

type Variables = Record<string, string>;

/** The variables that make everyday tools work inside. */
export async function insideEnv(
  host: Host,
  launch: Launch,
  { temp, own }: Pick<Helper, "temp" | "own">,
  { masks, allowedDomains }: { readonly masks: readonly string[]; readonly allowedDomains: readonly string[] },
): Promise<Variables> {
  // The sandbox has a loopback of its own. Listing one of its names means the machine's, which only the proxy reaches.
  const listed = allowedDomains.map((domain) => domain.replace(/:\d+$/, "").replace(/[[\]]/g, ""));
  const direct = LOOPBACK.filter((name) => !listed.includes(name)).join(",");
  const caches = Object.entries(CACHES).map(([name, folder]) => [name, join(temp, ".cache", folder)]);
  return {
    ...Object.fromEntries(caches),
    TMPDIR: temp,
    NO_PROXY: direct,
    no_proxy: direct,
    ...(await hidingFromGit(host, launch, own, masks)),
  };
}

/** Adds the masks to the user's ignored files for this one command, so that `git add -A` passes over them. */
async function hidingFromGit(
  host: Host,
  { cwd, env }: Launch,
  folder: string,
  masks: readonly string[],
): Promise<Variables> {
  const root = findProjectRoot(cwd);
  const patterns = masks
    .filter((path) => isInside(path, root))
    .map((path) => `/${relative(root, path).replace(/[\\*?[\s]/g, "\\$&")}`);
  if (patterns.length === 0) return {};
  // Not the repository's setting: a command could make a repository whose list is a hidden file.
  const configured = (await git(host, ["config", "--path", "core.excludesFile"], { cwd: "/" })).stdout.trim();
  const usual = configured || join(env.XDG_CONFIG_HOME || join(host.paths.home, ".config"), "git/ignore");
  const text = [await readFile(usual, "utf8").catch(() => ""), ...patterns, ""].join("\n"); // Most people have none.
  const file = join(folder, `ignore-${createHash("sha256").update(text).digest("hex").slice(0, 16)}`);
  if (!existsSync(file)) await writeFile(file, text);
  // Not GIT_CONFIG_COUNT, which the library sets too.
  const setting = shellQuote(`core.excludesFile=${file}`);
  return { GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS, setting].filter(Boolean).join(" ") };
}
