import { join, resolve } from "node:path";
import { type Command, Option } from "commander";
import { openSettings } from "#core/config/settings";
import { errorMessage } from "#core/errors";
import { isFile } from "#core/paths";
import { projectAt } from "#core/project";
import { plainText } from "#core/safe-text";
import { counted } from "#ui/format";
import { contentsOf } from "../../../extensions/plugins/contents.ts";
import { listInstalled, listMarketplaces, listOffers } from "../../../extensions/plugins/describe.ts";
import { type Scope, takeInventory } from "../../../extensions/plugins/inventory.ts";
import {
  addMarketplace,
  configure,
  install,
  isInstalled,
  type Review,
  removeMarketplace,
  setEnabled,
  uninstall,
  updateMarketplace,
} from "../../../extensions/plugins/manage.ts";
import { MANIFEST, readPlugin } from "../../../extensions/plugins/manifest.ts";
import { readCatalog } from "../../../extensions/plugins/marketplace.ts";
import { survey } from "../../../extensions/plugins/offers.ts";
import type { Choices } from "../../../extensions/plugins/words.ts";
import { confirmed } from "../confirm.ts";
import { EXIT, warn } from "../exit.ts";
import type { Define } from "../subcommands.ts";

const ONE_COPY = "Accepted for Claude Code's sake: one copy serves every project";
const JSON_HELP = "Print the list as JSON";

const print = (text: string): void => void process.stdout.write(`${plainText(text)}\n`);
const printJson = (fields: object): void => print(JSON.stringify({ version: 1, ...fields }, null, 2));

export const define: Define = (command, context) => {
  async function scope(): Promise<Scope> {
    const host = context.host();
    const project = projectAt(host.cwd);
    return { host, project, settings: await openSettings(host, project) };
  }

  command
    .command("list")
    .description("List the installed plugins, Claude Code's among them")
    .option("--available", "List what the marketplaces offer instead")
    .option("--json", JSON_HELP)
    .action(async ({ available, json }: { available?: boolean; json?: boolean }) =>
      available ? printOffers(await scope(), json) : printInstalled(await scope(), json),
    );
  defineInstalls(command, scope);
  command
    .command("configure <plugin> [KEY=VALUE...]")
    .description("Show a plugin's options, or set them")
    .action(async (plugin: string, pairs: string[]) => print(await configure(await scope(), plugin, pairs)));
  for (const verb of ["enable", "disable"]) {
    command
      .command(`${verb} <plugin>`)
      .description(`Turn a plugin ${verb === "enable" ? "on" : "off"}`)
      .addOption(scopeOption("For every project, or for you in this one"))
      .action(async (plugin: string, options: { scope: string }) =>
        print(await setEnabled(await scope(), plugin, verb === "enable", options.scope === "user" ? "user" : "local")),
      );
  }
  defineMarketplace(command.command("marketplace").description("Manage the catalogs that plugins come from"), scope);
};

/** `project` counts as `local`, since a project's `.claude/settings.json` is Claude Code's to write. */
function scopeOption(help: string): Option {
  return new Option("-s, --scope <scope>", help).choices(["user", "project", "local"]).default("user");
}

/** An option of Claude Code's that asks for what onecode does anyway, or only saves time. */
const hint = (usage: string): Option => new Option(usage).hideHelp();

interface InstallFlags {
  readonly yes?: boolean;
  readonly scope: string;
  readonly config?: readonly string[];
  readonly marketplace?: string;
}

function defineInstalls(command: Command, scope: () => Promise<Scope>): void {
  async function put(here: Scope, plugin: string, choices: Choices, { yes, config }: InstallFlags): Promise<void> {
    const done = await install(here, plugin, choices, (review) => confirm(review, yes));
    if (!done) throw new Error("Nothing was installed.");
    print(done.said.join("\n"));
    if (config) print(await configure(here, done.id, config));
  }

  command
    .command("install <plugin>")
    .alias("i")
    .description("Show what name@marketplace would run, then install or update it")
    .option("-y, --yes", "Do not ask")
    .addOption(scopeOption("For every project, or for you in this one"))
    .option("--config <KEY=VALUE>", "Set one of its options", (pair, pairs: string[] = []) => [...pairs, pair])
    .option("--marketplace <source>", "Take it from this marketplace, which is added first")
    .action(async (name: string, flags: InstallFlags) => {
      const where = flags.scope === "user" ? "user" : "local";
      await put(await scope(), name, { where, marketplace: flags.marketplace }, flags);
    });
  command
    .command("update <plugin>")
    .description("Install again what its marketplace now offers")
    .option("-y, --yes", "Do not ask")
    .addOption(scopeOption(ONE_COPY))
    .action(async (plugin: string, flags: InstallFlags) => {
      const here = await scope();
      if (!isInstalled(here, plugin))
        throw new Error(`${plugin} is not installed. "onecode plugin install" installs it.`);
      await put(here, plugin, { where: "user" }, flags);
    });
  command
    .command("uninstall <plugin>")
    .aliases(["remove", "rm"])
    .description("Remove a plugin that onecode installed")
    .addOption(scopeOption("With project or local it is only turned off in this project"))
    .addOption(hint("-y, --yes"))
    .addOption(hint("--keep-data"))
    .action(async (plugin: string, flags: InstallFlags) => {
      const here = await scope();
      print(await (flags.scope === "user" ? uninstall(here, plugin) : setEnabled(here, plugin, false, "local")));
    });
  command
    .command("validate <folder>")
    .description("Check that a plugin or a marketplace can be read")
    .addOption(hint("--strict"))
    .action(async (folder: string) =>
      validate(await scope(), resolve(folder.replace(/\.claude-plugin(?:\/[^/]*)?$/, "."))),
    );
}

function validate({ host }: Scope, root: string): void {
  if (isFile(join(root, ".claude-plugin", "marketplace.json"))) {
    const { name, entries } = readCatalog({ root });
    print(`The marketplace ${name} offers ${counted(entries.length, "plugin")}.`);
    if (!isFile(join(root, MANIFEST))) return;
  }
  const { plugin, problems } = readPlugin(host, { root });
  print(`The plugin ${plugin.name} holds ${contentsOf(plugin).summary}.`);
  for (const problem of problems) warn(`${problem}.`);
  if (problems.length > 0) process.exitCode = EXIT.failed;
}

function defineMarketplace(command: Command, scope: () => Promise<Scope>): void {
  command
    .command("add <source>")
    .description("Add a folder, a git URL or a GitHub owner/repository, with an optional #ref")
    .addOption(hint("--sparse <paths...>"))
    .addOption(scopeOption(ONE_COPY))
    .action(async (source: string) => print(await addMarketplace(await scope(), source)));
  command
    .command("list")
    .description("List the marketplaces, Claude Code's among them")
    .option("--json", JSON_HELP)
    .action(async ({ json }: { json?: boolean }) => {
      const found = survey((await scope()).host);
      if (!json) return print(listMarketplaces(found));
      const marketplaces = found.marketplaces.map(({ name, owner, source, root }) => ({
        name,
        owner,
        source,
        path: root,
      }));
      printJson({ marketplaces, findings: found.findings });
    });
  command
    .command("update [name]")
    .description("Fetch one marketplace again, or all")
    .action(async (name: string | undefined) => {
      const here = await scope();
      const own = survey(here.host).marketplaces.filter(({ owner }) => owner === "onecode");
      if (!name && own.length === 0) print("onecode has no marketplace of its own to update.");
      for (const one of name ? [name] : own.map((known) => known.name)) {
        await updateMarketplace(here, one).then(print, (error) => {
          warn(errorMessage(error));
          process.exitCode = EXIT.failed;
        });
      }
    });
  command
    .command("remove <name>")
    .alias("rm")
    .description("Forget a marketplace. Its plugins stay installed")
    .action(async (name: string) => print(await removeMarketplace(await scope(), name)));
}

function printInstalled(scope: Scope, json: boolean | undefined): void {
  const inventory = takeInventory(scope, "all");
  const plugins = inventory.installed.map(({ read, ...rest }) => ({
    ...rest,
    version: read?.version,
    path: read?.plugin.root,
  }));
  if (json) printJson({ plugins, findings: inventory.findings });
  else print(listInstalled(inventory));
}

function printOffers({ host }: Scope, json: boolean | undefined): void {
  const found = survey(host);
  const plugins = found.offers.map(({ id, entry }) => ({ id, description: entry.description }));
  if (json) printJson({ plugins, findings: found.findings });
  else print(listOffers(found));
}

async function confirm({ id, text, runsSomething }: Review, yes: boolean | undefined): Promise<boolean> {
  print(text);
  if (yes || !runsSomething) return true;
  const unattended = `${id} was not installed, because nobody can confirm it here. Pass --yes to accept the above.`;
  return confirmed("Install it?", unattended);
}
