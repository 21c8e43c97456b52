import type { Layer } from "#core/config/layers";
import type { Setting, Settings } from "#core/config/settings";
import type { CheckContext, CheckResult } from "#core/finding";
import { isObject, type JsonObject } from "#core/json";
import { displayPath } from "#core/paths";
import { check } from "#core/schema";

/** onecode writes the first itself, and the second is for editors. */
const ABOUT_THE_FILE: readonly string[] = ["version", "$schema"];

/** Each key of each settings file, as used, ignored or refused. `known` is every setting that onecode reads. */
export async function checkSettingsKeys(
  { host, project, settings }: CheckContext,
  known: readonly Setting[],
): Promise<CheckResult> {
  await settings.settleOwnership();

  function describe(layer: Layer, values: JsonObject, prefix = ""): [key: string, status: string][] {
    return Object.entries(values).flatMap(([name, value]): [string, string][] => {
      const key = prefix + name;
      if (ABOUT_THE_FILE.includes(key)) return [];
      // A dot inside one name is not nesting, and nothing reads such a key.
      if (name.includes(".")) return [[key, "ignored: write it as nested objects"]];
      const setting = known.find((one) => one.key === key);
      if (setting) return [[key, statusOf(settings, setting, layer, value)]];
      const isGroup = known.some((one) => one.key.startsWith(`${key}.`));
      if (!isGroup) return [[key, "ignored: onecode has no such setting"]];
      return isObject(value) ? describe(layer, value, `${key}.`) : [[key, "refused: it must be an object"]];
    });
  }

  const rows = settings.layers().flatMap((layer): [string, string][] => {
    const file = displayPath(layer.file, project.cwd, host.paths.home);
    if (layer.broken) return [[file, `refused: ${layer.broken}`]];
    const keys = describe(layer, layer.values).map(([key, status]): [string, string] => [`${file} ${key}`, status]);
    return keys.length > 0 ? keys : [[file, "empty"]];
  });
  return { section: "Settings", rows, findings: [] };
}

function statusOf(settings: Settings, setting: Setting, layer: Layer, value: unknown): string {
  if (settings.all(setting).some((given) => given.layer.file === layer.file)) return "used";
  if (value === null || (typeof value === "object" && Object.keys(value).length === 0)) return "ignored: it is empty";
  const checked = check(setting.schema, value);
  if (!checked.ok) return `refused: ${checked.problem}`;
  return (setting.reach ?? "trusted") === "trusted"
    ? "refused: it is not trusted"
    : "refused: a project's file cannot set it";
}
