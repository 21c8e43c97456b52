import { dirname, join } from "node:path";
import { loadMarkdown } from "#core/config/markdown";
import { errorMessage } from "#core/errors";
import type { Finding } from "#core/finding";
import type { Host } from "#core/host";
import type { JsonObject } from "#core/json";
import { followLinks } from "#core/paths";
import { type Plugin, withPluginPaths } from "#core/plugin";
import type { Project } from "#core/project";
import { BUILT_IN } from "./built-in.ts";
import { type Definition, definitionFromFile, definitionsFromJson } from "./definition.ts";

const AREA = "agents";

/** A folder of definitions, or one file. */
export interface AgentFolder {
  readonly path: string;
  /** Its agents are called `plugin:name`, and their prompts can use its variables. */
  readonly plugin?: Plugin;
}

export function agentFolders(plugins: readonly Plugin[]): AgentFolder[] {
  return plugins.flatMap((plugin) => plugin.agents.map((path) => ({ path, plugin })));
}

export interface Loaded {
  /** One for each name: built-in ones first, so that a listing that is cut keeps them. */
  readonly definitions: readonly Definition[];
  readonly findings: readonly Finding[];
}

export interface Catalog {
  all(): Loaded;
  /** Throws, naming the types there are. */
  get(name: string): Definition;
  /** Adds definitions in the form of `--agents`. Throws if one is invalid. */
  define(agents: JsonObject): void;
  /** The files are read again when they are next needed. */
  refresh(): void;
}

/** `Explore`, `code_reviewer` and `Code Reviewer` find `explore` and `code-reviewer`. */
export const plainName = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, "-");

export function createCatalog(host: Host, project: () => Project, plugins?: () => readonly AgentFolder[]): Catalog {
  const given = definitionsFromJson(host.options.agents ?? {});
  let loaded: Loaded | undefined;
  function all(): Loaded {
    loaded ??= load([...foldersOf(host, project()), ...(plugins?.() ?? [])], given);
    return loaded;
  }
  function refresh(): void {
    loaded = undefined;
  }
  const find = (name: string): Definition | undefined =>
    all().definitions.find((definition) => plainName(definition.name) === plainName(name));

  return {
    all,
    refresh,
    get(name) {
      if (!find(name)) refresh();
      const found = find(name);
      if (found) return found;
      const names = all().definitions.map((definition) => definition.name);
      throw new Error(`There is no agent type "${name}". The types are: ${names.join(", ")}.`);
    },
    define(agents) {
      given.unshift(...definitionsFromJson(agents));
      refresh();
    },
  };
}

/** The folder that wins comes first. */
function foldersOf({ options, paths }: Host, { cwd, root }: Project): AgentFolder[] {
  const upToRoot = (folder: string): string[] =>
    folder === root || dirname(folder) === folder ? [folder] : [folder, ...upToRoot(dirname(folder))];
  const { settingSources = ["user", "project"] } = options;
  const folders = [
    ...(settingSources.includes("project") ? upToRoot(cwd).map((folder) => join(folder, ".claude", "agents")) : []),
    ...(settingSources.includes("user") ? [join(paths.claude, "agents")] : []),
  ];
  // Started in the home, the project's folder is the user's.
  return [...new Map(folders.map((path) => [followLinks(path), { path }])).values()];
}

function load(folders: readonly AgentFolder[], given: readonly Definition[]): Loaded {
  const findings: Finding[] = [];
  const byName = new Map<string, Definition>();
  const report = (level: Finding["level"], message: string, fix: string): void =>
    void findings.push({ level, area: AREA, message, fix });

  function add(definition: Definition): void {
    const { name, source, problems = [] } = definition;
    const winner = byName.get(plainName(name));
    if (winner)
      report("info", `${source} is not used: ${winner.source} also defines "${name}".`, "Rename one of them.");
    else byName.set(plainName(name), definition);
    for (const problem of problems) report("warning", `${source}: ${problem}`, "Correct or remove that key.");
  }

  for (const definition of given) add(definition);
  for (const { path, plugin } of folders) {
    const found = loadMarkdown(path, { area: AREA });
    findings.push(...found.findings);
    for (const resource of found.resources) {
      try {
        const body = plugin ? withPluginPaths(resource.body, plugin) : resource.body;
        add(definitionFromFile({ ...resource, body }, plugin?.name));
      } catch (error) {
        report("warning", `${resource.file} is not used: ${errorMessage(error)}.`, "Add them, or move the file.");
      }
    }
  }
  const builtIn = BUILT_IN.filter(({ name }) => !byName.has(name));
  return { definitions: [...builtIn, ...byName.values()], findings };
}
