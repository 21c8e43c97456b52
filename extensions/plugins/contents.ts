import { readdirSync } from "node:fs";
import { relative } from "node:path";
import { inlineCommands } from "#core/config/inline-shell";
import { loadMarkdown, type MarkdownResource } from "#core/config/markdown";
import { attempt } from "#core/errors";
import { isObject } from "#core/json";
import type { Plugin, PluginConfig } from "#core/plugin";
import { counted } from "#ui/format";

export interface Contents {
  /** Such as `2 skills, 1 hook`. */
  readonly summary: string;
  /** One line for each program that it would start, and each rule that it would allow. Outside text. */
  readonly runs: readonly string[];
}

/** Reads a plugin's parts, and runs none. */
export function contentsOf(plugin: Plugin): Contents {
  const load = (paths: readonly string[], fileName?: string): MarkdownResource[] =>
    paths.flatMap((path) => loadMarkdown(path, { area: "plugins", fileName }).resources);
  const [commands, skills] = [load(plugin.commands), load(plugin.skills, "SKILL.md")];
  const hooks = entriesOf(plugin.hooks).flatMap(([event, groups]) => hookLines(event, groups));
  const mcp = entriesOf(plugin.mcpServers).map(([name, server]) => `MCP server ${name}: ${describe(server)}`);
  const lsp = entriesOf(plugin.lspServers).map(([name, server]) => `Language server ${name}: ${describe(server)}`);
  const [programs, workflows] = [plugin.bin.flatMap(namesIn), plugin.workflows.flatMap(namesIn)];
  const whenUsed = [...commands, ...skills].flatMap(({ file, frontmatter, body }) => [
    ...inlineCommands(body).map((command) => `${relative(plugin.root, file)} runs: ${command}`),
    ...(frontmatter.words("allowed-tools") ?? []).map((rule) => `${relative(plugin.root, file)} allows: ${rule}`),
    ...[frontmatter.nested("hooks") ?? []]
      .flat()
      .map((text) => `${relative(plugin.root, file)} has hooks: ${text.replace(/\s+/g, " ").trim()}`),
  ]);
  const parts = {
    command: commands,
    skill: skills,
    agent: load(plugin.agents),
    "output style": load(plugin.outputStyles),
    workflow: workflows,
    hook: hooks,
    "MCP server": mcp,
    "language server": lsp,
    program: programs,
  };
  const counts = Object.entries(parts)
    .filter(([, { length }]) => length > 0)
    .map(([noun, { length }]) => counted(length, noun));
  const onPath = programs.length > 0 ? [`On PATH: ${programs.join(", ")}`] : [];
  return {
    summary: counts.join(", ") || "nothing that onecode loads",
    runs: [...hooks, ...mcp, ...lsp, ...onPath, ...whenUsed],
  };
}

const entriesOf = (configs: readonly PluginConfig[]): [string, unknown][] =>
  configs.flatMap(({ value }) => Object.entries(value).filter(([, entry]) => typeof entry === "object"));

function hookLines(event: string, groups: unknown): string[] {
  return [groups].flat().flatMap((group) => {
    const { matcher, hooks = group } = isObject(group) ? group : {};
    return [hooks].flat().map((hook) => `Hook on ${event}${matcher ? ` (${matcher})` : ""}: ${describe(hook)}`);
  });
}

/** Everything in a hook or a server that decides what runs or is sent. */
function describe(entry: unknown): string {
  const { command, args, url, prompt, env, headers, headersHelper } = isObject(entry) ? entry : {};
  const variables = Object.entries(isObject(env) ? env : {}).map(([name, value]) => `${name}=${value}`);
  const words = [command, args, url, prompt].flat().filter((word) => word !== undefined);
  const sent = Object.entries(isObject(headers) ? headers : {}).map(([name, value]) => `with ${name}: ${value}`);
  const helper = headersHelper ? [`after running: ${headersHelper}`] : [];
  return words.length > 0 ? [[...variables, ...words].join(" "), ...sent, ...helper].join(", ") : JSON.stringify(entry);
}

function namesIn(folder: string): string[] {
  return attempt(() => readdirSync(folder)) ?? [folder]; // It may be a single file.
}
