import { updateOwnFile, valueAt } from "#core/config/json-file";
import { ownSettingsFiles } from "#core/config/layers";
import { claimProjectFolder } from "#core/config/project-folder";
import type { Family } from "#core/family";
import { displayPath } from "#core/paths";
import type { Verdict } from "./policy/rules.ts";

export type SavedList = Verdict | "additionalDirectories";
/** `local` is this project, and `user` every project. Both files lie under `~/.onecode`. */
export type SaveScope = "local" | "user";

/** Adds entries to one of onecode's own settings files, and returns that file. */
export async function saveEntries(
  family: Family,
  scope: SaveScope,
  list: SavedList,
  entries: readonly string[],
): Promise<string> {
  claimProjectFolder(family.host, family.project());
  const file = ownSettingsFiles(family.host, family.project())[scope];
  await changeList(family, file, list, (current) => [...new Set([...current, ...entries])]);
  return file;
}

/** Removes the entries that match from one of onecode's own settings files. */
export function removeEntries(
  family: Family,
  file: string,
  list: SavedList,
  matches: (entry: string) => boolean,
): Promise<void> {
  return changeList(family, file, list, (current) =>
    current.filter((entry) => typeof entry !== "string" || !matches(entry)),
  );
}

/** Whether a rule's source is a file that onecode writes. It never writes Claude Code's. */
export function isOwnFile(family: Family, source: string): boolean {
  return Object.values(ownSettingsFiles(family.host, family.project())).includes(source);
}

/** A rule's source or a directory, short enough for people. */
export function shortPath(family: Pick<Family, "host" | "project">, path: string): string {
  return displayPath(path, family.project().cwd, family.host.paths.home);
}

async function changeList(
  family: Family,
  file: string,
  list: SavedList,
  change: (current: unknown[]) => unknown[],
): Promise<void> {
  const path = ["permissions", list];
  await updateOwnFile(file, (values) => {
    const stored = valueAt(values, path.join("."));
    const current: unknown[] = [stored ?? []].flat();
    const next = change(current);
    if (!Array.isArray(stored)) return [{ path, value: next }];
    // Entry by entry, so that comments in the list stay.
    const removed = current.flatMap((entry, index) => (next.includes(entry) ? [] : index)).reverse();
    const added = next.filter((entry) => !current.includes(entry));
    return [
      ...removed.map((index) => ({ path: [...path, index], value: undefined })),
      ...added.map((value) => ({ path: [...path, -1], value })),
    ];
  });
  family.settings.reload();
}
