/** On macOS and on Windows' drives a name that differs only in case, or in Unicode form, opens the same file. */

import { basename, dirname } from "node:path";
import { namesIn } from "#core/paths";

/**
 * Of paths that differ only in spelling, as after `mv readme README`, those that no folder lists that way. Nothing
 * stands at such a path, although opening it may succeed.
 */
export function otherSpellings(paths: Iterable<string>): Set<string> {
  const listings = new Map<string, ReadonlySet<string>>();
  function isListed(path: string): boolean {
    const folder = dirname(path);
    if (folder === path) return true;
    const names = listings.get(folder) ?? new Set(namesIn(folder));
    listings.set(folder, names);
    // A folder above the change may be spelt as the user typed it.
    return names.has(basename(path)) && (!twins.has(folder) || isListed(folder));
  }
  const groups = Map.groupBy(new Set(paths), (path) => path.normalize().toLowerCase());
  const twins = new Set([...groups.values()].filter(({ length }) => length > 1).flat());
  return new Set([...twins].filter((path) => !isListed(path)));
}
