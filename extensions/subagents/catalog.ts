import { join } from "node:path";
import { type AttachedHooks, attachedTrustItem } from "#core/config/attached-hooks";
import { loadMarkdown } from "#core/config/markdown";
import type { TrustSource } from "#core/config/trust";
import { errorMessage } from "#core/errors";
import type { Finding } from "#core/finding";
import { type Host, searchedSources } from "#core/host";
import type { JsonObject } from "#core/json";
import { foldersUp, followLinks } from "#core/paths";
import type { Plugin } from "#core/plugin";
import type { Project } from "#core/project";
import { BUILT_IN } from "./built-in.ts";
import { type Definition, definitionFromFile, definitionsFromJson, type Origin, PROGRAM_KEYS } from "./definition.ts";
import { serversTrustItems } from "./servers.ts";

const AREA = "agents";

/** A folder of definitions, or one file. */
export interface AgentFolder extends Origin {
  readonly path: string;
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
  /** A plugin's needs no prefix if it is unique. */
  find(name: string): Definition | undefined;
  /** Throws, naming the types there are. */
  get(name: string): Definition;
  /** Adds definitions in the form of `--agents`. Throws if one is invalid. */
  define(agents: JsonObject): void;
  hooks(): AttachedHooks[];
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
  function find(written: string): Definition | undefined {
    const { definitions } = all();
    const wanted = plainName(written);
    const [only, another] = definitions.filter(({ name }) => plainName(name).endsWith(`:${wanted}`));
    return definitions.find(({ name }) => plainName(name) === wanted) ?? (another ? undefined : only);
  }

  return {
    all,
    find,
    refresh,
    hooks: () => hooksIn(all()),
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

const hooksIn = ({ definitions }: Loaded): AttachedHooks[] => definitions.flatMap(({ hooks }) => hooks ?? []);

export const agentTrust: TrustSource = ({ host, project }) => {
  const folders = foldersOf(host, project).filter(({ shipped }) => shipped);
  const loaded = load(folders, []);
  return [...hooksIn(loaded).map(attachedTrustItem), ...loaded.definitions.flatMap(serversTrustItems)];
};

/** The folder that wins comes first. */
function foldersOf({ options, paths }: Host, { cwd, root }: Project): AgentFolder[] {
  const settingSources = searchedSources(options);
  const inProject = foldersUp(cwd, root).map((folder) => ({ path: join(folder, ".claude", "agents"), shipped: true }));
  const folders = [
    ...(settingSources.includes("project") ? inProject : []),
    ...(settingSources.includes("user") ? [{ path: join(paths.claude, "agents") }] : []),
  ];
  // Started in the home, the project's folder is the user's.
  return [...new Map(folders.map((folder) => [followLinks(folder.path), folder])).values()];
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
  for (const { path, ...origin } of folders) {
    const found = loadMarkdown(path, { area: AREA });
    findings.push(...found.findings);
    for (const resource of found.resources) {
      try {
        add(definitionFromFile(resource, origin));
        for (const [key, file] of origin.plugin ? Object.entries(PROGRAM_KEYS) : []) {
          if (resource.frontmatter.nested(key))
            report("info", `"${key}" in ${resource.file} is ignored.`, `A plugin's ${key} go in ${file}.`);
        }
      } catch (error) {
        report("warning", `${resource.file} is not used: ${errorMessage(error)}.`, "Add them, or move the file.");
      }
    }
  }
  const builtIn = BUILT_IN.filter(({ name }) => !byName.has(name));
  return { definitions: [...builtIn, ...byName.values()], findings };
}
