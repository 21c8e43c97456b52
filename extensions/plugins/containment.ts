import { readdirSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { followLinks, isInside } from "#core/paths";

/** The path that a manifest names, made absolute. Throws if it, or a link on the way, leaves `root`. */
export function inside(root: string, written: string): string {
  const path = resolve(root, written.replace(/^\$\{CLAUDE_PLUGIN_ROOT\}/, "."));
  if (!isInside(path, root) || !isInside(followLinks(path), followLinks(root))) {
    throw new Error(`the path "${written}" leads out of its folder`);
  }
  return path;
}

/**
 * Throws if a link at or below `path` leaves `root`. `only` picks the entries of a folder that matter, so that a
 * start need not walk what no loader reads.
 */
export function checkLinks(
  root: string,
  path: string,
  only = (_name: string, _siblings: string[]): boolean => true,
): void {
  const realRoot = followLinks(root);
  const seen = new Set<string>();
  function walk(folder: string): void {
    const real = followLinks(folder);
    if (!isInside(real, realRoot)) throw new Error(`the link ${relative(root, folder)} leads out of its folder`);
    if (seen.has(real) || !statSync(real, { throwIfNoEntry: false })?.isDirectory()) return;
    seen.add(real);
    const entries = readdirSync(real, { withFileTypes: true });
    const names = entries.map(({ name }) => name);
    for (const entry of entries) if (!entry.isFile() && only(entry.name, names)) walk(join(folder, entry.name));
  }
  walk(path);
}
