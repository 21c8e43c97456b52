import type { Stats } from "node:fs";
import { lstat, readdir, readFile, readlink, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { storeFolder } from "./journal.ts";
import type { Limits } from "./settings.ts";
import { diskBytes, readUsage, writeUsage } from "./store.ts";

const HOUR_MS = 60 * 60 * 1000;
const DAY_MS = 24 * HOUR_MS;
/** Shares of the cap: past the first, pruning does not wait for its day, and it frees space down to the second. */
const CROWDED = 0.8;
const ROOMY = 0.6;
/** For this long a journal with a large file, which may be its only copy, may fill the whole store. */
const WHOLE_MS = 7 * DAY_MS;

interface Item {
  readonly path: string;
  readonly modified: number;
  readonly bytes: number;
}

/** Removes old checkpoints, session folders and workflow journals, if due. `spared` are the paths of the running session. */
export async function prune(state: string, limits: Limits, spared: readonly string[], now = Date.now()): Promise<void> {
  const folder = storeFolder(state);
  const usage = readUsage(folder);
  const grace = usage.bytes > limits.storageBytes * CROWDED ? HOUR_MS : DAY_MS;
  if (now - usage.prunedAt < grace) return;
  const oldest = now - limits.days * DAY_MS;
  for (const project of await itemsIn(join(state, "projects"))) {
    const kept = await Promise.all(["sessions", "workflows"].map((name) => itemsIn(join(project.path, name))));
    for (const item of kept.flat()) {
      if (spared.includes(item.path) || (await isUsedSince(item, oldest))) continue;
      await rm(item.path, { recursive: true, force: true });
    }
  }

  const objects = new Map((await itemsBelow(join(folder, "objects"))).map((item) => [idOf(item), item]));
  const whole = await wholeFilesIn(join(folder, "whole"));
  const sizes = new Map([...objects].map(([id, { bytes }]) => [id, bytes]));
  for (const [id, { bytes }] of whole) sizes.set(id, (sizes.get(id) ?? 0) + bytes);
  const holders = [...(await itemsBelow(join(folder, "journals"))), ...(await itemsIn(join(folder, "trees")))];
  const needed = new Set<string>();
  let bytes = 0;
  for (const { path, modified } of holders.sort((a, b) => b.modified - a.modified)) {
    const text = await readFile(path, "latin1").catch(() => ""); // Another process has just pruned it.
    const ids = [...new Set(text.match(/\b[0-9a-f]{40}\b/g))].filter((id) => !needed.has(id));
    const size = ids.reduce((sum, id) => sum + (sizes.get(id) ?? 0), 0);
    const share = now - modified < WHOLE_MS && ids.some((id) => sizes.has(id) && !objects.has(id)) ? 1 : ROOMY;
    const isInUse = spared.includes(path) || now - modified < HOUR_MS;
    if (isInUse || (modified >= oldest && bytes + size <= limits.storageBytes * share)) {
      for (const id of ids) needed.add(id);
      bytes += size;
    } else await rm(path, { force: true });
  }
  for (const [id, object] of [...objects, ...whole]) {
    if (needed.has(id)) continue;
    // A running session may hold a young object that it has not recorded yet.
    if (now - object.modified < grace) bytes += object.bytes;
    else await rm(object.path, { force: true });
  }
  writeUsage(folder, { bytes, prunedAt: now });
}

/** Each with the id that it serves. A link has the age of its file, so the time of its last change counts. */
async function wholeFilesIn(folder: string): Promise<[string, Item][]> {
  const items = (await itemsIn(folder)).map(async (item): Promise<[string, Item]> => {
    const { path } = item;
    // Another process may have just pruned it.
    const [stats, alias] = await Promise.all([
      lstat(path).catch(() => undefined),
      readlink(path).catch(() => undefined),
    ]);
    const isShared = alias !== undefined || (stats?.nlink ?? 0) > 1;
    return [
      alias ?? basename(path, ".link"),
      { path, modified: stats?.ctimeMs ?? 0, bytes: isShared ? 0 : item.bytes },
    ];
  });
  return Promise.all(items);
}

function idOf({ path }: Item): string {
  return path.split("/").slice(-2).join("");
}

/** Never looks behind a link. */
async function itemsIn(folder: string): Promise<Item[]> {
  // What is missing, or vanishes meanwhile, needs no pruning.
  const statOf = (path: string): Promise<Stats | undefined> => lstat(path).catch(() => undefined);
  if (!(await statOf(folder))?.isDirectory()) return [];
  const items = (await readdir(folder).catch(() => [])).map(async (name) => {
    const path = join(folder, name);
    const stats = await statOf(path);
    return stats ? [{ path, modified: stats.mtimeMs, bytes: diskBytes(stats.size) }] : [];
  });
  return (await Promise.all(items)).flat();
}

async function itemsBelow(folder: string): Promise<Item[]> {
  const items: Item[] = [];
  for (const { path } of await itemsIn(folder)) items.push(...(await itemsIn(path)));
  return items;
}

async function isUsedSince({ path, modified }: Item, time: number, depth = 2): Promise<boolean> {
  if (modified >= time) return true;
  for (const item of depth > 0 ? await itemsIn(path) : []) if (await isUsedSince(item, time, depth - 1)) return true;
  return false;
}
