import { isObject, type JsonObject } from "./json.ts";

/** One block of a plugin's JSON configuration. `${CLAUDE_PLUGIN_ROOT}` and `${CLAUDE_PLUGIN_DATA}` are left as written. */
export interface PluginConfig {
  readonly file: string;
  /** Without its wrapper: hooks by event, or servers by name. Not validated. */
  readonly value: JsonObject;
}

/** An enabled plugin, as the features that load its parts see it. Paths are absolute, exist, and lie inside `root`. */
export interface Plugin {
  /** The namespace of its parts: `name:skill`, `name:agent`, `mcp__plugin_name_server__tool`. */
  readonly name: string;
  /** `name@marketplace`, or `name@inline` for `--plugin-dir`. */
  readonly id: string;
  readonly root: string;
  /** The variables of its programs. The data folder outlives an update, and exists once a session has started. */
  readonly env: { readonly CLAUDE_PLUGIN_ROOT: string; readonly CLAUDE_PLUGIN_DATA: string };
  /** Folders or single files, as `loadMarkdown` takes them. */
  readonly commands: readonly string[];
  readonly skills: readonly string[];
  readonly agents: readonly string[];
  /** Folders. */
  readonly workflows: readonly string[];
  readonly bin: readonly string[];
  readonly hooks: readonly PluginConfig[];
  readonly mcpServers: readonly PluginConfig[];
  readonly lspServers: readonly PluginConfig[];
}

/** The enabled plugins, which need no further trust. Call it in a start step or later: a project's need trust first. */
export type Plugins = () => readonly Plugin[];

/** Fills in the plugin's two variables in a text, or in every text of a JSON value. */
export function withPluginPaths<T>(value: T, plugin: Pick<Plugin, "env">): T {
  const fill = (part: unknown): unknown => {
    if (Array.isArray(part)) return part.map(fill);
    if (isObject(part)) return Object.fromEntries(Object.entries(part).map(([key, inner]) => [key, fill(inner)]));
    if (typeof part !== "string") return part;
    return part.replace(/\$\{(CLAUDE_PLUGIN_(?:ROOT|DATA))\}/g, (_, name: keyof Plugin["env"]) => plugin.env[name]);
  };
  return fill(value) as T;
}
