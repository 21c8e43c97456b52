import { resolve } from "node:path";
import { Type } from "typebox";
import { isInProject, type Layer } from "#core/config/layers";
import type { Setting, Settings } from "#core/config/settings";
import type { CheckContext, Finding } from "#core/finding";
import { expandHome } from "#core/paths";

/** Every key is read from every file. `readConfig` takes from a project only what tightens. */
function flag(key: string, fallback: boolean, description: string) {
  return {
    key: `sandbox.${key}`,
    reach: "any",
    schema: Type.Boolean({ description, default: fallback }),
  } satisfies Setting;
}

function list(key: string, description: string) {
  const schema = Type.Union([Type.Array(Type.String()), Type.String()], { description, default: [] });
  return { key: `sandbox.${key}`, reach: "any", schema } satisfies Setting;
}

export const ENABLED = flag("enabled", false, "Run the model's commands in the OS sandbox.");
export const AUTO_ALLOW = flag(
  "autoAllowBashIfSandboxed",
  true,
  "Run sandboxed commands without asking. In auto mode it skips the classifier only if you set it yourself.",
);
export const ALLOW_UNSANDBOXED = flag(
  "allowUnsandboxedCommands",
  true,
  "Let the model ask to run a command outside the sandbox.",
);
export const FAIL_IF_UNAVAILABLE = flag(
  "failIfUnavailable",
  false,
  "Run no command if the sandbox is on but cannot start.",
);
export const EXCLUDED = list("excludedCommands", "Commands that run outside the sandbox, under the permission rules.");
export const ALLOW_WRITE = list("filesystem.allowWrite", "More paths that sandboxed commands may write.");
export const DENY_WRITE = list("filesystem.denyWrite", "Paths that sandboxed commands may not write.");
export const DENY_READ = list("filesystem.denyRead", "Paths that sandboxed commands may not read.");
export const ALLOWED_DOMAINS = list("network.allowedDomains", "Hosts that sandboxed commands reach without asking.");
export const DENIED_DOMAINS = list("network.deniedDomains", "Hosts that sandboxed commands never reach.");
export const LOCAL_BINDING = flag(
  "network.allowLocalBinding",
  false,
  "On macOS, let sandboxed commands listen on localhost.",
);

const DOMAIN = /^(?:(?:\*\.)?[\w.-]+|\[[\da-f:.]+\])(?::\d{1,5})?$/i;

export interface SandboxConfig {
  readonly enabled: boolean;
  /** `by-default` gives way to auto mode's classifier. */
  readonly autoAllow: "never" | "by-default" | "always";
  readonly allowUnsandboxed: boolean;
  readonly failIfUnavailable: boolean;
  readonly excluded: readonly string[];
  /** Absolute, and possibly with wildcards. */
  readonly allowWrite: readonly string[];
  readonly denyWrite: readonly string[];
  readonly denyRead: readonly string[];
  readonly allowedDomains: readonly string[];
  readonly deniedDomains: readonly string[];
  readonly allowLocalBinding: boolean;
  /** What the settings hold in vain. */
  readonly findings: readonly Finding[];
}

export function isEnabled(settings: Settings): boolean {
  const values = settings.all(ENABLED);
  return values.some(({ value, layer }) => value && isInProject(layer.source)) || ownFlag(settings, ENABLED) === true;
}

function ownFlag(settings: Settings, setting: typeof ENABLED): boolean | undefined {
  return settings.all(setting).find(({ layer }) => !isInProject(layer.source))?.value;
}

export function readConfig({ host, project, settings }: CheckContext): SandboxConfig {
  const findings: Finding[] = [];
  const warn = (message: string, fix: string): void =>
    void findings.push({ level: "warning", area: "sandbox", message, fix });
  const ignore = ({ key }: Setting, { file }: Layer): void =>
    warn(`${key} in ${file} is ignored: a project can only tighten the sandbox.`, "Move it to your own settings.");

  function choice(setting: typeof ENABLED, tight: boolean): boolean | undefined {
    const own = ownFlag(settings, setting);
    const projects = settings.all(setting).filter(({ layer }) => isInProject(layer.source));
    if (projects.some(({ value }) => value === tight)) return tight;
    if (own === tight) for (const { layer } of projects) ignore(setting, layer);
    return own;
  }
  function entries(setting: typeof EXCLUDED, tightens: boolean): { entry: string; layer: Layer }[] {
    return settings.all(setting).flatMap(({ value, layer }) => {
      const given = [value].flat().filter((entry) => entry.trim());
      if (tightens || !isInProject(layer.source)) return given.map((entry) => ({ entry: entry.trim(), layer }));
      if (given.length > 0) ignore(setting, layer);
      return [];
    });
  }
  const paths = (setting: typeof EXCLUDED, tightens: boolean): string[] =>
    entries(setting, tightens).map(({ entry, layer }) =>
      resolve(
        isInProject(layer.source) ? layer.anchor : project.root,
        expandHome(entry.replace(/\/\*\*$/, "/"), host.paths.home),
      ),
    );
  const domains = (setting: typeof EXCLUDED, tightens: boolean): string[] =>
    entries(setting, tightens).flatMap(({ entry, layer }) => {
      if (DOMAIN.test(entry) || (tightens && /^\*(?::\d+)?$/.test(entry))) return entry;
      warn(
        `"${entry}" in ${setting.key} (${layer.file}) is not a host.`,
        "Write it like example.com, *.example.com or example.com:8080.",
      );
      return [];
    });

  const enabled = choice(ENABLED, true) ?? false;
  // A project that switches the sandbox on must not thereby switch the prompts off.
  const byDefault = ownFlag(settings, ENABLED) ? "by-default" : "never";
  const autoAllow = choice(AUTO_ALLOW, false);
  return {
    enabled,
    autoAllow: autoAllow === undefined ? byDefault : autoAllow ? "always" : "never",
    allowUnsandboxed: choice(ALLOW_UNSANDBOXED, false) ?? true,
    failIfUnavailable: choice(FAIL_IF_UNAVAILABLE, true) ?? false,
    excluded: entries(EXCLUDED, false).map(({ entry }) => entry),
    allowWrite: paths(ALLOW_WRITE, false),
    denyWrite: paths(DENY_WRITE, true),
    denyRead: paths(DENY_READ, true),
    allowedDomains: domains(ALLOWED_DOMAINS, false),
    deniedDomains: domains(DENIED_DOMAINS, true),
    allowLocalBinding: choice(LOCAL_BINDING, false) ?? false,
    findings,
  };
}
