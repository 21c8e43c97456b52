import { join } from "node:path";
import type { Host } from "#core/host";
import type { JsonObject } from "#core/json";
import { projectSlug } from "#core/paths";
import type { Project } from "#core/project";
import { readJsonFile } from "./json-file.ts";

/** Where a layer comes from. The first three names without a prefix are Claude Code's own. */
export type LayerSource = "user" | "project" | "local" | "managed" | "flag" | `onecode-${"user" | "project" | "local"}`;

export interface Layer {
  readonly source: LayerSource;
  readonly file: string;
  /** Whether the file comes with the project, so that someone other than the user may have written it. */
  readonly shipped: boolean;
  readonly values: JsonObject;
  /** Why the file could not be read. Its `values` are then empty. */
  readonly broken?: string;
}

/** The two settings files that onecode writes: for every project, and for this one. */
export function ownSettingsFiles(host: Host, project: Project): { user: string; local: string } {
  return {
    user: join(host.paths.state, "settings.json"),
    local: join(host.paths.state, "projects", projectSlug(project.root), "settings.json"),
  };
}

/** Reads the settings files that exist, the one that wins first. */
export function loadLayers(host: Host, project: Project): Layer[] {
  const own = ownSettingsFiles(host, project);
  const files: [LayerSource, string, boolean][] = [
    ["managed", join(host.paths.managed, "managed-settings.json"), false],
    ["onecode-local", own.local, false],
    ["onecode-project", join(project.root, ".onecode", "settings.json"), true],
    ["local", join(project.root, ".claude", "settings.local.json"), true],
    ["project", join(project.root, ".claude", "settings.json"), true],
    ["onecode-user", own.user, false],
    ["user", join(host.paths.claude, "settings.json"), false],
  ];
  return files.flatMap(([source, file, shipped], index): Layer[] => {
    // In the home folder the project's files are the user's.
    if (files.some(([, other], later) => later > index && other === file)) return [];
    const read = readJsonFile(file);
    if (read.status === "missing") return [];
    const layer = { source, file, shipped };
    return [read.status === "ok" ? { ...layer, values: read.value } : { ...layer, values: {}, broken: read.problem }];
  });
}
