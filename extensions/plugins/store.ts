import { mkdir, mkdtemp, readdir, rm, stat, utimes } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type Static, Type } from "typebox";
import { readJsonObject, updateJsonFile } from "#core/config/json-file";
import type { Host } from "#core/host";
import type { JsonObject } from "#core/json";
import { check } from "#core/schema";

const VERSION = 1;
/** A session that is still running may use a copy that has been replaced. */
const KEEP_UNUSED_MS = 7 * 24 * 60 * 60 * 1000;

/** The name of a folder under `files/`. */
const folder = Type.String({ pattern: "^\\w[\\w.-]*$" });
const gitSource = Type.Object({ url: Type.String(), ref: Type.Optional(Type.String()) });
const marketplace = Type.Union([Type.Object({ path: Type.String() }), Type.Object({ git: gitSource, folder })]);
const installed = Type.Object({
  folder,
  /** Its entry in the marketplace when it was installed, which can declare parts of its own. */
  entry: Type.Record(Type.String(), Type.Unknown()),
  commit: Type.Optional(Type.String()),
});
const schema = Type.Object({
  marketplaces: Type.Record(Type.String(), marketplace),
  plugins: Type.Record(Type.String(), installed),
});

/**
 * What onecode has installed. A download goes into a new folder that counts only once this one file names it, so an
 * interruption at any point leaves the old state.
 */
export type Store = Static<typeof schema>;

const storeFile = ({ paths }: Host): string => join(paths.state, "plugins", "installed.json");
const filesFolder = ({ paths }: Host): string => join(paths.state, "plugins", "files");

export const storedPath = (host: Host, name: string): string => join(filesFolder(host), name);

export function dataFolder({ paths }: Host, id: string): string {
  return join(paths.state, "plugins", "data", id.replace(/[^\w-]/g, "-"));
}

/** Throws when the file is there and cannot be used. */
export function readStore(host: Host): Store {
  return toStore(host, readJsonObject(storeFile(host)));
}

function toStore(host: Host, value: JsonObject): Store {
  if (Object.keys(value).length === 0) return { marketplaces: {}, plugins: {} };
  if (value.version !== VERSION) throw new Error(`${storeFile(host)} was written by another version of onecode.`);
  const checked = check(schema, value);
  if (!checked.ok) throw new Error(`${storeFile(host)} cannot be read: ${checked.problem}.`);
  return checked.value;
}

/** Sets one entry, or removes it. The files of a removed one go at once, and those of a replaced one after a week. */
export async function setEntry<K extends keyof Store>(
  host: Host,
  kind: K,
  name: string,
  value: Store[K][string] | undefined,
): Promise<void> {
  let old: string | undefined;
  await updateJsonFile(storeFile(host), (current) => {
    const store = toStore(host, current);
    old = folderIn(Object.hasOwn(store[kind], name) ? store[kind][name] : undefined);
    const next = { ...store, [kind]: { ...store[kind], [name]: value }, version: VERSION };
    return Object.entries(next).map(([key, part]) => ({ path: [key], value: part }));
  });
  try {
    if (old && (!value || kind === "marketplaces")) await discard(storedPath(host, old));
    else if (old) await utimes(storedPath(host, old), new Date(), new Date());
    await sweep(host);
  } catch {
    // The change is made. What could not be tidied is tried again at the next one.
  }
}

const folderIn = (entry: Store[keyof Store][string] | undefined): string | undefined =>
  entry && "folder" in entry ? entry.folder : undefined;

function usedFolders(host: Host): Set<string | undefined> {
  const { marketplaces, plugins } = readStore(host);
  return new Set([...Object.values(marketplaces), ...Object.values(plugins)].map(folderIn));
}

async function sweep(host: Host): Promise<void> {
  const used = usedFolders(host);
  for (const name of await readdir(filesFolder(host))) {
    const path = storedPath(host, name);
    if (!used.has(name) && Date.now() - (await stat(path)).mtimeMs > KEEP_UNUSED_MS) await discard(path);
  }
}

export const discard = (path: string): Promise<void> => rm(path, { recursive: true, force: true });

/** Gives `fill` an empty folder, and removes that again unless `fill` has had the store name it. */
export async function withNewFolder<T>(host: Host, label: string, fill: (path: string) => Promise<T>): Promise<T> {
  const prefix = storedPath(host, `${label}-`);
  await mkdir(dirname(prefix), { recursive: true, mode: 0o700 });
  const path = await mkdtemp(prefix);
  try {
    return await fill(path);
  } finally {
    if (!usedFolders(host).has(basename(path))) await discard(path);
  }
}
