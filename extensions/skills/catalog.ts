import type { ExtensionAPI, SlashCommandInfo } from "@earendil-works/pi-coding-agent";
import type { AttachedHooks } from "#core/config/attached-hooks";
import type { Layer } from "#core/config/layers";
import type { TrustSource } from "#core/config/trust";
import type { Family } from "#core/family";
import type { Plugins } from "#core/plugin";
import { type Discovered, discover, type Place, placesIn, trustItemOf, trustItemsIn } from "./discover.ts";
import { readStates, type State } from "./settings.ts";
import { aliasOf, allowedTools, hooksOf, type Skill } from "./skill.ts";
import { createSubfolders } from "./subfolders.ts";

export type Invoker = "user" | "model";

/** The skills that a main session shares with its children. The files are read when they are first needed. */
export interface Catalog {
  /** The same array until the next `refresh`. */
  all(): readonly Skill[];
  /** By name or alias, in any case, and with or without a leading `/` or `skill:`. A plugin's needs no prefix if it is unique. */
  find(name: string): Skill | undefined;
  /** Whether a skill has this very name or alias, and so comes before a built-in command that gives way. */
  has(name: string): boolean;
  /** Adds the skills of the folders between the session's and these paths. */
  reach(paths: readonly string[]): void;
  /** What the skills of folders that were reached or added since the start would switch on. */
  readonly laterTrust: TrustSource;
  refresh(): void;
  stateOf(skill: Skill): State;
  /** Why it cannot be used, or undefined if it can. */
  obstacle(skill: Skill, by: Invoker): string | undefined;
  /** The `allowed-tools` that count. */
  grantsOf(skill: Skill): string[];
  hooks(): AttachedHooks[];
}

/** Make it before any feature is installed: all of them are to see the files as they are at each prompt. */
export function createCatalog(
  family: Family,
  plugins: Plugins,
  mainPi: ExtensionAPI,
  addedFolders: () => readonly string[],
): Catalog {
  const subfolders = createSubfolders(family);
  const later = (): Place[] => [...addedFolders().flatMap((folder) => placesIn(folder)), ...subfolders.places];
  let loaded: Discovered | undefined;
  let states: { layers: readonly Layer[]; byName: Map<string, State> } | undefined;

  function all(): readonly Skill[] {
    if (loaded) return loaded.skills;
    loaded = discover(family.host, family.project(), plugins(), mainPi.getCommands().flatMap(piPlace), later());
    for (const { level, message, fix } of loaded.findings) {
      if (level !== "info") family.warnOnce(`${message} ${fix}`);
    }
    return loaded.skills;
  }

  function stateOf({ name }: Skill): State {
    const layers = family.settings.layers();
    if (states?.layers !== layers) states = { layers, byName: readStates(family.settings) };
    return states.byName.get(name.toLowerCase()) ?? "on";
  }

  function named(name: string): Skill | undefined {
    return (
      all().find((skill) => skill.name.toLowerCase() === name) ??
      all().find((skill) => aliasOf(skill)?.toLowerCase() === name)
    );
  }

  function byShortName(name: string): Skill | undefined {
    const [only, another] = all().filter(
      (skill) =>
        skill.plugin &&
        [skill.name, aliasOf(skill)].some(
          (full) => full?.toLowerCase() === `${skill.plugin?.name.toLowerCase()}:${name}`,
        ),
    );
    return another ? undefined : only;
  }

  function refresh(): void {
    loaded = undefined;
  }

  return {
    all,
    stateOf,
    refresh,
    hooks: () => all().flatMap((skill) => hooksOf(skill) ?? []),
    find(written) {
      const name = written.trim().toLowerCase().replace(/^\//, "");
      const bare = name.replace(/^skill:/, "");
      return named(name) ?? named(bare) ?? byShortName(bare);
    },
    has: (name) => named(name.toLowerCase()) !== undefined,
    reach: (paths) => void (subfolders.reach(paths) && refresh()),
    laterTrust: ({ project }) => (project.root === family.project().root ? trustItemsIn(later()) : []),
    obstacle(skill, by) {
      const { name, frontmatter } = skill;
      const state = stateOf(skill);
      if (state === "off") return `The skill ${name} is turned off. /skills turns it on.`;
      if (by === "user") {
        return frontmatter.flag("user-invocable") === false ? `Only the model can use the skill ${name}.` : undefined;
      }
      const offered = family.host.frontend.supplied?.skills;
      if (offered && !offered.some((each) => name === each || name.endsWith(`:${each}`))) {
        return `The host program does not offer the skill ${name}.`;
      }
      const isUsers = state === "user-invocable-only" || isUserOnly(skill);
      return isUsers ? `Only the user can start ${name}, by typing /${name}.` : undefined;
    },
    grantsOf: (skill) =>
      skill.origin !== "project" || family.isTrusted(trustItemOf(skill)) ? allowedTools(skill) : [],
  };
}

/** A value that is neither true nor false keeps the skill from the model: it may be one that deploys. */
export function isUserOnly({ frontmatter }: Skill): boolean {
  const key = "disable-model-invocation";
  return frontmatter.flag(key) ?? frontmatter.text(key) !== undefined;
}

/** pi loads a project's `.onecode/` only once it is trusted, and its `.agents/skills` regardless. */
function piPlace({ name, source, sourceInfo: { path, scope } }: SlashCommandInfo): Place[] {
  if (source !== "skill") return [];
  const origin = scope === "project" && path.includes("/.agents/skills/") ? "project" : "pi";
  return [{ kind: "skill", origin, path, name: name.replace(/^skill:/, "") }];
}
