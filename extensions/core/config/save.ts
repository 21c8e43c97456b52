import type { Family } from "#core/family";
import { updateOwnFile, valueAt } from "./json-file.ts";
import { ownSettingsFiles } from "./layers.ts";
import { claimProjectFolder } from "./project-folder.ts";

/** Sets a key in onecode's own settings, for every project (`user`) or this one (`local`). Undefined removes it. */
export async function saveSetting(
  { host, project, settings }: Pick<Family, "host" | "project" | "settings">,
  scope: "user" | "local",
  key: string,
  value: unknown,
): Promise<void> {
  if (scope === "local") claimProjectFolder(host, project());
  await updateOwnFile(ownSettingsFiles(host, project())[scope], (values) =>
    valueAt(values, key) === value ? [] : [{ path: key.split("."), value }],
  );
  settings.reload();
}
