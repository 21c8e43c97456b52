import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readJsonObject } from "#core/config/json-file";
import { attempt, errorMessage } from "#core/errors";
import type { CheckContext, Finding } from "#core/finding";
import { isObject } from "#core/json";
import { expandHome } from "#core/paths";
import { optionVariable, type Plugin } from "#core/plugin";
import { shellQuote } from "#core/shell/quote";
import { MANIFEST, type PluginPlace, type ReadPlugin, readPlugin, textIn } from "./manifest.ts";
import { claudeMarketplaces, folderOfEntry, type MarketplaceCatalog, readCatalog } from "./marketplace.ts";
import { optionValue, withOptions } from "./options.ts";
import { readSwitches } from "./settings.ts";
import { readStore, storedPath } from "./store.ts";
import { commandToAdd } from "./suggested.ts";

const AREA = "plugins";

/** A project, with or without a session. */
export type Scope = CheckContext;

export interface Installed {
  readonly id: string;
  readonly owner: "onecode" | "Claude Code" | "--plugin-dir";
  /** `replaced`: another of the same name comes first. */
  readonly status: "enabled" | "disabled" | "broken" | "replaced";
  /** Undefined when it is broken. */
  readonly read?: ReadPlugin;
}

export interface Inventory {
  readonly installed: readonly Installed[];
  readonly findings: readonly Finding[];
}

interface Candidate extends Pick<Installed, "id" | "owner"> {
  /** Throws when its files cannot be found. */
  locate(): PluginPlace;
}

export function enabledIn({ installed }: Inventory): Plugin[] {
  return installed.flatMap(({ status, read }) => (status === "enabled" && read ? [read.plugin] : []));
}

/** Never throws. `enabled` is for a start: it leaves out the rest, and with no plugins it opens no file. */
export function takeInventory(scope: Scope, which: "enabled" | "all"): Inventory {
  const switches = readSwitches(scope.settings);
  const findings: Finding[] = [];
  const installed: Installed[] = [];
  const report = (level: Finding["level"], message: string, fix: string): void =>
    void findings.push({ level, area: AREA, message, fix });

  function from(source: (scope: Scope) => Candidate[]): Candidate[] {
    try {
      return source(scope);
    } catch (error) {
      report("warning", `${errorMessage(error)} Its plugins are not loaded.`, "Repair the file.");
      return [];
    }
  }

  function examine({ id, owner, locate }: Candidate, isOn: boolean): Installed {
    try {
      const found = readPlugin(scope.host, locate());
      const read = { ...found, plugin: withOptions(scope, found.plugin, found.options) };
      const { name } = read.plugin;
      const first = installed.find((other) => other.status === "enabled" && other.read?.plugin.name === name);
      const status = !isOn ? "disabled" : first ? "replaced" : "enabled";
      if (isOn && first) report("info", `${id} is not loaded: ${first.id} has the same name.`, "Disable one of them.");
      if (status === "enabled") {
        for (const problem of read.problems)
          report("warning", `A part of the plugin ${name} is left out: ${problem}.`, "Repair the plugin.");
        for (const { key } of read.options.filter((one) => one.isRequired && !optionValue(scope, read.plugin, one))) {
          const fix = `Run "onecode plugin configure ${name} ${key}=…", or set ${optionVariable(key)}.`;
          report("warning", `The plugin ${name} needs a value for its option "${key}".`, fix);
        }
        for (const part of read.ignored)
          report("info", `"${part}" of the plugin ${name} is ignored.`, "None is needed.");
      }
      return { id: read.plugin.id, owner, status, read };
    } catch (error) {
      const message = `The plugin ${id} is not loaded: ${errorMessage(error)}.`;
      report(isOn ? "warning" : "info", message, "Repair it, install it again or disable it.");
      return { id, owner, status: "broken" };
    }
  }

  const own = [...from(givenFolders), ...(scope.host.options.bare ? [] : from(ownInstalls))];
  const isOwn = (id: string): boolean => own.some((candidate) => candidate.id === id);
  const wanted = [...switches].filter(([id, { isOn }]) => isOn && !isOwn(id));
  const claudes = which === "all" || wanted.length > 0 ? from(claudeInstalls).filter(({ id }) => !isOwn(id)) : [];
  for (const candidate of [...own, ...claudes]) {
    const isOn = switches.get(candidate.id)?.isOn ?? candidate.owner !== "Claude Code";
    if (isOn || which === "all") installed.push(examine(candidate, isOn));
  }
  for (const [id, { layer }] of wanted) {
    if (claudes.some((candidate) => candidate.id === id)) continue;
    const steps = [commandToAdd(scope, id), `onecode plugin install ${shellQuote(id)}`].filter(Boolean);
    report(
      "warning",
      `The plugin ${id} is enabled in ${layer.file}, but it is not installed.`,
      `Run "${steps.join(" && ")}", or disable it.`,
    );
  }
  return { installed, findings };
}

function givenFolders({ host }: Scope): Candidate[] {
  const given = [...(host.options.pluginDirs ?? []), ...(host.frontend.supplied?.pluginDirs ?? [])];
  const roots = given.map((path) => resolve(host.cwd, expandHome(path, host.paths.home)));
  return [...new Set(roots)].map((root) => ({ id: root, owner: "--plugin-dir", locate: () => ({ root }) }));
}

function ownInstalls({ host }: Scope): Candidate[] {
  return Object.entries(readStore(host).plugins).map(([id, { folder, entry }]) => ({
    id,
    owner: "onecode",
    locate: () => ({ id, entry, root: storedPath(host, folder) }),
  }));
}

function claudeInstalls({ host, project }: Scope): Candidate[] {
  const file = join(host.paths.claude, "plugins", "installed_plugins.json");
  const { plugins } = readJsonObject(file);
  if (!isObject(plugins)) return [];
  const marketplaces = claudeMarketplaces(host);
  const catalogs = new Map<string, MarketplaceCatalog | undefined>();

  function locate(id: string, written: unknown): PluginPlace {
    const installs = [written].flat().filter(isObject);
    const install =
      installs.find(({ projectPath }) => projectPath === project.cwd || projectPath === project.root) ??
      installs.find(({ projectPath }) => projectPath === undefined) ??
      installs[0];
    const copy = textIn(install?.installPath);
    if (!copy) throw new Error(`${file} gives no installPath`);
    const [name, from] = id.split("@");
    const marketplace = marketplaces.find((known) => known.name === from);
    // A catalog can be large, so it is read only where it must say what the plugin holds or where it is.
    if (!marketplace || (!marketplace.isLocal && existsSync(join(copy, MANIFEST)))) return { id, root: copy };
    // The installed copy works without its marketplace, which the doctor reports.
    if (!catalogs.has(marketplace.name))
      catalogs.set(
        marketplace.name,
        attempt(() => readCatalog(marketplace)),
      );
    const catalog = catalogs.get(marketplace.name);
    const entry = catalog?.entries.find((candidate) => candidate.name === name);
    // Claude Code runs the plugin of a local marketplace from its source.
    const source = marketplace.isLocal && textIn(entry?.source);
    const live = catalog && source ? folderOfEntry(marketplace.root, catalog, source) : undefined;
    return { id, entry, root: live && existsSync(live) ? live : copy };
  }

  return Object.entries(plugins).map(([id, written]) => ({
    id,
    owner: "Claude Code",
    locate: () => locate(id, written),
  }));
}
