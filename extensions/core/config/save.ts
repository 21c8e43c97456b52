import type { Family } from "#core/family";
import { updateOwnFile, valueAt } from "./json-file.ts";
import { ownSettingsFiles } from "./layers.ts";
import { claimProjectFolder } from "./project-folder.ts";

/**
 * Sets a key in onecode's own settings, for every project (`user`) or this one (`local`). Undefined removes it. A key
 * with a name of the user's in it, which may hold a dot, is given as a path.
 */
export async function saveSetting(
  { host, project, settings }: Pick<Family, "host" | "project" | "settings">,
  scope: "user" | "local",
  key: string | string[],
  value: unknown,
): Promise<void> {
  if (scope === "local") claimProjectFolder(host, project());
  const path = typeof key === "string" ? key.split(".") : key;
  await updateOwnFile(ownSettingsFiles(host, project())[scope], (values) =>
    valueAt(values, path) === value ? [] : [{ path, value }],
  );
  settings.reload();
}
