import { Argument } from "commander";
import { OTHER_AGENTS, type OtherAgent } from "#core/config/other-agents";
import { errorMessage } from "#core/errors";
import { projectAt } from "#core/project";
import { revealedLine } from "#core/safe-text";
import * as ownServers from "../../../extensions/mcp/config/save.ts";
import { type Item, originOf, survey } from "../../../extensions/migrate/survey.ts";
import { confirmed } from "../confirm.ts";
import { EXIT, warn } from "../exit.ts";
import { prepareState } from "../state.ts";
import type { Define } from "../subcommands.ts";

const UNATTENDED = "Nothing was copied, because nobody can confirm it here. Pass --yes to accept the above.";

const print = (line: string): void => void process.stdout.write(`${revealedLine(line)}\n`);

export const define: Define = (command, context) => {
  command
    .addArgument(new Argument("<agent>", "Whose set-up to read").choices(OTHER_AGENTS))
    .option("-y, --yes", "Do not ask")
    .option("--project", "Read this project's set-up in place of your global one")
    .action(async (agent: OtherAgent, { yes, project: isProject = false }: { yes?: boolean; project?: boolean }) => {
      const host = await prepareState(context.host());
      const project = projectAt(host.cwd);
      const origin = originOf(host, project, agent, isProject);
      const items = survey(host, project, origin, ownServers);
      const folder = origin.folders[0] ?? project.root;
      const target = isProject ? "onecode, for this project" : host.paths.agent;
      if (items.length === 0) return print(`There are no MCP servers or skills in ${folder}.`);
      print(`In ${folder}:`);
      for (const { kind, name, about, obstacle } of items) {
        print(`  ${kind} ${name}: ${obstacle ? `left out, since ${obstacle}` : about}`);
      }
      const wanted = items.filter(({ obstacle }) => !obstacle);
      if (wanted.length === 0) return print("There is nothing to copy.");
      if (!yes && !(await confirmed(`Copy them to ${target}?`, UNATTENDED))) throw new Error("Nothing was copied.");
      print(`Copied ${await copyAll(wanted)} of ${wanted.length} to ${target}. ${agent}'s files are unchanged.`);
    });
};

async function copyAll(items: readonly Item[]): Promise<number> {
  let copied = 0;
  for (const { kind, name, copy } of items) {
    try {
      await copy();
      copied++;
    } catch (error) {
      warn(`The ${kind} ${name} was not copied: ${errorMessage(error)}`);
      process.exitCode = EXIT.failed;
    }
  }
  return copied;
}
