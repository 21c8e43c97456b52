/** The kernel hides paths, not patterns, so before each command the patterns are matched against the disk. */
import { type Dirent, existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Minimatch } from "minimatch";
import type { Bounds, Denial } from "#core/approval";
import { isInside } from "#core/paths";
import type { SandboxConfig } from "./settings.ts";

export const MAX_ENTRIES = 200_000;
/** How far down protected names are looked for, when no rule needs a deeper look. */
const PROTECTED_DEPTH = 3;
const MAX_MASKED_FILES = 100;
const WILDCARD = /[*?]/;

export interface Found {
  readonly hidden: string[];
  /** Folders that are hidden whole, and so look empty. */
  readonly emptied: string[];
  readonly readOnly: string[];
  /** Each `.git` folder. */
  readonly repositories: string[];
  /** False if the walk gave up at its limit. */
  complete: boolean;
}

/** Adds the sandbox's own lists to the gate's deny rules. */
export function withDenyLists(bounds: Bounds, { denyRead, denyWrite }: SandboxConfig): Bounds {
  const test = (patterns: readonly string[]): ((path: string) => boolean) => {
    const globs = patterns.filter((one) => WILDCARD.test(one)).map((one) => new Minimatch(one, { dot: true }));
    return (path) => patterns.some((one) => isInside(path, one)) || globs.some((glob) => glob.match(path));
  };
  const [unreadable, unwritable] = [test(denyRead), test(denyWrite)];
  const denials = [...denyRead, ...denyWrite].map((pattern): Denial => {
    const segments = pattern.split("/");
    const wild = segments.findIndex((segment) => WILDCARD.test(segment));
    if (wild < 0) return { start: pattern, depth: 0, names: "file" };
    const depth = pattern.includes("**") ? Infinity : segments.length - wild;
    return { start: segments.slice(0, wild).join("/") || "/", depth };
  });
  return {
    ...bounds,
    denials: [...bounds.denials, ...denials],
    denies: (path) => (unreadable(path) ? "read" : (bounds.denies(path) ?? (unwritable(path) ? "write" : undefined))),
  };
}

/** Finds what the deny rules and the protected names cover, in the writable folders and wherever a rule points. */
export async function scan(bounds: Bounds, writable: readonly string[]): Promise<Found> {
  const found: Found = { hidden: [], emptied: [], readOnly: [], repositories: [], complete: true };
  const walked = new Map<string, number>();
  const isWritable = (path: string): boolean => writable.some((folder) => isInside(path, folder));
  const isWorking = (path: string): boolean => bounds.directories.some((folder) => isInside(path, folder));
  let entries = 0;

  /** Returns false if nothing below it needs a look. */
  async function visit(path: string, name: string, isFolder: boolean): Promise<boolean> {
    const denied = bounds.denials.length > 0 ? bounds.denies(path) : undefined;
    if (denied === "read") {
      await hide(path, isWorking(path), found);
      return false;
    }
    if (name === ".git" && isFolder && !denied) found.repositories.push(path);
    else if ((denied || bounds.protectedNames.has(name.toLowerCase())) && isWritable(path)) found.readOnly.push(path);
    return name !== ".git" && name !== "node_modules";
  }

  async function walk(start: string, depth: number): Promise<void> {
    for (let level = [start], left = depth; level.length > 0 && left > 0; left--) {
      const folders = level.filter((folder) => (walked.get(folder) ?? 0) < left);
      const listings = await Promise.all(folders.map(entriesOf));
      for (const folder of folders) walked.set(folder, left);
      level = [];
      for (const entry of listings.flat()) {
        found.complete &&= ++entries <= MAX_ENTRIES;
        if (!found.complete) return;
        const path = join(entry.parentPath, entry.name);
        if ((await visit(path, entry.name, entry.isDirectory())) && entry.isDirectory()) level.push(path);
      }
    }
  }

  // A rule such as `//**/.env` is followed where it matters most, rather than over the whole disk.
  const reaches = (folder: string): boolean =>
    bounds.denials.some(({ start, depth }) => depth === Infinity && isInside(folder, start));
  const open: Denial[] = [];
  for (const denial of bounds.denials)
    if (existsSync(denial.start) && (await visit(denial.start, "", false))) open.push(denial);
  for (const folder of bounds.directories) await walk(folder, reaches(folder) ? Infinity : PROTECTED_DEPTH);
  for (const folder of writable) await walk(folder, 1);
  for (const { start, depth } of open) if (start !== "/" || depth !== Infinity) await walk(start, depth);
  return found;
}

/** A small folder in the project is masked file by file: git would take an empty one for a deletion. */
async function hide(path: string, isInProject: boolean, found: Found): Promise<void> {
  const files: string[] = [];
  const folders = [path];
  for (const folder of folders) {
    if (!isInProject || files.length > MAX_MASKED_FILES) break;
    for (const entry of await entriesOf(folder)) (entry.isDirectory() ? folders : files).push(join(folder, entry.name));
  }
  if (files.length === 0 || files.length > MAX_MASKED_FILES) {
    found.hidden.push(path);
    if (files.length > 0) found.emptied.push(path);
  } else {
    found.hidden.push(...files);
    found.readOnly.push(path);
  }
}

function entriesOf(folder: string): Promise<Dirent[]> {
  return readdir(folder, { withFileTypes: true }).catch(() => []); // Nor can a command list it.
}
