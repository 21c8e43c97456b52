import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { type CliOptions, createHost, type Host } from "#core/host";
import { projectAt } from "#core/project";

type Files = Record<string, string | Uint8Array | object>;

/** A home, a project and a managed folder on disk, for code that needs no session. Paths are relative to the project. */
export function workplace(files: Files = {}, options: Partial<CliOptions> = {}, env: Record<string, string> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "onecode-config-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [home, cwd] = [join(root, "home"), join(root, "project")];
  const path = (name: string) => (name.startsWith("~/") ? join(home, name.slice(2)) : join(cwd, name));
  function write(more: Files) {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      const isRaw = typeof content === "string" || content instanceof Uint8Array;
      writeFileSync(path(name), isRaw ? content : JSON.stringify(content, null, 2));
    }
  }
  mkdirSync(cwd);
  write(files);
  const fullEnv = { HOME: home, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", ...env };
  const installation = { version: "0", piVersion: "0", root, bundle: root };
  const made = createHost({ installation, options: { mode: "print", ...options }, env: fullEnv, cwd });
  const host: Host = { ...made, paths: { ...made.paths, managed: join(root, "managed") } };
  const git = (...args: string[]) => execFileSync("git", args, { cwd, env: fullEnv, stdio: "pipe" });
  return { host, project: projectAt(cwd), path, write, git };
}
