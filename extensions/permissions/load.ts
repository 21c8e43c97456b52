import { resolve } from "node:path";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { valueAt } from "#core/config/json-file";
import { isInProject, type Layer, locate } from "#core/config/layers";
import { memoryFolder } from "#core/config/project-folder";
import { openSettings, type Settings } from "#core/config/settings";
import type { Finding } from "#core/finding";
import type { Host } from "#core/host";
import { isObject } from "#core/json";
import { expandHome, isFolder } from "#core/paths";
import { type Project, projectAt } from "#core/project";
import { startingMode } from "./modes.ts";
import { parseRules, type Rule, splitRuleList, type Verdict } from "./policy/rules.ts";
import type { Policy } from "./policy/types.ts";
import { ADDITIONAL_DIRECTORIES, ALLOW, ASK, DENY, MANAGED_RULES_ONLY } from "./settings.ts";

export interface Directory {
  readonly path: string;
  readonly source: string;
}

/** What the settings files and the flags say. */
export interface Configured {
  /** In the starting directory and the default mode, without a session's grants and folders. */
  readonly policy: Policy;
  readonly directories: readonly Directory[];
  /** An administrator has ruled out every other source of allow rules. */
  readonly managedOnly: boolean;
  /** An error among these means that `policy.broken` is set. */
  readonly findings: readonly Finding[];
}

const LISTS = { deny: DENY, ask: ASK, allow: ALLOW } as const;

/** The policy that a session started now would have. */
export async function loadPolicy(host: Host): Promise<{ policy: Policy; findings: Finding[] }> {
  const project = projectAt(host.cwd);
  const settings = await openSettings(host, project);
  const { policy, findings } = readConfigured(host, project, settings);
  const start = startingMode(host, settings);
  return {
    policy: { ...policy, mode: start.mode },
    findings: [...settings.findings(), ...findings, ...start.findings],
  };
}

export function readConfigured(host: Host, project: Project, settings: Settings): Configured {
  const findings = settings.layers().flatMap((layer) => [...unreadableRestrictions(layer), ...repeatedKeys(layer)]);
  const [broken] = [...settings.findings(), ...findings].filter(({ level }) => level === "error");
  const managedOnly = settings.all(MANAGED_RULES_ONLY).some(({ value, layer }) => value && layer.source === "managed");
  const rules: Rule[] = [];
  for (const verdict of ["deny", "ask", "allow"] as const) {
    for (const { value, layer } of settings.all(LISTS[verdict])) {
      if (verdict === "allow" && managedOnly && layer.source !== "managed") continue;
      rules.push(...layerRules(verdict, [value].flat(), layer, findings));
    }
  }
  const { allowedTools = [], disallowedTools = [] } = host.options;
  const flags = [
    ["deny", "--disallowedTools", disallowedTools],
    ["deny", "the host program", host.frontend.supplied?.rules?.deny ?? []],
    ["ask", "the host program", host.frontend.supplied?.rules?.ask ?? []],
    ["allow", "--allowedTools", managedOnly ? [] : allowedTools],
  ] as const;
  for (const [verdict, source, values] of flags) {
    const parsed = parseRules(verdict, splitRuleList(values), { source, anchor: host.cwd });
    rules.push(...parsed.rules);
    findings.push(...parsed.problems.map(({ message }) => warning(`${source}: ${message}`, "")));
  }
  const directories = readDirectories(host, project, settings, findings);
  const { home, state, agent, claude, claudeJson, managed } = host.paths;
  const ownFiles = settings.layers().filter(({ file }) => file !== "--settings");
  const policy: Policy = {
    rules,
    mode: "default",
    cwd: project.cwd,
    projectRoot: project.root,
    directories: directories.map(({ path }) => path),
    home,
    protectedPaths: [state, agent, claude, claudeJson, managed, ...ownFiles.map(({ file }) => file)],
    workingSpace: [memoryFolder(host, project)],
    broken: broken?.message,
  };
  return { policy, directories, managedOnly, findings };
}

function layerRules(verdict: Verdict, entries: unknown[], layer: Layer, findings: Finding[]): Rule[] {
  const where = (entry: unknown): string => {
    const list = ["permissions", verdict];
    const line = locate(layer, [...list, entries.indexOf(entry)]);
    return line === layer.file ? locate(layer, list) : line;
  };
  for (const entry of entries.filter((entry) => typeof entry !== "string")) {
    findings.push(warning(`${where(entry)}: ${JSON.stringify(entry)} is not a rule.`, "Write each rule as a string."));
  }
  const texts = entries.filter((entry) => typeof entry === "string");
  const { rules, problems } = parseRules(verdict, texts, { source: layer.file, anchor: layer.anchor });
  findings.push(...problems.map(({ text, message }) => warning(`${where(text)}: ${message}`, "")));
  return rules;
}

/** Something that was meant to restrict and cannot be understood counts as much as a file that does not parse. */
function unreadableRestrictions(layer: Layer): Finding[] {
  const isStructure = (value: unknown): boolean => typeof value === "object" && value !== null;
  const permissions = layer.values.permissions ?? {};
  const keys = isObject(permissions)
    ? [DENY.key, ASK.key].filter((key) => [valueAt(layer.values, key)].flat().some(isStructure))
    : ["permissions"];
  return keys.map((key) => ({
    level: "error",
    area: "permissions",
    message: `"${key}" in ${locate(layer, key.split("."))} cannot be read as rules.`,
    fix: 'Write it like "permissions": {"deny": ["Bash(rm *)"]}.',
  }));
}

/** JSON keeps the last of two equal keys, which after a merge or a paste would drop rules unnoticed. */
function repeatedKeys({ file, text }: Layer): Finding[] {
  const tree = parseTree(text);
  const keys = [tree, tree && findNodeAtLocation(tree, ["permissions"])].flatMap(
    (node) => node?.children?.flatMap(({ children }) => children?.[0] ?? []) ?? [],
  );
  return ["permissions", "deny", "ask", "allow"].flatMap((name) => {
    const again = keys.filter(({ value }) => value === name)[1];
    if (!again) return [];
    const line = text.slice(0, again.offset).split("\n").length;
    return warning(`${file}:${line}: "${name}" is given twice, and only the last counts.`, "Merge them into one.");
  });
}

function readDirectories(host: Host, project: Project, settings: Settings, findings: Finding[]): Directory[] {
  const absolute = (path: string, base: string): string => resolve(base, expandHome(path, host.paths.home));
  const flagged = (host.options.addDirs ?? []).map((path) => ({ path: absolute(path, host.cwd), source: "--add-dir" }));
  for (const { path } of flagged.filter(({ path }) => !isFolder(path))) {
    findings.push(warning(`--add-dir: ${path} is not a directory.`, "Check the path."));
  }
  const configured = settings.all(ADDITIONAL_DIRECTORIES).flatMap(({ value, layer }) => {
    const base = isInProject(layer.source) ? layer.anchor : project.root;
    return [value].flat().flatMap((path) => (path.trim() ? { path: absolute(path, base), source: layer.file } : []));
  });
  return [...flagged, ...configured];
}

function warning(message: string, fix: string): Finding {
  return { level: "warning", area: "permissions", message, fix };
}
