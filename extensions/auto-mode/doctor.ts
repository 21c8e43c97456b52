import { valueAt } from "#core/config/json-file";
import { isInProject } from "#core/config/layers";
import type { CheckContext, CheckResult, Finding } from "#core/finding";
import { readGuidance } from "./settings.ts";

/** How much guidance the classifier gets from the settings, and which of it is ignored. */
export function checkAutoMode({ settings }: CheckContext): CheckResult {
  const entries = Object.values(readGuidance(settings)).flat().length;
  const findings = settings
    .layers()
    .filter(({ source, values }) => isInProject(source) && valueAt(values, "autoMode") !== undefined)
    .map(
      ({ file }): Finding => ({
        level: "warning",
        area: "permissions",
        message: `autoMode in ${file} is ignored: a project cannot instruct the classifier.`,
        fix: "Move it to your own settings.",
      }),
    );
  return { section: "Permissions", rows: entries > 0 ? [["autoMode entries", `${entries}`]] : [], findings };
}
