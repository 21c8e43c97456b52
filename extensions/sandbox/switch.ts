import { isInProject } from "#core/config/layers";
import { saveSetting } from "#core/config/save";
import type { Family } from "#core/family";
import { ENABLED, isEnabled } from "./settings.ts";

/** Saves the choice for every project (`user`) or for this one (`local`). Throws if another file overrules it. */
export async function switchSandbox(
  family: Pick<Family, "host" | "project" | "settings">,
  on: boolean,
  scope: "user" | "local",
): Promise<void> {
  await saveSetting(family, scope, ENABLED.key, on);
  if (isEnabled(family.settings) === on) return;
  const other = family.settings
    .all(ENABLED)
    .find(({ value, layer }) => value !== on && (value || !isInProject(layer.source)));
  const cause = other ? `${other.layer.file} says so` : "--setting-sources leaves out the file that holds your choice";
  throw new Error(`The sandbox stays ${on ? "off" : "on"}, because ${cause}.`);
}
