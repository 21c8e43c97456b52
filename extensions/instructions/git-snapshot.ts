import { existsSync } from "node:fs";
import { join } from "node:path";
import { type GitResult, git } from "#core/git";
import type { Host } from "#core/host";
import { findProjectRoot } from "#core/paths";
import { plainLine } from "#core/safe-text";

const TIMEOUT_MS = 10_000;
const MAX_CHANGES = 20;
const MAX_LINE_LENGTH = 160;
const SAFE = ["safe.bareRepository=explicit", "core.hooksPath=/dev/null", "log.showSignature=false", "color.ui=false"];

/**
 * The branch, the changes and the latest commits, or undefined outside git. A repository's configuration can name
 * programs for git to run (filters, a signature checker, a fetch for missing objects), so each of these is turned off.
 */
export async function gitSnapshot(host: Host, cwd: string): Promise<string | undefined> {
  const root = findProjectRoot(cwd);
  if (!existsSync(join(root, ".git"))) return undefined;
  const env = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none", GIT_CONFIG: undefined };
  const run = (settings: readonly string[], ...args: string[]): Promise<GitResult> =>
    git(host, [...[...SAFE, ...settings].flatMap((one) => ["-c", one]), ...args], {
      cwd: root,
      env,
      timeoutMs: TIMEOUT_MS,
    });

  async function readStatus(): Promise<GitResult | undefined> {
    const config = await run([], "config", "--list", "--name-only", "-z");
    const filters = config.stdout.split("\0").filter((key) => /^filter\..*\.(?:clean|process|required)$/s.test(key));
    // `-c` cannot name a key that holds `=`.
    if (!config.ok || filters.some((key) => /[=\ufffd]/.test(key))) return undefined;
    const off = filters.map((key) => `${key}=`);
    return run(off, "status", "--porcelain", "--branch", "--no-ahead-behind", "--ignore-submodules=all");
  }

  const [status, log] = await Promise.all([readStatus(), run([], "log", "-5", "--format=%h %s")]);
  if (!status?.ok) return undefined;
  const [branch = "", ...changes] = linesOf(status.stdout);
  const more = changes.length > MAX_CHANGES ? [`and ${changes.length - MAX_CHANGES} more`] : [];
  const commits = log.ok ? linesOf(log.stdout) : [];
  return [
    `Git snapshot, not kept up to date. Branch: ${branch.replace(/^## /, "")}`,
    ...(changes.length > 0 ? ["Changes:", ...changes.slice(0, MAX_CHANGES), ...more] : ["No changes."]),
    ...(commits.length > 0 ? ["Latest commits:", ...commits] : []),
  ].join("\n");
}

function linesOf(output: string): string[] {
  // The first column of a status line may be blank, and that has a meaning.
  const shown = (line: string): string => (line.startsWith(" ") ? " " : "") + plainLine(line.slice(0, MAX_LINE_LENGTH));
  return output.split("\n").filter(Boolean).map(shown);
}
