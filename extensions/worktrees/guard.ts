import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { findProjectRoot, followLinks, isInside } from "#core/paths";
import { effectsOf } from "#core/shell/effects";
import { type GitCall, readGitCall } from "#core/shell/git";
import { parseShell } from "#core/shell/parse";
import type { Command } from "#core/shell/types";
import type { Access } from "#core/tool";
import type { Worktree } from "./location.ts";

const REDIRECTING_VARIABLE = /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE)(?:=|$)/;
const REDIRECTING_OPTIONS: readonly string[] = ["--git-dir", "--work-tree"];

export interface Bounds {
  readonly worktree: Worktree;
  readonly home: string;
  /** Folders that belong to no checkout even when they lie in one, as onecode's own do in a home under git. */
  readonly exempt: readonly string[];
}

/** Why an access would reach out of the worktree into another checkout. It catches mistakes, and is no sandbox. */
export function trespass(access: Access, bounds: Bounds): string | undefined {
  if (access.kind === "write") return strayWrite(access.path, bounds);
  if (access.kind !== "command") return undefined;
  const { commands } = parseShell(access.command, { cwd: access.cwd, home: bounds.home });
  const isRedirected = commands.some(setsGitLocation);
  for (const command of commands) {
    const call = readGitCall(command);
    const problem = call && strayGit(call, isRedirected, bounds);
    if (problem) {
      return `This session works in the worktree ${bounds.worktree.path}, and this git command ${problem}. Run git in the worktree, where other branches can be read by name.`;
    }
    const write = writtenBy(command).find((path) => strayWrite(path, bounds));
    if (write) return strayWrite(write, bounds);
  }
  return undefined;
}

function isOwn(real: string, { worktree, exempt }: Bounds): boolean {
  const holdsCheckout = (folder: string): boolean => isInside(worktree.root, folder);
  const others = exempt.map((folder) => followLinks(folder)).filter((folder) => !holdsCheckout(folder));
  return [worktree.path, ...others].some((folder) => isInside(real, folder));
}

function strayWrite(path: string, bounds: Bounds): string | undefined {
  const { root, path: own } = bounds.worktree;
  const real = followLinks(path);
  if (!isInside(real, root) || isOwn(real, bounds)) return undefined;
  return `${path} belongs to another checkout, and this session works in the worktree ${own}. Its own copy is ${join(own, relative(root, real))}.`;
}

function strayGit(
  { globals, directories, subcommand, args }: GitCall,
  isRedirected: boolean,
  bounds: Bounds,
): string | undefined {
  const hasOption = globals.some(
    ({ name, value }) => REDIRECTING_OPTIONS.includes(name) || /^core\.worktree=/i.test(value?.shape ?? ""),
  );
  if (isRedirected || hasOption) return "sets its own repository or work tree";
  if (!directories) return "runs in a directory that cannot be told in advance";
  if (subcommand?.value === "worktree" && /^(?:remove|move)$/.test(args[0]?.shape ?? ""))
    return "removes or moves a checkout";
  const other = directories
    .map((directory) => followLinks(directory))
    .find((real) => !isOwn(real, bounds) && existsSync(join(findProjectRoot(real), ".git")));
  return other && `is aimed at another checkout (${other})`;
}

function setsGitLocation({ assignments, program, words }: Command): boolean {
  const declared = /^(?:export|declare|typeset|env)$/.test(program ?? "") ? words.map(({ shape }) => shape) : [];
  return [...assignments.map(({ name }) => name), ...declared].some((text) => REDIRECTING_VARIABLE.test(text));
}

/** The files that a command is known to write. */
function writtenBy(command: Command): string[] {
  if (!command.cwdKnown) return [];
  const redirected = command.redirects.flatMap(({ kind, target }) => (kind === "write" ? [target] : []));
  return [...redirected, ...effectsOf(command).writes].flatMap(({ value }) =>
    value === undefined ? [] : command.cwds.map((cwd) => resolve(cwd, value)),
  );
}
