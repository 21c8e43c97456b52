import { cpSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { loadMarkdown } from "#core/config/markdown";
import { folderOfAgent, type OtherAgent } from "#core/config/other-agents";
import type { Host } from "#core/host";
import { isObject, type JsonObject } from "#core/json";
import { expandHome, isFolder, isPresent } from "#core/paths";
import type { Project } from "#core/project";
import { type Origin, serversIn, skillsOffIn } from "./servers.ts";

export interface Item {
  readonly kind: "MCP server" | "skill";
  readonly name: string;
  /** What it runs or where it lies, without the values of variables and headers. Outside text. */
  readonly about: string;
  /** Why it is not copied, if it is not. */
  readonly obstacle?: string;
  copy(): Promise<unknown>;
}

type Scope = "user" | "local";

/** onecode's own files of MCP servers. */
export interface OwnServers {
  hasServer(host: Host, project: Project, scope: Scope, name: string): boolean;
  entryProblem(host: Host, name: string, entry: JsonObject): string | undefined;
  saveServer(place: { host: Host; project: Project }, scope: Scope, name: string, entry: JsonObject): Promise<unknown>;
}

const TAKEN = "you already have one of that name";

export function originOf(host: Host, { root }: Project, agent: OtherAgent, isProject: boolean): Origin {
  const global = folderOfAgent(host, agent);
  const inProject = agent === "codex" ? [join(root, ".codex")] : [root, join(root, ".opencode")];
  // In the home, the project's folder is the user's.
  return { agent, isProject, folders: isProject ? inProject.filter((folder) => folder !== global) : [global] };
}

/** What another agent's set-up holds. Throws if its configuration cannot be read. */
export function survey(host: Host, project: Project, origin: Origin, own: OwnServers): Item[] {
  const folder = origin.folders.at(-1);
  if (!folder || !origin.folders.some(isFolder)) return [];
  // A project's file may be kept out of git for its keys, so its servers go where only the user sees them.
  const scope = origin.isProject ? "local" : "user";
  const names = new Set<string>();
  const servers = serversIn(origin).map(({ name: written, entry, dropped }): Item => {
    const plain = written.replace(/[^\w-]/g, "_");
    const name = names.has(plain) ? `${plain}_${names.size + 1}` : plain;
    names.add(name);
    const problem = isObject(entry) ? own.entryProblem(host, name, entry) : entry;
    const obstacle = own.hasServer(host, project, scope, name) ? TAKEN : problem;
    const copy = async (): Promise<unknown> => isObject(entry) && own.saveServer({ host, project }, scope, name, entry);
    return { kind: "MCP server", name, about: isObject(entry) ? describe(entry, dropped) : "", obstacle, copy };
  });
  const off = (origin.agent === "codex" ? skillsOffIn(folder) : []).map((path) =>
    resolve(folder, expandHome(path, host.paths.home).replace(/\/SKILL\.md$/, "")),
  );
  return [...servers, ...skillsIn(folder, skillFolders(host, project, origin), off)];
}

function describe({ command, args, url, env, headers, enabled }: JsonObject, dropped: readonly string[]): string {
  const names = Object.keys({ ...(isObject(env) && env), ...(isObject(headers) && headers) });
  const notes = [
    names.length > 0 && `(with ${names.join(", ")})`,
    dropped.length > 0 && `(without its ${dropped.join(", ")})`,
    enabled === false && "(disabled)",
  ];
  return [command, args, url, notes].flat().filter(Boolean).join(" ");
}

/** Where onecode looks for skills. Copies go into the first. */
function skillFolders({ paths }: Host, { root }: Project, { isProject }: Origin): [string, ...string[]] {
  return isProject
    ? [join(root, ".onecode", "skills"), join(root, ".claude", "skills"), join(root, ".agents", "skills")]
    : [join(paths.agent, "skills"), join(paths.claude, "skills"), join(paths.home, ".agents", "skills")];
}

function skillsIn(folder: string, searched: [string, ...string[]], off: readonly string[]): Item[] {
  const found = ["skills", "skill"]
    .flatMap((name) => loadMarkdown(join(folder, name), { area: "import", fileName: "SKILL.md" }).resources)
    .map(({ file }) => dirname(file))
    // Codex keeps the skills that it ships in `.system`.
    .filter((source) => !relative(folder, source).includes(`${sep}.`));
  return found.map((source, index) => {
    const name = basename(source);
    const isTaken =
      searched.some((place) => isPresent(join(place, name))) ||
      found.slice(0, index).some((one) => basename(one) === name);
    const obstacle = off.includes(source) ? "it is disabled there" : isTaken ? TAKEN : undefined;
    const copy = async (): Promise<void> => copyWhole(source, join(searched[0], name));
    return { kind: "skill", name, about: source, obstacle, copy };
  });
}

/** Half a skill would count as one that is there already. */
function copyWhole(source: string, target: string): void {
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  const staging = mkdtempSync(join(dirname(dirname(target)), ".import-"));
  try {
    cpSync(realpathSync(source), join(staging, "skill"), { recursive: true });
    renameSync(join(staging, "skill"), target);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
