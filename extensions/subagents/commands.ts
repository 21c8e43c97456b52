import { readFileSync } from "node:fs";
import { type ExtensionContext, parseSessionEntries } from "@earendil-works/pi-coding-agent";
import { saveSetting } from "#core/config/save";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { modelAlias } from "#core/models";
import { nameOf } from "#core/outage";
import { displayPath } from "#core/paths";
import { complete } from "#ui/complete";
import { showReport } from "#ui/report";
import type { Definition } from "./definition.ts";
import { shorten } from "./listing.ts";
import { configuredModel, findModel, unknownModel } from "./models.ts";
import { findRecord } from "./records.ts";
import { defaultModel } from "./settings.ts";
import { isSaved } from "./store.ts";
import { listAgents } from "./tools.ts";
import { describeMessage } from "./transcript.ts";
import type { AgentTree } from "./tree.ts";

const DESCRIPTION_LENGTH = 240;

export function installCommands({ pi, family, can }: Core, tree: AgentTree, showJobs: () => void): void {
  pi.registerCommand("agents", {
    description: "Show the agents at work, their types (list), or one's transcript (its id or name)",
    getArgumentCompletions: (prefix) => complete(["list", ...tree.records().map(({ id, name }) => name ?? id)], prefix),
    async handler(args) {
      const wanted = args.trim();
      if (wanted && wanted !== "list") return showTranscript(tree, wanted);
      const hasRun = tree.family.jobs.list().some(({ kind }) => kind === "agent");
      if (!wanted && hasRun && can.draw) return showJobs();
      return showReport(family, "Agents", catalogReport(tree));
    },
  });

  pi.registerCommand("subagent", {
    description: "Choose the default model of subagents: a model, inherit, status or clear",
    getArgumentCompletions(prefix) {
      const models = tree.family.mainContext()?.modelRegistry.getAvailable().map(nameOf) ?? [];
      return complete(["status", "inherit", "clear", "haiku", "sonnet", "opus", ...models], prefix);
    },
    handler: (args, ctx) => chooseDefault(tree, args.trim() || "status", ctx),
  });
}

function catalogReport(tree: AgentTree): string {
  const { catalog, family } = tree;
  catalog.refresh();
  const { definitions, findings } = catalog.all();
  const short = (text: string): string => displayPath(text, family.project().cwd, family.host.paths.home);
  const describe = ({ name, description, source, model, tools }: Definition): string => {
    const granted = tools && `tools: ${tools.map((tool) => tool.name).join(", ") || "none"}`;
    const facts = [short(source), model && `model: ${model}`, granted].filter(Boolean).join("; ");
    return `${name} (${facts})\n  ${shorten(description, DESCRIPTION_LENGTH)}`;
  };
  const records = tree.records();
  return [
    ...(records.length > 0 ? [listAgents(tree, records)] : []),
    definitions.map(describe).join("\n"),
    ...findings.map(({ message, fix }) => `${message} ${fix}`),
    "Add your own as Markdown files in .claude/agents/ or ~/.claude/agents/.",
  ].join("\n\n");
}

async function showTranscript(tree: AgentTree, wanted: string): Promise<void> {
  const record = findRecord(tree.records(), wanted);
  if (!record) return tree.family.tell(`There is no agent "${wanted}". Usage: /agents [list|<id>|<name>]`, "warning");
  const entries = isSaved(record.file)
    ? parseSessionEntries(readFileSync(record.file, "utf8"))
    : (tree.unsaved.get(record.id)?.getEntries() ?? []);
  const text = entries.map((entry) => (entry.type === "message" ? describeMessage(entry.message) : "")).join("");
  return showReport(tree.family, `${record.id}: ${record.description}`, text || "It has no saved conversation.");
}

async function chooseDefault(tree: AgentTree, choice: string, ctx: ExtensionContext): Promise<void> {
  const { family } = tree;
  if (choice !== "status") {
    const found = choice === "clear" ? undefined : findModel(choice, ctx);
    if (choice !== "clear" && !found) return family.tell(unknownModel(choice, ctx), "warning");
    try {
      await saveSetting(family, "user", defaultModel.key, found && choice);
    } catch (error) {
      return family.tell(`The choice could not be saved: ${errorMessage(error)}`, "error");
    }
  }
  const { text, isStale } = status(tree, ctx);
  family.tell(text, isStale ? "warning" : "info");
}

function status({ family }: AgentTree, ctx: ExtensionContext): { text: string; isStale?: boolean } {
  const own = `this session's model${ctx.model ? `, ${nameOf(ctx.model)}` : ""}`;
  const configured = configuredModel(family);
  if (!configured) return { text: `Subagents use ${own}.` };
  const { name, source } = configured;
  const origin = `"${name}" from ${displayPath(source, family.project().cwd, family.host.paths.home)}`;
  const model = findModel(name, ctx)?.model;
  const alias = modelAlias(name);
  if (model && (!alias || model.id.toLowerCase().includes(alias))) {
    return { text: `Subagents use ${nameOf(model)} (${origin}).` };
  }
  const why = model ? `${model.provider} has no such model` : "no connected provider has it";
  return {
    text: `${origin} is stale: ${why}. Subagents use ${own}. Choose another, or /subagent clear.`,
    isStale: true,
  };
}
