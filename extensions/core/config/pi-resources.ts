import { createHash, type Hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "#core/errors";
import { followLinks } from "#core/paths";
import { readJsonFile } from "./json-file.ts";
import type { TrustItem, TrustScope } from "./trust.ts";

/** What pi loads from the `.onecode/` of a project that it is told to trust, besides the settings. */
const RESOURCES: Readonly<Record<string, string>> = {
  extensions: "extensions (code that runs as you)",
  skills: "skills",
  prompts: "prompt templates",
  themes: "themes",
  "SYSTEM.md": "system prompt",
  "APPEND_SYSTEM.md": "system prompt",
};
/** `permissions` has items of its own, and its deny and ask rules need no trust. Nor does a budget, which can only tighten. */
const INERT_KEYS: readonly string[] = ["permissions", "maxBudgetUsd", "$schema", "version"];
const MAX_HASHED_BYTES = 4 * 1024 * 1024;
const MAX_ENTRIES = 20_000;

/** The project's `.onecode/`. pi reads it whatever `--setting-sources` says, so this does too. */
export function piResources({ host, project }: TrustScope): TrustItem[] {
  const configFolder = (folder: string): string[] => {
    const config = join(folder, ".onecode");
    return existsSync(config) && followLinks(config) !== followLinks(host.paths.state) ? [config] : [];
  };
  const resources = configFolder(project.cwd).flatMap((folder) =>
    Object.entries(RESOURCES).flatMap(([name, kind]) => resourceItem(kind, join(folder, name))),
  );
  return [...resources, ...[project.cwd, project.root].flatMap(configFolder).flatMap(settingItems)];
}

function settingItems(folder: string): TrustItem[] {
  const file = join(folder, "settings.json");
  const read = readJsonFile(file);
  if (read.status === "missing") return [];
  if (read.status === "broken") return resourceItem("settings that cannot be read", file);
  return Object.entries(read.value)
    .filter(([key]) => !INERT_KEYS.includes(key))
    .map(([key, content]) => ({ kind: key, file, content }));
}

function resourceItem(kind: string, file: string): TrustItem[] {
  if (!existsSync(file)) return [];
  const hash = createHash("sha256");
  const lines = digest(file, hash, new Set());
  return [{ kind, file, content: hash.digest("hex"), lines }];
}

/** Adds a file or a tree to the hash, and returns the names directly below it. */
function digest(path: string, hash: Hash, seen: Set<string>): string[] {
  const real = followLinks(path);
  hash.update(`${path}\0`);
  if (seen.has(real)) return [];
  // What was not read cannot be vouched for, so a tree this large never matches an earlier run's approval.
  if (seen.add(real).size > MAX_ENTRIES) {
    hash.update(String(performance.timeOrigin));
    return [];
  }
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) {
      const names = readdirSync(path).filter((name) => name !== "node_modules" && name !== ".git");
      for (const name of names.sort()) digest(join(path, name), hash, seen);
      return names;
    }
    hash.update(`${stats.size}\0`);
    if (stats.isFile()) hash.update(stats.size > MAX_HASHED_BYTES ? String(stats.mtimeMs) : readFileSync(path));
  } catch (error) {
    hash.update(errorCode(error) ?? "unreadable"); // pi cannot load it either.
  }
  return [];
}
