import { valueAt } from "#core/config/json-file";
import { isInProject } from "#core/config/layers";
import type { CheckContext, CheckResult, Finding } from "#core/finding";
import { classifyModel, pickSideModel } from "#core/model-roles";
import { loadCatalog } from "#core/models";
import { readGuidance } from "./settings.ts";

/** Which model would judge calls in auto mode, and which of its settings are ignored. */
export async function checkAutoMode({ host, settings }: CheckContext): Promise<CheckResult> {
  const { runtime, defaultModel } = await loadCatalog(host);
  const picked = defaultModel && pickSideModel("classifier", defaultModel, runtime.getAvailableSnapshot(), settings);
  const model = picked
    ? `${picked.model.id} (${classifyModel(picked.model, settings).class}), ${picked.reason}`
    : "none";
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
  const own = entries > 0 ? `; ${entries} autoMode ${entries === 1 ? "entry" : "entries"}` : "";
  return { section: "Permissions", rows: [["Classifier", model + own]], findings };
}
