import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

export const root = join(import.meta.dirname, "..", "..");

/**
 * Finds a package as Node would, whatever its `exports` hide.
 * @param {string} name
 * @param {string} from The folder of the package that depends on it.
 * @returns {string}
 */
export function packageDir(name, from = root) {
  const candidates = createRequire(join(from, "package.json")).resolve.paths(name) ?? [];
  const found = candidates.map((dir) => join(dir, name)).find((dir) => existsSync(join(dir, "package.json")));
  if (!found) throw new Error(`${name} is not installed. Run "npm install" in ${root}.`);
  return realpathSync(found);
}

export const piDir = packageDir("@earendil-works/pi-coding-agent");
