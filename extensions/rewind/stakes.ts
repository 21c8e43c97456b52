/** The files behind a line's hazards, and which of them the store can take. */

import { accessSync, constants, mkdirSync, readdirSync, type Stats, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { attempt, succeeds } from "#core/errors";
import { git } from "#core/git";
import { followLinks, isInside } from "#core/paths";
import type { Hazard, Scene } from "./hazards.ts";
import { isCache, isMarkedCache, isOutput } from "./remade.ts";
import { type Omission, statOf } from "./state.ts";
import { diskBytes, type Store } from "./store.ts";

/** For one command: files without another copy, and entries that are looked at. */
export const MAX_KEPT_FILES = 20_000;
const MAX_WALKED = 300_000;
/** What loses nothing if it is not kept, as in a move, is kept only this far. */
export const SPARE = { files: 5000, bytes: 100 * 1024 * 1024 };
const DISK_RESERVE_BYTES = 100 * 1024 * 1024;
const MAX_PATHSPECS = 100;

/** One entry on the disk that a command may change. */
export interface Stake extends Pick<Hazard, "path" | "inPlace" | "destroys"> {
  readonly stats: Stats;
  /** Its bytes stay on the disk, as after a move, so a link to it takes no room. */
  readonly livesOn: boolean;
  /** Why it is not kept. A folder that has this was not looked into. */
  readonly omission?: Omission;
}

/** Everything at the hazards, each folder before what it holds. */
export function stakesOf(hazards: readonly Hazard[], { host, root }: Scene, limit = MAX_WALKED): Stake[] {
  const stakes = new Map<string, Stake>();
  const own = followLinks(host.paths.state);

  function visit(path: string, hazard: Hazard): void {
    const stats = isInside(path, own) && !isInside(root, own) ? undefined : statOf(path);
    if (!stats || !(stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())) return;
    const known = stakes.get(path);
    const enters = hazard.deep && stats.isDirectory();
    const isRemade = isCache(path, root) || (enters && isMarkedCache(path));
    const inPlace = hazard.inPlace || known?.inPlace === true;
    const isBuilt = (enters || path !== hazard.path) && isOutput(path, root);
    const livesOn = !hazard.destroys && known?.livesOn !== false;
    const loses = hazard.destroys && (enters || !stats.isDirectory()) && !isRemade && !isBuilt;
    const stake = { path, stats, inPlace, livesOn, destroys: loses || known?.destroys === true };
    const names = enters && !isRemade && stakes.size < limit ? attempt(() => readdirSync(path)) : [];
    const omission = !enters ? known?.omission : isRemade ? "remade" : stakes.size >= limit ? "many" : undefined;
    stakes.set(path, { ...stake, omission: names ? omission : "unreadable" });
    for (const name of names ?? []) visit(`${path === "/" ? "" : path}/${name}`, hazard);
  }

  for (const hazard of hazards) visit(hazard.path, hazard);
  return [...stakes.values()];
}

/** Whether losing it loses bytes. */
export function isPrecious({ destroys, stats, omission }: Stake): boolean {
  return destroys && (stats.isDirectory() ? omission !== undefined : stats.isFile() && stats.size > 0);
}

/** Marks what the project's last commit holds as safe. */
export async function withoutCommitted(stakes: readonly Stake[], { host, root }: Scene): Promise<Stake[]> {
  const inside = stakes.filter((stake) => isPrecious(stake) && isInside(dirname(stake.path), root));
  const losesRepository = stakes.some(({ path, destroys }) => destroys && path === `${root}/.git`);
  if (inside.length === 0 || losesRepository || !statOf(`${root}/.git`)) return [...stakes];
  const paths = inside.length > MAX_PATHSPECS ? [] : inside.map(({ path }) => path.slice(root.length + 1));
  const ask = (...args: string[]): ReturnType<typeof git> =>
    git(host, ["--literal-pathspecs", ...args, "--", ...paths], { cwd: root, maxOutputBytes: 2 ** 28 });
  const [tracked, changed] = await Promise.all([
    ask("ls-files", "-z", "-v", "--cached", "--modified"),
    // Not `git diff`, which writes the index.
    ask("diff-index", "-z", "--cached", "--name-only", "HEAD"),
  ]);
  if (!tracked.ok || !changed.ok) return [...stakes];
  const safe = new Set<string>();
  // Any other tag means that the file has changed, or that git was told not to look at it.
  for (const row of tracked.stdout.split("\0")) safe[row.startsWith("H ") ? "add" : "delete"](row.slice(2));
  for (const path of changed.stdout.split("\0")) safe.delete(path);
  const isSafe = (path: string): boolean => isInside(path, root) && safe.has(path.slice(root.length + 1));
  return stakes.map((stake) => (isSafe(stake.path) ? { ...stake, destroys: false } : stake));
}

/** Gives each file that the store cannot take its omission. Those without another copy go first, the smallest first. */
export function allot(store: Store, stakes: readonly Stake[]): Stake[] {
  mkdirSync(store.folder, { recursive: true, mode: 0o700 }); // The user may have deleted it since it was opened.
  const { bavail, bsize } = statfsSync(store.folder);
  const device = statOf(followLinks(store.folder))?.dev;
  const free = bavail * bsize;
  // A disk that is nearly full still has room for a `.env`.
  const left = { room: store.room(), disk: Math.max(free - DISK_RESERVE_BYTES, free / 100), files: MAX_KEPT_FILES };
  const spare = { ...SPARE };

  function omissionOf({ path, stats, inPlace, livesOn, destroys }: Stake): Omission | undefined {
    const size = diskBytes(stats.size);
    const isLinked = stats.size > store.limits.fileBytes && !inPlace && stats.dev === device;
    const written = isLinked ? 0 : size;
    const stored = livesOn ? written : size;
    if (left.files <= 0 || (!destroys && spare.files <= 0)) return "many";
    if (stored > store.limits.storageBytes || (!destroys && stored > spare.bytes)) return "large";
    if (stored > Math.max(left.room, 0)) return "full";
    if (written > Math.max(left.disk, 0)) return "disk";
    if (!succeeds(() => accessSync(path, constants.R_OK))) return "unreadable";
    left.files--;
    left.room -= stored;
    left.disk -= written;
    if (!destroys) [spare.files, spare.bytes] = [spare.files - 1, spare.bytes - stored];
    return undefined;
  }

  const files = stakes.filter(({ stats }) => stats.isFile());
  files.sort((a, b) => Number(b.destroys) - Number(a.destroys) || a.stats.size - b.stats.size);
  const omissions = new Map(files.map((stake) => [stake, omissionOf(stake)]));
  return stakes.map((stake) => (omissions.get(stake) ? { ...stake, omission: omissions.get(stake) } : stake));
}

export function isUnkept(stake: Stake): boolean {
  return isPrecious(stake) && stake.omission !== undefined;
}

/** Allots the store's room, and troubles git only when that is short. */
export async function appraise(store: Store, stakes: readonly Stake[], scene: Scene): Promise<Stake[]> {
  const allotted = allot(store, stakes);
  return allotted.some(isUnkept) ? allot(store, await withoutCommitted(stakes, scene)) : allotted;
}
