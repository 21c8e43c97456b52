import { mkdirSync, readdirSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { readConfigText } from "#core/config/text-file";
import { errorCode, errorMessage } from "#core/errors";
import type { Finding } from "#core/finding";
import type { Host } from "#core/host";
import type { Plugin } from "#core/plugin";
import type { Project } from "#core/project";
import { createFile } from "#core/whole-file";
import { parseScript, type Script } from "./script.ts";

/** A folder of scripts that run by name. */
export interface WorkflowFolder {
  readonly path: string;
  /** A plugin's name: its scripts are called `plugin:name`. */
  readonly namespace?: string;
}

export interface Saved {
  /** Its file's name, without the extension. `meta.name` finds it too. */
  readonly name: string;
  readonly aliases: readonly string[];
  readonly file: string;
  readonly script: Script;
}

export interface Library {
  /** The one that wins first. */
  readonly saved: readonly Saved[];
  readonly findings: readonly Finding[];
}

export function projectWorkflows({ root }: Project): string {
  return join(root, ".claude", "workflows");
}

export function userWorkflows(host: Host): string {
  return join(host.paths.claude, "workflows");
}

export function workflowFolders(host: Host, project: Project, plugins: readonly Plugin[]): WorkflowFolder[] {
  const paths = [join(project.cwd, ".claude", "workflows"), projectWorkflows(project), userWorkflows(host)];
  return [
    ...[...new Set(paths)].map((path) => ({ path })),
    ...plugins.flatMap(({ name, workflows }) => workflows.map((path) => ({ path, namespace: name }))),
  ];
}

export function readScript(file: string): Script {
  try {
    const source = readConfigText(file);
    if (source === undefined) throw new Error("There is no such file.");
    return parseScript(source);
  } catch (error) {
    throw new Error(`${file}: ${errorMessage(error)}`);
  }
}

export function loadLibrary(folders: readonly WorkflowFolder[]): Library {
  const saved: Saved[] = [];
  const findings: Finding[] = [];
  const unusable = (error: unknown): void =>
    void findings.push({
      level: "warning",
      area: "workflows",
      message: errorMessage(error),
      fix: "Fix it or remove it.",
    });
  for (const { path, namespace } of folders) {
    const qualified = (name: string): string => (namespace ? `${namespace}:${name}` : name);
    for (const entry of scriptsIn(path, unusable)) {
      const [file, name] = [join(path, entry), qualified(basename(entry, extname(entry)))];
      try {
        const script = readScript(file);
        if (!saved.some((other) => other.name === name))
          saved.push({ name, aliases: [qualified(script.meta.name)], file, script });
      } catch (error) {
        unusable(error);
      }
    }
  }
  return { saved, findings };
}

function scriptsIn(folder: string, onError: (error: unknown) => void): string[] {
  try {
    return readdirSync(folder)
      .filter((entry) => /\.m?js$/.test(entry))
      .sort();
  } catch (error) {
    if (errorCode(error) !== "ENOENT" && errorCode(error) !== "ENOTDIR") onError(error);
    return [];
  }
}

export function findSaved({ saved, findings }: Library, name: string): Script {
  // A broken script must not give way to another of its name.
  const broken = findings.find(
    ({ message }) => message.includes(`/${name}.js: `) || message.includes(`/${name}.mjs: `),
  );
  if (broken) throw new Error(broken.message);
  const found = saved.find((one) => one.name === name) ?? saved.find(({ aliases }) => aliases.includes(name));
  if (found) return found.script;
  const known = saved.map((one) => one.name).join(", ") || "none, in .claude/workflows/ or ~/.claude/workflows/";
  throw new Error(`There is no saved workflow "${name}". Saved: ${known}.`);
}

/** Returns the file. Never replaces another script. */
export function saveScript(folder: string, name: string, source: string): string {
  const stem = name
    .replace(/\.js$/, "")
    .replace(/[^\p{L}\p{N}_-]+/gu, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 64);
  const file = join(folder, `${stem || "workflow"}.js`);
  mkdirSync(folder, { recursive: true });
  try {
    createFile(file, source, 0o666);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
    if (readConfigText(file) !== source)
      throw new Error(`${file} holds another script. Save this one under a new name.`);
  }
  return file;
}
