import type { Static, TSchema } from "typebox";
import type { Finding } from "#core/finding";
import type { Host } from "#core/host";
import { isObject } from "#core/json";
import type { Project } from "#core/project";
import { check } from "#core/schema";
import { type Layer, loadLayers } from "./layers.ts";

/**
 * Which layers may set a key.
 * - `trusted`: the user's, and the project's once it is trusted.
 * - `user`: never a file that comes with the project.
 * - `any`: every layer. Only for values that tighten, such as deny rules.
 */
export type Reach = "trusted" | "user" | "any";

/** One key of the settings files. Declare it once, beside the code that reads it. */
export interface Setting<S extends TSchema = TSchema> {
  /** Dotted, such as `askUser.drafts.enabled`. */
  readonly key: string;
  /** Its `description` and `default` document the key. */
  readonly schema: S;
  /** Default: `trusted`. */
  readonly reach?: Reach;
}

export interface Sourced<T> {
  readonly value: T;
  readonly layer: Layer;
}

export interface Settings {
  /** The files that exist, the one that wins first. Read once, until `reload`. */
  layers(): readonly Layer[];
  /** Every valid value within the key's reach, the one that wins first. An invalid one becomes a finding. */
  all<S extends TSchema>(setting: Setting<S>): Sourced<Static<S>>[];
  /** The value that wins. */
  get<S extends TSchema>(setting: Setting<S>): Static<S> | undefined;
  /** What is wrong with the files, and with the keys read so far. */
  findings(): Finding[];
  reload(): void;
}

export interface SettingsSources {
  project(): Project;
  /** Whether the user has trusted what a shipped layer switches on. */
  isTrusted(layer: Layer): boolean;
  /** Called once for each invalid value. */
  onFinding?(finding: Finding): void;
}

export function createSettings(host: Host, sources: SettingsSources): Settings {
  let loaded: { project: Project; layers: Layer[] } | undefined;
  const invalid = new Map<string, Finding>();

  function layers(): Layer[] {
    const project = sources.project();
    if (loaded?.project !== project) loaded = { project, layers: loadLayers(host, project) };
    return loaded.layers;
  }

  function all<S extends TSchema>({ key, schema, reach = "trusted" }: Setting<S>): Sourced<Static<S>>[] {
    return layers().flatMap((layer) => {
      const value = valueAt(layer.values, key);
      if (value === undefined || value === null) return [];
      if (layer.shipped && reach !== "any" && (reach === "user" || !sources.isTrusted(layer))) return [];
      const checked = check(schema, value);
      if (checked.ok) return [{ value: checked.value, layer }];
      const message = `"${key}" in ${layer.file} is ignored: ${checked.problem}.`;
      if (!invalid.has(message)) {
        const finding: Finding = { level: "warning", area: "settings", message, fix: "Correct or remove that key." };
        invalid.set(message, finding);
        sources.onFinding?.(finding);
      }
      return [];
    });
  }

  return {
    layers,
    all,
    get: (setting) => all(setting)[0]?.value,
    findings: () => [...layers().flatMap(brokenFile), ...invalid.values()],
    reload() {
      loaded = undefined;
    },
  };
}

function valueAt(values: unknown, key: string): unknown {
  return key.split(".").reduce((value, part) => (isObject(value) ? value[part] : undefined), values);
}

function brokenFile({ file, broken }: Layer): Finding[] {
  if (broken === undefined) return [];
  return [{ level: "error", area: "settings", message: `${file} cannot be read: ${broken}.`, fix: "Repair the file." }];
}
