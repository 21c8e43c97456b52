import { isInProject, locate } from "#core/config/layers";
import type { Settings } from "#core/config/settings";
import type { Finding } from "#core/finding";
import { type Host, PERMISSION_MODES } from "#core/host";
import type { Mode } from "./policy/types.ts";
import { DEFAULT_MODE, DISABLE_AUTO, DISABLE_BYPASS } from "./settings.ts";

const STRICTEST_FIRST: readonly Mode[] = ["plan", "dontAsk", "default", "acceptEdits", "auto", "bypassPermissions"];

export function stricterMode(a: Mode, b: Mode): Mode {
  return STRICTEST_FIRST.indexOf(a) <= STRICTEST_FIRST.indexOf(b) ? a : b;
}

/** The mode after `mode` when cycling. Only a run that started in bypassPermissions, or asked for it, comes back to it. */
export function nextMode(mode: Mode, withBypass: boolean, withAuto: boolean): Mode {
  const cycle: Mode[] = ["default", "acceptEdits", "plan"];
  if (withAuto) cycle.push("auto");
  if (withBypass) cycle.push("bypassPermissions");
  return cycle[cycle.indexOf(mode) + 1] ?? "default";
}

/** Why a mode cannot be used, or undefined if it can. */
export function whyUnavailable(mode: Mode, settings: Settings): string | undefined {
  if (mode !== "auto" && mode !== "bypassPermissions") return undefined;
  const disabled = settings.all(mode === "auto" ? DISABLE_AUTO : DISABLE_BYPASS).find(({ value }) => value);
  return disabled && `${mode} is disabled by ${disabled.layer.file}`;
}

/** The mode that the flags and settings ask for, as far as each is entitled to. */
export function startingMode({ options }: Host, settings: Settings): { mode: Mode; findings: Finding[] } {
  const findings: Finding[] = [];
  const warn = (message: string, fix: string): void =>
    void findings.push({ level: "warning", area: "permissions", message, fix });
  const flagged = options.permissionMode ?? (options.skipPermissions ? "bypassPermissions" : undefined);
  const mode = flagged ?? configuredMode(settings, warn);
  const obstacle = whyUnavailable(mode, settings);
  if (obstacle) warn(`Starting in default mode, because ${obstacle}.`, "Choose another mode, or add allow rules.");
  return { mode: obstacle ? "default" : mode, findings };
}

function configuredMode(settings: Settings, warn: (message: string, fix: string) => void): Mode {
  const trusted = new Set(settings.all(DEFAULT_MODE).map(({ layer }) => layer));
  let result: Mode = "default";
  for (const { value, layer } of settings.all({ ...DEFAULT_MODE, reach: "any" }).reverse()) {
    const mode = value === "manual" ? "default" : PERMISSION_MODES.find((known) => known === value);
    const ignore = (why: string, fix: string): void =>
      warn(`defaultMode "${value}" in ${locate(layer, DEFAULT_MODE.key.split("."))} is ignored: ${why}.`, fix);
    if (!mode) ignore("there is no such mode", `Use one of ${PERMISSION_MODES.join(", ")}.`);
    else if (isInProject(layer.source) && (mode === "auto" || mode === "bypassPermissions")) {
      ignore("a project cannot choose it", "Pass --permission-mode, or set it in your own settings.");
    } else result = trusted.has(layer) ? mode : stricterMode(result, mode);
  }
  return result;
}
