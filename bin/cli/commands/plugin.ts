import { createInterface } from "node:readline/promises";
import { type Command, Option } from "commander";
import { openSettings } from "#core/config/settings";
import { errorMessage } from "#core/errors";
import { projectAt } from "#core/project";
import { plainText } from "#core/safe-text";
import { listInstalled, listMarketplaces, listOffers } from "../../../extensions/plugins/describe.ts";
import { type Scope, takeInventory } from "../../../extensions/plugins/inventory.ts";
import {
  addMarketplace,
  install,
  type Review,
  removeMarketplace,
  setEnabled,
  uninstall,
  updateMarketplace,
} from "../../../extensions/plugins/manage.ts";
import { survey } from "../../../extensions/plugins/offers.ts";
import { EXIT, warn } from "../exit.ts";
import type { Define } from "../subcommands.ts";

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
  command
    .command("install <plugin>")
    .description("Show what name@marketplace would run, then install or update it")
    .option("-y, --yes", "Do not ask")
    .action(async (plugin: string, { yes }: { yes?: boolean }) => {
      const done = await install(await scope(), plugin, (review) => confirm(review, yes));
      if (!done) throw new Error("Nothing was installed.");
      print(done);
    });
  command
    .command("uninstall <plugin>")
    .description("Remove a plugin that onecode installed")
    .action(async (plugin: string) => print(await uninstall(await scope(), plugin)));
  for (const verb of ["enable", "disable"]) {
    command
      .command(`${verb} <plugin>`)
      .description(`Turn a plugin ${verb === "enable" ? "on" : "off"}`)
      .addOption(
        new Option("-s, --scope <scope>", "For every project, or this one").choices(["user", "local"]).default("user"),
      )
      .action(async (plugin: string, options: { scope: "user" | "local" }) =>
        print(await setEnabled(await scope(), plugin, verb === "enable", options.scope)),
      );
  }
  defineMarketplace(command.command("marketplace").description("Manage the catalogs that plugins come from"), scope);
};

function defineMarketplace(command: Command, scope: () => Promise<Scope>): void {
  command
    .command("add <source>")
    .description("Add a folder, a git URL or a GitHub owner/repository, with an optional #ref")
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
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new Error(`${id} was not installed, because nobody can confirm it here. Pass --yes to accept the above.`);
  }
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  // Ctrl+C and Ctrl+D reject the question, and mean no.
  const answer = await lines.question("Install it? [y/N] ").catch(() => "");
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}
