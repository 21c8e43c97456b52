import { existsSync, statSync } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import { readConfigText } from "#core/config/text-file";
import { attempt } from "#core/errors";
import type { Family } from "#core/family";
import type { Target } from "./client.ts";

const MAX_SOURCE_BYTES = 2 * 1024 * 1024;
const MAX_DEPENDANTS = 20;
const MAX_WATCHED = 20_000;
const SEARCH_MS = 3000;
/** A file with such a name is imported by the name of its folder. */
const FOLDER_MODULES = ["index", "__init__", "mod"];

/** Undefined for a file that is missing, unreadable or too large to check. */
export function sourceText(path: string): string | undefined {
  // The tool that touches it reports why it cannot be read.
  return attempt(() => (statSync(path).size > MAX_SOURCE_BYTES ? undefined : readConfigText(path)));
}

async function listFiles(family: Family, { server, root }: Target, args: readonly string[]): Promise<string[]> {
  const types = Object.keys(server.languages).map((extension) => `--type-add=source:*${extension}`);
  const all = ["--no-config", "--null", "--glob=!node_modules", ...types, "--type=source", ...args];
  const result = await family.host.processes
    .run("rg", [...all, "--", root], { cwd: root, env: family.env(), timeoutMs: SEARCH_MS })
    .catch(() => undefined); // Without ripgrep, only open files are checked. The doctor reports a missing one.
  return result?.stdout.toString().split("\0").slice(0, -1) ?? [];
}

/** Files that seem to import one of `paths`. Most servers check only open files, so these must be opened. */
export async function findDependants(family: Family, target: Target, paths: readonly string[]): Promise<string[]> {
  const names = paths.flatMap((path) => {
    const stem = basename(path, extname(path)).replace(/\.d$/, "");
    return FOLDER_MODULES.includes(stem) ? [stem, basename(dirname(path))] : [stem];
  });
  const anyName = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const pattern = `\\b(import|from|require|include|use|mod)\\b.*[^\\w-](${anyName})([^\\w-]|$)`;
  const files = await listFiles(family, target, ["--files-with-matches", `--regexp=${pattern}`]);
  const isNear = (file: string): number => Number(paths.some((path) => dirname(path) === dirname(file)));
  return files
    .filter((file) => !paths.includes(file))
    .sort((a, b) => isNear(b) - isNear(a) || a.localeCompare(b))
    .slice(0, MAX_DEPENDANTS);
}

/** Modification times by path, of the files that the server reads. */
export type Stamps = ReadonlyMap<string, number>;

export async function stampFiles(family: Family, target: Target): Promise<Stamps> {
  const { rootMarkers, restartOn = [] } = target.server;
  const sources = (await listFiles(family, target, ["--files"])).sort().slice(0, MAX_WATCHED);
  const paths = [...sources, ...[...rootMarkers, ...restartOn].map((name) => join(target.root, name))];
  const stats = await Promise.all(paths.map((path) => stat(path).catch(() => undefined))); // Absent is an answer.
  return new Map(paths.flatMap((path, index) => (stats[index] ? [[path, stats[index].mtimeMs]] : [])));
}

/** `type` is the protocol's: 1 created, 2 changed, 3 deleted. */
export function changesBetween(before: Stamps, after: Stamps): { path: string; type: 1 | 2 | 3 }[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .filter((path) => after.has(path) || !existsSync(path)) // A listing that was cut short deletes nothing.
    .map((path) => ({ path, type: before.has(path) ? (after.has(path) ? 2 : 3) : 1 }));
}
