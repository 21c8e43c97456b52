import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { lock } from "proper-lockfile";
import { ensureBundle } from "../../bin/launcher/bundle.cjs";
import { publish, remove } from "../../bin/launcher/places.cjs";
import { REPOSITORY } from "../support/index.ts";

/** The developer's npm setup and cache, without what `npm test` says about this package. */
export const NPM_ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_config_(\w+_)?prefix$/.test(name))),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
};

/** Runs a program that may install packages, and gives its output. */
export async function sh(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env: NPM_ENV });
  return stdout.trim();
}

/**
 * The release tarball, installed: pass it to `setup` as `command`. Test files share one installation until the
 * source changes. It is outside the repository, whose node_modules would hide a missing dependency.
 */
export async function installedCommand(): Promise<string[]> {
  const launcher = fs.globSync(
    join(REPOSITORY, "{bin/launcher/*,bin/onecode.cjs,scripts/release.ts,scripts/licences/*}"),
  );
  const inputs = [await ensureBundle(), ...launcher.map((file) => fs.readFileSync(file, "utf8"))];
  const parent = join(tmpdir(), `onecode-installed-${hash("sha1", REPOSITORY).slice(0, 8)}`);
  const prefix = join(parent, hash("sha1", inputs.join()).slice(0, 8));
  fs.mkdirSync(parent, { recursive: true });
  const unlock = await lock(parent, { retries: { forever: true, maxTimeout: 200, minTimeout: 200 } });
  try {
    if (!fs.existsSync(prefix)) {
      for (const outdated of fs.readdirSync(parent)) remove(join(parent, outdated));
      await publish(prefix, async (scratch) => {
        const tarball = await sh(REPOSITORY, "npm", "run", "--silent", "release", "--", scratch);
        await sh(scratch, "npm", "install", "--global", "--ignore-scripts", "--prefix", scratch, tarball);
      });
    }
  } finally {
    await unlock();
  }
  return [join(prefix, "bin/onecode")];
}

/** The standalone executable that `ONECODE_TEST_COMMAND` names, else the installed tarball. Await it at the top of a file. */
export async function releasedCommand(): Promise<string[]> {
  const { ONECODE_TEST_COMMAND } = process.env;
  return ONECODE_TEST_COMMAND ? [ONECODE_TEST_COMMAND] : installedCommand();
}
