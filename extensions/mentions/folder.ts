import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { ReadRules } from "#core/approval";
import type { ListFolder } from "#core/mentions";
import { followLinks } from "#core/paths";

const MAX_ENTRIES = 200;

export function folderLister({ mayRead, isHidden }: ReadRules): ListFolder {
  return async (path) => {
    if (!mayRead(path)) throw new Error("The permission rules do not let that folder be read unasked.");
    const entries = (await readdir(path, { withFileTypes: true }))
      .filter((entry) => ![path, followLinks(path)].some((folder) => isHidden(join(folder, entry.name))))
      .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
      .sort();
    const rest = entries.length > MAX_ENTRIES ? [`… and ${entries.length - MAX_ENTRIES} more`] : [];
    return { text: [...entries.slice(0, MAX_ENTRIES), ...rest].join("\n"), count: entries.length };
  };
}
