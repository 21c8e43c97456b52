import { basename } from "node:path";
import { updateOwnFile } from "#core/config/json-file";
import { ownSettingsFiles } from "#core/config/layers";
import { saveSetting } from "#core/config/save";
import { errorMessage } from "#core/errors";
import type { Host } from "#core/host";
import { revealedLine } from "#core/safe-text";
import { counted } from "#ui/format";
import { checkLinks } from "./containment.ts";
import { contentsOf } from "./contents.ts";
import { copyFolder, download, type GitSource, gitSourceOf, parseSource } from "./download.ts";
import { type Installed, type Scope, takeInventory } from "./inventory.ts";
import { readPlugin } from "./manifest.ts";
import { folderOfEntry, type MarketplaceCatalog, readCatalog } from "./marketplace.ts";
import { type Offer, survey } from "./offers.ts";
import { optionValue, parseOption } from "./options.ts";
import { ENABLED_PLUGINS, PLUGIN_CONFIGS, readSwitches } from "./settings.ts";
import { dataFolder, readStore, type Store, setEntry, withNewFolder } from "./store.ts";
import { commandToAdd } from "./suggested.ts";
import type { Choices } from "./words.ts";

// Every change, for the command line and the panel alike. Each returns what to tell the user, and throws the same.

export interface Review {
  readonly id: string;
  /** What it holds and would run, safe for a terminal. */
  readonly text: string;
  readonly runsSomething: boolean;
}

export async function addMarketplace(scope: Scope, written: string, signal?: AbortSignal): Promise<string> {
  const { name, entries } = await addSource(scope, written, signal);
  return `Added the marketplace ${name}, with ${counted(entries.length, "plugin")}.`;
}

function addSource({ host }: Scope, written: string, signal?: AbortSignal): Promise<MarketplaceCatalog> {
  const source = parseSource(host, written);
  return saveMarketplace(host, source, signal, ({ name }) => {
    const known = new Map(Object.entries(readStore(host).marketplaces)).get(name);
    if (known && placeOf(known) !== placeOf(source))
      throw new Error(`another marketplace is named ${name}. Remove that one first`);
  }).catch(failure("The marketplace was not added"));
}

export async function updateMarketplace({ host }: Scope, name: string, signal?: AbortSignal): Promise<string> {
  const { entries } = await saveMarketplace(host, ownMarketplace(host, name), signal, (catalog) => {
    if (catalog.name !== name) throw new Error(`it now calls itself ${catalog.name}. Remove it and add it again`);
  }).catch(failure(`The marketplace ${name} was not updated`));
  return `Updated the marketplace ${name}, with ${counted(entries.length, "plugin")}. Install a plugin again to update it.`;
}

export async function removeMarketplace({ host }: Scope, name: string): Promise<string> {
  ownMarketplace(host, name);
  await setEntry(host, "marketplaces", name, undefined);
  const left = Object.keys(readStore(host).plugins).filter((id) => id.endsWith(`@${name}`));
  return `Removed the marketplace ${name}.${left.length > 0 ? ` Still installed: ${left.join(", ")}.` : ""}`;
}

type Source = { path: string } | { git: GitSource };
const placeOf = (source: Source): string => ("path" in source ? source.path : source.git.url);

async function saveMarketplace(
  host: Host,
  source: Source,
  signal: AbortSignal | undefined,
  accept: (catalog: MarketplaceCatalog) => void,
): Promise<MarketplaceCatalog> {
  async function save(root: string, stored: Store["marketplaces"][string]): Promise<MarketplaceCatalog> {
    const catalog = readCatalog({ root });
    accept(catalog);
    await setEntry(host, "marketplaces", catalog.name, stored);
    return catalog;
  }
  if ("path" in source) return save(source.path, source);
  return withNewFolder(host, "marketplace", async (root) => {
    await download(host, source.git, root, signal);
    return save(root, { git: source.git, folder: basename(root) });
  });
}

function ownMarketplace(host: Host, name: string): Source {
  const stored = new Map(Object.entries(readStore(host).marketplaces)).get(name);
  if (stored) return stored;
  if (survey(host).marketplaces.some((known) => known.name === name)) {
    throw new Error(`The marketplace ${name} is Claude Code's, whose files onecode does not change.`);
  }
  throw new Error(`There is no marketplace named ${name}. "onecode plugin marketplace list" shows them.`);
}

/** The id of a plugin in a marketplace that is given by its name, or by a source that is then added. */
async function idIn(scope: Scope, plugin: string, marketplace: string, signal?: AbortSignal): Promise<string> {
  const isKnown = survey(scope.host).marketplaces.some(({ name }) => name === marketplace);
  const name = isKnown ? marketplace : (await addSource(scope, marketplace, signal)).name;
  return `${plugin.split("@")[0]}@${name}`;
}

/** Nothing counts until `confirm` has seen the very files that would be installed. Installing again updates. */
export async function install(
  scope: Scope,
  name: string,
  { where, marketplace }: Choices,
  confirm: (review: Review) => Promise<boolean>,
  signal?: AbortSignal,
): Promise<{ id: string; said: string[] } | undefined> {
  const { host } = scope;
  const written = marketplace ? await idIn(scope, name, marketplace, signal) : name;
  const wasInstalled = isInstalled(scope, written);
  const { offers, marketplaces } = survey(host);
  const known = marketplaces.find(({ name }) => written.endsWith(`@${name}`));
  const advice = known
    ? `"onecode plugin list --available" shows what ${known.name} offered when it was last updated.`
    : `No marketplace offers it. Add one with "${commandToAdd(scope, written) ?? "onecode plugin marketplace add"}".`;
  const offer = pick(offers, written, advice);
  const { id, entry } = offer;
  const isAccepted = await withNewFolder(host, entry.name, async (root) => {
    const { commit, review } = await stage(host, offer, root, signal).catch(failure(`${id} was not installed`));
    if (!(await confirm(review))) return false;
    await setEntry(host, "plugins", id, { folder: basename(root), entry, commit });
    return true;
  });
  if (!isAccepted) return undefined;
  const setting = readSwitches(scope.settings).get(id);
  const done = `Installed ${id}.${setting?.isOn === false ? ` It is disabled in ${setting.layer.file}.` : ""}`;
  if (where === "user") return { id, said: [done] };
  const kept = await keepToProject(scope, written, wasInstalled).catch(
    failure(`${done} It is not kept to this project`),
  );
  return { id, said: [done, kept] };
}

async function stage(
  host: Host,
  offer: Offer,
  root: string,
  signal?: AbortSignal,
): Promise<{ commit?: string; review: Review }> {
  const { id, entry, marketplace, catalog } = offer;
  let commit: string | undefined;
  if (typeof entry.source === "string") await copyFolder(folderOfEntry(marketplace.root, catalog, entry.source), root);
  else commit = await download(host, gitSourceOf(host, entry.source), root, signal);
  checkLinks(root, root);
  const { plugin, options, version, description, problems, ignored, needs } = readPlugin(host, { root, id, entry });
  const { summary, runs } = contentsOf(plugin);
  const lines = [
    [id, version, commit && `(${commit.slice(0, 12)})`].filter(Boolean).join(" "),
    ...(description ? [description] : []),
    `Holds ${summary}.`,
    ...(runs.length > 0 ? ["It would run, as you:", ...runs.map((line) => `  ${line}`)] : ["It starts no program."]),
    ...(options.length > 0
      ? [`Options, for "onecode plugin configure": ${options.map(({ key }) => key).join(", ")}.`]
      : []),
    ...(needs.length > 0 ? [`It needs these plugins, which you install yourself: ${needs.join(", ")}.`] : []),
    ...problems.map((problem) => `Left out: ${problem}.`),
    ...(ignored.length > 0 ? [`Ignored by onecode: ${ignored.join(", ")}.`] : []),
  ];
  const text = lines.map(revealedLine).join("\n");
  return { commit, review: { id, text, runsSomething: runs.length > 0 } };
}

export async function uninstall(scope: Scope, written: string): Promise<string> {
  const { host } = scope;
  const { id, owner } = pickInstalled(scope, written);
  if (owner !== "onecode")
    throw new Error(`${id} comes from ${owner}, whose files onecode does not change. Disable it instead.`);
  await setEntry(host, "plugins", id, undefined);
  for (const where of ["user", "local"] as const) await saveSwitch(scope, where, id, undefined);
  return `Uninstalled ${id}. Any data that it saved is still in ${dataFolder(host, id)}.`;
}

/** `user` is for every project, and clears this project's own choice, which would hide it. */
export async function setEnabled(
  scope: Scope,
  written: string,
  isOn: boolean,
  where: "user" | "local",
): Promise<string> {
  // One that a settings file enables can be disabled without being installed.
  const isListed = !isOn && readSwitches(scope.settings).has(written);
  const id = isListed ? written : pickInstalled(scope, written).id;
  await saveSwitch(scope, where, id, isOn);
  if (where === "user") await saveSwitch(scope, "local", id, undefined);
  const setting = readSwitches(scope.settings).get(id);
  const done = `${isOn ? "Enabled" : "Disabled"} ${id}${where === "local" ? " in this project" : ""}.`;
  return !setting || setting.isOn === isOn
    ? done
    : `${done} Here ${setting.layer.file} overrules that: try --scope local.`;
}

/** Saves `KEY=VALUE` pairs for every project, and lists the options. An empty value removes one. */
export async function configure(scope: Scope, written: string, pairs: readonly string[]): Promise<string> {
  const { id, read } = pick(takeInventory(scope, "all").installed, written, '"onecode plugin list" shows them.');
  if (!read) throw new Error(`${id} cannot be read. "onecode plugin list" says why.`);
  const edits = pairs
    .map((pair) => parseOption(read.options, pair))
    .map(([key, value]) => ({ path: [PLUGIN_CONFIGS.key, id, "options", key], value }));
  await updateOwnFile(ownSettingsFiles(scope.host, scope.project).user, () => edits);
  scope.settings.reload();
  const rows = read.options.map((option) => {
    const value = optionValue(scope, read.plugin, option);
    const shown = !value ? `(not set${option.isRequired ? ", required" : ""})` : option.isSensitive ? "(set)" : value;
    return `${option.key} = ${shown}  ${option.description}`.trim();
  });
  return rows.join("\n") || `${id} has no options.`;
}

export function isInstalled(scope: Scope, written: string): boolean {
  return takeInventory(scope, "all").installed.some(({ id }) => isNamed(id, written));
}

/** Keeps a plugin that has just been installed to this project. */
async function keepToProject(scope: Scope, written: string, wasInstalled: boolean): Promise<string> {
  const { id } = pickInstalled(scope, written);
  if (!wasInstalled) await saveSwitch(scope, "user", id, false);
  return setEnabled(scope, id, true, "local");
}

function saveSwitch(scope: Scope, where: "user" | "local", id: string, value: boolean | undefined): Promise<void> {
  return saveSetting({ ...scope, project: () => scope.project }, where, [ENABLED_PLUGINS.key, id], value);
}

function pickInstalled(scope: Scope, written: string): Installed {
  const { installed } = takeInventory(scope, "all");
  const lasting = installed.filter(({ owner }) => owner !== "--plugin-dir");
  return pick(lasting, written, '"onecode plugin list" shows the installed ones.');
}

const isNamed = (id: string, written: string): boolean => id === written || id.startsWith(`${written}@`);

/** By `name@marketplace`, or by a name that only one has. */
function pick<T extends { id: string }>(candidates: readonly T[], written: string, advice: string): T {
  const [first, ...others] = candidates.filter(({ id }) => isNamed(id, written));
  if (!first) throw new Error(`There is no plugin ${written}. ${advice}`);
  if (others.length > 0) throw new Error(`Say which one: ${[first, ...others].map(({ id }) => id).join(" or ")}.`);
  return first;
}

function failure(outcome: string): (error: unknown) => never {
  return (error) => {
    throw new Error(`${outcome}: ${errorMessage(error).replace(/\.$/, "")}.`);
  };
}
