import { join } from "node:path";
import { readJsonFile, readJsonObject, valueAt } from "#core/config/json-file";
import type { Host } from "#core/host";
import { isObject, type JsonObject } from "#core/json";
import { inside } from "./containment.ts";
import { isName, textIn } from "./manifest.ts";
import { type Store, storedPath } from "./store.ts";

export const CATALOG = ".claude-plugin/marketplace.json";

export interface Marketplace {
  readonly name: string;
  readonly owner: "onecode" | "Claude Code";
  /** Where it comes from, for people. */
  readonly source: string;
  /** The folder that holds `.claude-plugin/`. */
  readonly root: string;
  /** Whether `root` is the user's own folder rather than a download. */
  readonly isLocal: boolean;
  /** The catalog, for the marketplaces that Claude Code keeps as one file. */
  readonly file?: string;
}

export interface Entry extends JsonObject {
  readonly name: string;
}

export interface MarketplaceCatalog {
  readonly name: string;
  /** Where a relative source starts when it has no `./`. */
  readonly pluginRoot: string;
  readonly entries: readonly Entry[];
  /** How many entries have no usable name. */
  readonly unnamed: number;
}

export function ownMarketplaces(host: Host, { marketplaces }: Store): Marketplace[] {
  return Object.entries(marketplaces).map(([name, stored]) => {
    const common = { name, owner: "onecode" } as const;
    if ("path" in stored) return { ...common, source: stored.path, root: stored.path, isLocal: true };
    const source = [stored.git.url, stored.git.ref].filter(Boolean).join("#");
    return { ...common, source: withoutPassword(source), root: storedPath(host, stored.folder), isLocal: false };
  });
}

export const withoutPassword = (text: string): string => text.replace(/(https?:\/\/)[^\s/]+@/g, "$1");

/** Throws when Claude Code's list is there and cannot be read. */
export function claudeMarketplaces({ paths }: Host): Marketplace[] {
  const file = join(paths.claude, "plugins", "known_marketplaces.json");
  return Object.entries(readJsonObject(file)).flatMap(([name, known]): Marketplace[] => {
    const at = (key: string): string | undefined => textIn(valueAt(known, key));
    const root = at("installLocation") ?? at("source.path");
    if (!root) return [];
    const source = withoutPassword(at("source.repo") ?? at("source.url") ?? root);
    const single = at("source.source") === "url" ? root : undefined;
    return [{ name, owner: "Claude Code", source, root, isLocal: at("source.source") === "directory", file: single }];
  });
}

/** Throws, saying why, when it cannot be read. */
export function readCatalog({
  root,
  file = inside(root, CATALOG),
}: Pick<Marketplace, "root" | "file">): MarketplaceCatalog {
  const read = readJsonFile(file);
  if (read.status === "missing") throw new Error(`it has no ${CATALOG}`);
  if (read.status === "broken") throw new Error(`its ${CATALOG} cannot be read (${read.problem})`);
  const { name, plugins } = read.value;
  if (!isName(name)) throw new Error(`its ${CATALOG} needs a "name" of letters, digits, dots and hyphens`);
  if (!Array.isArray(plugins)) throw new Error(`its ${CATALOG} needs a list of "plugins"`);
  const entries = plugins.filter((entry): entry is Entry => isObject(entry) && isName(entry.name));
  const pluginRoot = textIn(valueAt(read.value, "metadata.pluginRoot")) ?? ".";
  return { name, pluginRoot, entries, unnamed: plugins.length - entries.length };
}

/** The folder of an entry whose source is a relative path. Throws if that leaves the marketplace. */
export function folderOfEntry(root: string, { pluginRoot }: MarketplaceCatalog, source: string): string {
  return inside(root, /^[./]/.test(source) ? source : join(pluginRoot, source));
}
