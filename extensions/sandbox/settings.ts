import { resolve } from "node:path";
import { type TBoolean, Type } from "typebox";
import { isInProject, type Layer } from "#core/config/layers";
import type { Setting, Settings, Sourced } from "#core/config/settings";
import type { CheckContext, Finding } from "#core/finding";
import { isObject } from "#core/json";
import { expandHome } from "#core/paths";

type Flag = Setting<TBoolean> & { readonly fallback: boolean };

/** A flag is read from every file. `readConfig` takes from a project only what tightens. */
function flag(key: string, fallback: boolean, description: string): Flag {
  return {
    key: `sandbox.${key}`,
    reach: "any",
    schema: Type.Boolean({ description, default: fallback }),
    fallback,
  };
}

function list(key: string, reach: "any" | "user", description: string) {
  const schema = Type.Union([Type.Array(Type.String()), Type.String()], { description, default: [] });
  return { key: `sandbox.${key}`, reach, schema } satisfies Setting;
}

export const ENABLED = flag("enabled", false, "Run the model's commands in the OS sandbox.");
export const AUTO_ALLOW = flag(
  "autoAllowBashIfSandboxed",
  false,
  "Run sandboxed commands without asking. In auto mode the classifier judges them regardless.",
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
export const EXCLUDED = list(
  "excludedCommands",
  "user",
  "Commands that run outside the sandbox, under the permission rules.",
);
export const ALLOW_WRITE = list("filesystem.allowWrite", "user", "More paths that sandboxed commands may write.");
export const DENY_WRITE = list("filesystem.denyWrite", "any", "Paths that sandboxed commands may not write.");
export const DENY_READ = list("filesystem.denyRead", "any", "Paths that sandboxed commands may not read.");
export const ALLOWED_DOMAINS = list(
  "network.allowedDomains",
  "user",
  "Hosts that sandboxed commands reach without asking.",
);
export const DENIED_DOMAINS = list("network.deniedDomains", "any", "Hosts that sandboxed commands never reach.");
export const LOCAL_BINDING = flag(
  "network.allowLocalBinding",
  false,
  "On macOS, let sandboxed commands listen on localhost.",
);
export const WEAKER_ISOLATION = flag(
  "enableWeakerNetworkIsolation",
  false,
  "On macOS, let sandboxed commands reach the system's certificate service, which Go programs need.",
);

const ANYTHING = Type.Unknown();
const KEYS = [
  ...[ENABLED, AUTO_ALLOW, ALLOW_UNSANDBOXED, FAIL_IF_UNAVAILABLE, LOCAL_BINDING, WEAKER_ISOLATION],
  ...[EXCLUDED, ALLOW_WRITE, DENY_WRITE, DENY_READ, ALLOWED_DOMAINS, DENIED_DOMAINS],
].map(({ key }) => key);
const DOMAIN = /^(?:(?:\*\.)?[\w.-]+|\[[\da-f:.]+\])(?::\d{1,5})?$/i;

export interface SandboxConfig {
  readonly enabled: boolean;
  readonly autoAllow: boolean;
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
  readonly weakerNetworkIsolation: boolean;
  /** What the settings hold in vain. */
  readonly findings: readonly Finding[];
}

export function isEnabled(settings: Settings): boolean {
  return settle(flagValues(settings, ENABLED, true), ENABLED, true);
}

/** What each file says, the one that wins first. A value that is not a boolean counts as the tight one. */
export function flagValues(settings: Settings, setting: Flag, tight: boolean): Sourced<boolean>[] {
  return settings
    .all({ ...setting, schema: ANYTHING })
    .map(({ value, layer }) => ({ value: typeof value === "boolean" ? value : tight, layer }));
}

function settle(values: readonly Sourced<boolean>[], { fallback }: Flag, tight: boolean): boolean {
  if (values.some(({ value, layer }) => value === tight && isInProject(layer.source))) return tight;
  return values.find(({ layer }) => !isInProject(layer.source))?.value ?? fallback;
}

/** Claude Code has more keys, and some of them restrict. */
function unknownKeys(value: unknown, key: string): string[] {
  if (KEYS.includes(key) || value === undefined) return [];
  if (!isObject(value) || !KEYS.some((known) => known.startsWith(`${key}.`))) return [key];
  return Object.entries(value).flatMap(([name, inner]) => unknownKeys(inner, `${key}.${name}`));
}

export function readConfig({ host, project, settings }: CheckContext): SandboxConfig {
  const findings: Finding[] = [];
  const warn = (message: string, fix: string): void =>
    void findings.push({ level: "warning", area: "sandbox", message, fix });
  const ignore = ({ key }: Setting, { file }: Layer): void =>
    warn(
      `${key} in ${file} is ignored: a project can only tighten the sandbox.`,
      key === AUTO_ALLOW.key ? "To choose it yourself: /sandbox auto-allow on" : "Move it to your own settings.",
    );

  function choice(setting: Flag, tight: boolean): boolean {
    for (const { value, layer } of settings.all({ ...setting, schema: Type.Unknown() })) {
      if (typeof value === "boolean") continue;
      warn(`${setting.key} in ${layer.file} is not a boolean, so it counts as ${tight}.`, "Write true or false.");
    }
    const values = flagValues(settings, setting, tight);
    const result = settle(values, setting, tight);
    for (const { value, layer } of values) {
      if (result === tight && value !== tight && isInProject(layer.source)) ignore(setting, layer);
    }
    return result;
  }
  function entries(setting: typeof EXCLUDED): { entry: string; layer: Layer }[] {
    return settings.all({ ...setting, reach: "any", schema: Type.Unknown() }).flatMap(({ value, layer }) => {
      const all: unknown[] = [value].flat();
      const texts = all.filter((entry) => typeof entry === "string");
      if (texts.length < all.length) {
        warn(`${setting.key} in ${layer.file} has an entry that is not a string.`, "The others apply. Correct it.");
      }
      const given = texts.map((entry) => entry.trim()).filter(Boolean);
      if (setting.reach === "any" || !isInProject(layer.source)) return given.map((entry) => ({ entry, layer }));
      if (given.length > 0) ignore(setting, layer);
      return [];
    });
  }
  const paths = (setting: typeof EXCLUDED): string[] =>
    entries(setting).map(({ entry, layer }) =>
      resolve(
        isInProject(layer.source) ? layer.anchor : project.root,
        expandHome(entry.replace(/\/\*\*$/, "/"), host.paths.home),
      ),
    );
  const domains = (setting: typeof EXCLUDED): string[] =>
    entries(setting).flatMap(({ entry, layer }) => {
      if (DOMAIN.test(entry) || (setting.reach === "any" && /^\*(?::\d+)?$/.test(entry))) return entry;
      warn(
        `"${entry}" in ${setting.key} (${layer.file}) is not a host.`,
        "Write it like example.com, *.example.com or example.com:8080.",
      );
      return [];
    });

  for (const layer of settings.layers()) {
    for (const key of unknownKeys(layer.values.sandbox, "sandbox")) {
      warn(`${key} in ${layer.file} has no effect: onecode's sandbox lacks it.`, "/sandbox shows what is in force.");
    }
  }
  return {
    enabled: choice(ENABLED, true),
    autoAllow: choice(AUTO_ALLOW, false),
    allowUnsandboxed: choice(ALLOW_UNSANDBOXED, false),
    failIfUnavailable: choice(FAIL_IF_UNAVAILABLE, true),
    excluded: entries(EXCLUDED).map(({ entry }) => entry),
    allowWrite: paths(ALLOW_WRITE),
    denyWrite: paths(DENY_WRITE),
    denyRead: paths(DENY_READ),
    allowedDomains: domains(ALLOWED_DOMAINS),
    deniedDomains: domains(DENIED_DOMAINS),
    allowLocalBinding: choice(LOCAL_BINDING, false),
    weakerNetworkIsolation: choice(WEAKER_ISOLATION, false),
    findings,
  };
}
