import { isInProject } from "#core/config/layers";
import { saveSetting } from "#core/config/save";
import type { Family } from "#core/family";
import { AUTO_ALLOW, ENABLED, flagValues, readConfig } from "./settings.ts";

const SWITCHES = {
  enabled: { setting: ENABLED, name: "The sandbox", tight: true },
  autoAllow: { setting: AUTO_ALLOW, name: "Auto-allow", tight: false },
};

/** Saves the choice for every project (`user`) or for this one (`local`). Throws if another file overrules it. */
export async function switchSandbox(
  family: Pick<Family, "host" | "project" | "settings">,
  on: boolean,
  scope: "user" | "local",
  which: keyof typeof SWITCHES = "enabled",
): Promise<void> {
  const { host, settings } = family;
  const { setting, name, tight } = SWITCHES[which];
  await saveSetting(family, scope, setting.key, on);
  if (readConfig({ host, settings, project: family.project() })[which] === on) return;
  const other = flagValues(settings, setting, tight).find(
    ({ value, layer }) => value !== on && (value === tight || !isInProject(layer.source)),
  );
  const cause = other ? `${other.layer.file} says so` : "--setting-sources leaves out the file that holds your choice";
  throw new Error(`${name} stays ${on ? "off" : "on"}, because ${cause}.`);
}
