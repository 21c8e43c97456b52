import { createHash } from "node:crypto";
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  type Stats,
  statSync,
} from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { attempt, succeeds } from "./errors.ts";

const MAX_LINK_HOPS = 40;

function look(stat: typeof statSync, path: string): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined; // Below a file, closed to us, or no path at all.
  }
}

export function isFolder(path: string): boolean {
  return look(statSync, path)?.isDirectory() ?? false;
}

export function isFile(path: string): boolean {
  return look(statSync, path)?.isFile() ?? false;
}

/** A link that leads nowhere counts. */
export function isPresent(path: string): boolean {
  return look(lstatSync, path) !== undefined;
}

export function isExecutable(path: string): boolean {
  return isFile(path) && succeeds(() => accessSync(path, constants.X_OK));
}

/** The names in a folder. One that is missing, is a file or is closed to us has none. */
export function namesIn(folder: string): string[] {
  return attempt(() => readdirSync(folder)) ?? [];
}

/** The folders of a `PATH`, without the relative ones, where a project could put a program of its own. */
export function pathFolders(path = ""): string[] {
  return path.split(delimiter).filter(isAbsolute);
}

export function findProgram(name: string, path: string | undefined): string | undefined {
  return pathFolders(path)
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

export function expandHome(path: string, home: string): string {
  return path === "~" || path.startsWith("~/") ? home + path.slice(1) : path;
}

/** Makes a path from the model absolute, understanding `~`, `file://` and a leading `@` that names no file. */
export function resolveToolPath(path: string, cwd: string, home: string): string {
  if (path.startsWith("file://")) return resolve(fileURLToPath(path));
  const isMention = path.startsWith("@") && !existsSync(resolve(cwd, path.split("/")[0] ?? path));
  return resolve(cwd, expandHome(isMention ? path.slice(1) : path, home));
}

/** Where an absolute path leads once every link is followed. The file need not exist, and a link may dangle. */
export function followLinks(path: string, hops = MAX_LINK_HOPS): string {
  try {
    return realpathSync.native(path);
  } catch {
    // Missing, dangling or looping: resolve the part that exists.
  }
  if (dirname(path) === path) return path;
  const parent = followLinks(dirname(path), hops);
  const own = join(parent, basename(path));
  const target = hops > 0 ? attempt(() => readlinkSync(own)) : undefined; // It may be no link.
  if (target === undefined) return own;
  // Not `resolve`: it would fold a `..` in the target before the links ahead of it are followed.
  return followLinks(isAbsolute(target) ? target : parent + sep + target, hops - 1);
}

/** Whether `path` is `folder` or lies below it. Compares text only. */
export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** `from` and the folders above it, up to `top`. */
export function foldersUp(from: string, top: string = sep): string[] {
  return from === top || !isInside(from, top) ? [from] : [from, ...foldersUp(dirname(from), top)];
}

/** The short form of an absolute path for people: relative inside `cwd`, with `~` inside the home. */
export function displayPath(path: string, cwd: string, home: string): string {
  if (isInside(path, cwd)) return relative(cwd, path) || ".";
  return isInside(path, home) && home !== sep ? `~${path.slice(home.length)}` : path;
}

/** The nearest folder at or above `cwd` that holds `.git`, else `cwd` itself. */
export function findProjectRoot(cwd: string): string {
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
    if (dirname(folder) === folder) return cwd;
  }
}

/** A project's folder name under `projects/`, spelled as Claude Code spells it. Two roots can share one. */
export function projectSlug(root: string): string {
  return root.replace(/[^a-zA-Z0-9]/g, "-");
}

const MAX_NAME_BYTES = 255;
const KEPT_NAME_BYTES = 200;

/** A name that a file system takes. One that fits stays as it is, and a longer one is cut and ends in its hash. */
export function fitName(name: string): string {
  if (Buffer.byteLength(name) <= MAX_NAME_BYTES) return name;
  const start = Buffer.from(name)
    .toString("utf8", 0, KEPT_NAME_BYTES)
    .replace(/\ufffd$/, "");
  return `${start}-${createHash("sha256").update(name).digest("hex").slice(0, 12)}`;
}
