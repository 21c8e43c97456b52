import { basename, dirname, join, resolve } from "node:path";
import { attachedTrustItem } from "#core/config/attached-hooks";
import { parseMarkdown } from "#core/config/frontmatter";
import { loadMarkdown } from "#core/config/markdown";
import type { TrustItem, TrustSource } from "#core/config/trust";
import type { Finding } from "#core/finding";
import { type Host, searchedSources } from "#core/host";
import { expandHome, foldersUp, followLinks, isFile, isFolder, namesIn } from "#core/paths";
import type { Plugin } from "#core/plugin";
import type { Project } from "#core/project";
import codeReview from "./shipped/code-review.md";
import securityReview from "./shipped/security-review.md";
import simplify from "./shipped/simplify.md";
import { allowedTools, hooksOf, type Skill, sourceOf, toName } from "./skill.ts";

export const AREA = "skills";
const SHIPPED = { "code-review": codeReview, "security-review": securityReview, simplify };

/** A folder to search, or one file. */
export interface Place extends Pick<Skill, "kind" | "origin" | "plugin"> {
  readonly path: string;
  /** For a file that pi has already named. */
  readonly name?: string;
  /** Goes before a name that is taken, so that a subfolder's skill can stand beside the project's. */
  readonly qualifier?: string;
}

export interface Discovered {
  /** One for each name, in the order of precedence. */
  readonly skills: readonly Skill[];
  readonly findings: readonly Finding[];
}

/** Everything there is. `fromPi` is what pi found, which includes `--skill` and so holds under `--no-skills` too. */
export function discover(
  host: Host,
  project: Project,
  plugins: readonly Plugin[],
  fromPi: readonly Place[],
  later: readonly Place[] = [],
): Discovered {
  const { noSkills } = host.options;
  const places = [...ownPlaces(host, project), ...fromPi, ...later, ...plugins.flatMap(placesOf)];
  const found = readPlaces(noSkills ? fromPi : places);
  const byName = new Map<string, Skill>();
  for (const skill of [...found.skills, ...(noSkills ? [] : shipped())]) {
    const winner = byName.get(skill.name.toLowerCase());
    if (!winner) byName.set(skill.name.toLowerCase(), skill);
    else if (skill.file && winner.file && followLinks(skill.file) !== followLinks(winner.file)) {
      const message = `${skill.file} is not used: ${sourceOf(winner)} also defines /${skill.name}.`;
      found.findings.push({ level: "info", area: AREA, message, fix: "Rename one of them." });
    }
  }
  return { skills: [...byName.values()], findings: found.findings };
}

/** The `allowed-tools` of a project's skill. They are allow rules, and are trusted as the settings' are. */
export function trustItemOf(skill: Skill): TrustItem {
  return { kind: "permissions.allow", file: sourceOf(skill), content: allowedTools(skill) };
}

export const skillTrust: TrustSource = ({ host, project }) =>
  host.options.noSkills ? [] : trustItemsIn(ownPlaces(host, project));

export function trustItemsIn(places: readonly Place[]): TrustItem[] {
  const { skills } = readPlaces(places.filter(({ origin }) => origin === "project"));
  return [
    ...skills.filter((skill) => allowedTools(skill).length > 0).map(trustItemOf),
    ...skills.flatMap((skill) => hooksOf(skill) ?? []).map(attachedTrustItem),
  ];
}

/** The skills of a subfolder or an added folder. Someone else may have written them, as with the project's. */
export function placesIn(folder: string, qualifier = basename(folder)): Place[] {
  return [".claude/skills", ".agents/skills"]
    .map((inner) => ({ kind: "skill", origin: "project", path: join(folder, inner), qualifier }) as const)
    .filter(({ path }) => isFolder(path));
}

/** The names of the user's and the project's own skills and commands, in lower case, without opening a file. */
export function ownNames(host: Host, project: Project): Set<string> {
  const names = (host.options.noSkills ? [] : ownPlaces(host, project)).flatMap(({ kind, path }) => {
    // Loading a folder reports what is wrong with it.
    const entries = namesIn(path);
    if (kind === "command") return entries.flatMap((name) => /^(.+)\.md$/i.exec(name)?.[1] ?? []);
    return entries.filter((name) => isFile(join(path, name, "SKILL.md")));
  });
  return new Set(names.map((name) => name.toLowerCase()));
}

/** A skill beats a command, and then the user's beats the project's. */
function ownPlaces({ options, paths, cwd: start }: Host, { cwd, root }: Project): Place[] {
  const settingSources = searchedSources(options);
  // In the home, the project's folders are the user's.
  const folders = foldersUp(cwd, root).filter((folder) => folder !== followLinks(paths.home));
  const places = (kind: Place["kind"], user: string, inProject: string): Place[] => [
    ...(settingSources.includes("user") ? [{ kind, origin: "user", path: user } as const] : []),
    ...(settingSources.includes("project") ? folders : []).map(
      (folder) => ({ kind, origin: "project", path: join(folder, inProject) }) as const,
    ),
  ];
  return [
    ...places("skill", join(paths.claude, "skills"), ".claude/skills"),
    ...places("skill", join(paths.home, ".agents", "skills"), ".agents/skills"),
    ...places("command", join(paths.claude, "commands"), ".claude/commands"),
    ...(options.addDirs ?? []).flatMap((folder) => placesIn(resolve(start, expandHome(folder, paths.home)))),
  ];
}

function placesOf(plugin: Plugin): Place[] {
  return [
    ...plugin.skills.map((path) => ({ kind: "skill", origin: "plugin", plugin, path }) as const),
    ...plugin.commands.map((path) => ({ kind: "command", origin: "plugin", plugin, path }) as const),
  ];
}

function readPlaces(places: readonly Place[]): { skills: Skill[]; findings: Finding[] } {
  const byFile = new Map<string, Skill>();
  const findings: Finding[] = [];
  for (const { path, kind, origin, plugin, name: given, qualifier } of places) {
    // pi finds `.agents/skills` too.
    if (given && byFile.has(path)) continue;
    const taken = new Set(qualifier ? [...byFile.values()].map(({ name }) => name) : []);
    const found = loadMarkdown(path, { area: AREA, fileName: kind === "skill" ? "SKILL.md" : undefined });
    findings.push(...found.findings);
    for (const { file, segments, frontmatter, body } of found.resources) {
      // The folder of an installed plugin has a made-up name.
      const folder =
        dirname(file) === plugin?.root ? (frontmatter.text("name") ?? plugin.name) : basename(dirname(file));
      if (qualifier && byFile.has(file)) continue;
      const plain = toName(given ? [given] : [plugin?.name, ...(kind === "skill" ? [folder] : segments)]);
      const name = taken.has(plain) ? toName([qualifier, plain]) : plain;
      byFile.set(plugin ? `${plugin.id} ${file}` : file, { name, kind, origin, file, plugin, frontmatter, body });
    }
  }
  return { skills: [...byFile.values()], findings };
}

function shipped(): Skill[] {
  return Object.entries(SHIPPED).map(([name, text]) => ({
    name,
    kind: "skill",
    origin: "built-in",
    ...parseMarkdown(text),
  }));
}
