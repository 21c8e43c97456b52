import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { folderOfAgent, OTHER_AGENTS } from "#core/config/other-agents";
import { readConfigText } from "#core/config/text-file";
import { attempt } from "#core/errors";
import type { Host, SettingSource } from "#core/host";
import { expandHome, followLinks, isFile, isFolder, isInside } from "#core/paths";

export type Kind = "managed" | "user" | "project" | "local" | "onecode" | "memory";

/** Where instructions may lie: one file, or a folder of rules. */
export interface Place {
  readonly path: string;
  readonly kind: Kind;
  readonly isRules?: boolean;
  /** The folder that the instructions are for. Undefined for the user's and the administrator's, which hold anywhere. */
  readonly folder?: string;
}

/** Every place that counts from the start, in the order in which the model reads them. */
export function startingPlaces(host: Host, cwd: string, root: string): Place[] {
  const { managed, claude, agent, state } = host.paths;
  const users: Place[] = [
    { path: join(claude, "CLAUDE.md"), kind: "user" },
    { path: join(claude, "rules"), kind: "user", isRules: true },
    { path: agentsFileIn(agent), kind: "user" },
    { path: join(state, "ONECODE.md"), kind: "onecode" },
  ];
  const borrowed = users.some(({ path }) => hasContent(path)) ? [] : otherAgentsPlace(host);
  const own: Place[] = [{ path: join(managed, "CLAUDE.md"), kind: "managed" }, ...users, ...borrowed];
  // A worktree inside its main checkout has its own copy of everything that is checked in.
  const main = mainCheckoutOf(root);
  const inFolders = foldersDownTo(cwd).flatMap((folder) =>
    placesIn(host, folder).filter(({ kind }) => folder !== main || kind === "local"),
  );
  const all = [...own.filter((place) => isSelected(host, place)), ...addedPlaces(host), ...inFolders];
  return all.toSorted((a, b) => Number(a.kind === "onecode") - Number(b.kind === "onecode"));
}

export function placesIn(host: Host, folder: string): Place[] {
  const { claude, state } = host.paths;
  const at = (kind: Kind, ...names: string[]): Place => ({ path: join(folder, ...names), kind, folder });
  // In the home folder, `.claude` and `.onecode` are the user's.
  const isProjects = ({ path }: Place): boolean => ![claude, state].includes(dirname(path));
  const claudeFiles = [at("project", "CLAUDE.md"), at("project", ".claude", "CLAUDE.md")].filter(isProjects);
  const hasClaudeFile = claudeFiles.some(({ path }) => existsSync(path));
  return [
    ...claudeFiles,
    ...(hasClaudeFile ? [] : [at("project", basename(agentsFileIn(folder)))]),
    { ...at("project", ".claude", "rules"), isRules: true },
    at("local", "CLAUDE.local.md"),
    at("onecode", "ONECODE.md"),
    at("onecode", ".onecode", "ONECODE.md"),
  ].filter((place) => isProjects(place) && isSelected(host, place));
}

/** As in Claude Code, the folders of `--add-dir` bring their instructions only when this variable asks for them. */
function addedPlaces(host: Host): Place[] {
  const { env, options, cwd, paths } = host;
  if (!/^(?:1|true)$/i.test(env.CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD ?? "")) return [];
  return (options.addDirs ?? []).flatMap((folder) => placesIn(host, resolve(cwd, expandHome(folder, paths.home))));
}

/** As in Codex, an `AGENTS.override.md` that is not empty stands in for the `AGENTS.md` beside it. */
function agentsFileIn(folder: string): string {
  const override = join(folder, "AGENTS.override.md");
  return hasText(override) ? override : join(folder, "AGENTS.md");
}

/** The global instructions of Codex, or else of opencode. */
function otherAgentsPlace(host: Host): Place[] {
  const path = OTHER_AGENTS.map((agent) => agentsFileIn(folderOfAgent(host, agent))).find(hasText);
  return path ? [{ path, kind: "user" }] : [];
}

const hasText = (path: string): boolean => isFile(path) && statSync(path).size > 0;

/** Claude Code leaves an empty file behind when its editor is opened and closed. */
function hasContent(path: string): boolean {
  // Loading a folder that cannot be read reports what is wrong with it.
  return attempt(() => (isFolder(path) ? readdirSync(path).length > 0 : hasText(path))) ?? true;
}

/** From the outermost ancestor to `folder` itself. */
export function foldersDownTo(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [...foldersDownTo(dirname(folder)), folder];
}

function isSelected({ options }: Host, { kind, folder }: Place): boolean {
  const source: SettingSource = kind === "local" ? "local" : folder ? "project" : "user";
  return kind === "managed" || (options.settingSources?.includes(source) ?? true);
}

function mainCheckoutOf(root: string): string | undefined {
  try {
    const [, gitDir] = /^gitdir: (.*)\/\.git\/worktrees\/[^/]+$/m.exec(readConfigText(join(root, ".git")) ?? "") ?? [];
    const main = gitDir && followLinks(resolve(root, gitDir));
    return main && main !== root && isInside(root, main) ? main : undefined;
  } catch {
    return undefined; // `.git` is a folder.
  }
}
