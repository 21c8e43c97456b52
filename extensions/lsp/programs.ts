import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { foldersUp, followLinks, isExecutable, isInside, pathFolders } from "#core/paths";
import type { Env } from "#core/process";

/** Where a server would run. */
export interface Place {
  /** The server's own root. */
  readonly root: string;
  /** The top of the project or worktree that holds it. Whatever lies inside came with the project. */
  readonly boundary: string;
  readonly env: Env;
}

export interface Program {
  readonly file: string;
  readonly inProject: boolean;
}

/** The nearest folder that holds one of `markers`. */
export function nearestRoot(from: string, boundary: string, markers: readonly string[]): string | undefined {
  return foldersUp(from, boundary).find((folder) => markers.some((marker) => existsSync(join(folder, marker))));
}

/** Every copy of a program: the project's nearest first, then those on `PATH`. */
export function findPrograms(command: string, { root, boundary, env }: Place): Program[] {
  const local = foldersUp(root, boundary).flatMap((folder) => [`${folder}/node_modules/.bin`, `${folder}/.venv/bin`]);
  const folders = command.includes("/") ? [boundary] : [...local, ...pathFolders(env.PATH)];
  return [...new Set(folders.map((folder) => resolve(folder, command)))]
    .filter(isExecutable)
    .map((file) => ({ file, inProject: liesIn(file, boundary) }));
}

/** A `PATH` on which a server cannot find the project's own `node` or `python`. */
export function pathOutside({ env, boundary }: Place): string {
  return pathFolders(env.PATH)
    .filter((folder) => !liesIn(folder, boundary))
    .join(delimiter);
}

function liesIn(path: string, boundary: string): boolean {
  return isInside(path, boundary) || isInside(followLinks(path), followLinks(boundary));
}
