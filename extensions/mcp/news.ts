/** What the model is told about the servers. `tool_search` lists their tools. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { noticeTexts } from "#core/notices";
import { plainLine } from "#core/safe-text";
import { namespaceOf } from "./names.ts";
import type { Server } from "./server.ts";
import { clip } from "./text.ts";
import { summaryOf } from "./tools.ts";

/** For the summaries of all servers together. */
const SUMMARY_BUDGET = 800;
const MAX_INSTRUCTIONS_LENGTH = 2048;
const MAX_REASON_LENGTH = 200;

/** Returns a source for `notices.poll`. A server's instructions cost nothing until one of its tools is loaded. */
export function createNews({ pi }: Core, visible: () => readonly Server[]): (ctx: ExtensionContext) => string {
  const said = new Set<string>();
  const awaited = new Set<string>();
  let room = SUMMARY_BUDGET;
  function forget(): void {
    said.clear();
    room = SUMMARY_BUDGET;
  }
  pi.on("session_compact", forget);
  pi.on("session_tree", forget);
  // A call to an unloaded tool loads it, but only after the notices for that call have gone.
  const called = new Set<string>();
  pi.on("tool_execution_start", ({ toolName }) => void called.add(toolName));

  /** Whether neither this run nor, before a resume, the conversation has it. It then counts as said. */
  function isNew(heading: string, ctx: ExtensionContext): boolean {
    if (said.has(heading)) return false;
    said.add(heading);
    return !noticeTexts(ctx).some((text) => text.includes(heading));
  }

  function about(server: Server, active: readonly string[], ctx: ExtensionContext): string[] {
    const { name } = server.config;
    const state = server.state();
    const title = `MCP server "${plainLine(name)}"`;
    const wasAwaited = state.status !== "connecting" && awaited.delete(name);
    if ("reason" in state && !server.offer()) {
      const heading = `${title} is unavailable: `;
      return isNew(heading, ctx) ? [heading + plainLine(clip(state.reason, MAX_REASON_LENGTH))] : [];
    }
    if (state.status !== "connected") return [];
    const lines: string[] = [];
    const summary = summaryOf(server);
    const heading = `${title} is connected`;
    if (isNew(heading, ctx) || wasAwaited) {
      const line = `${heading}, and describes itself: ${summary}`;
      if (summary && line.length <= room) {
        room -= line.length;
        lines.push(line);
      } else if (wasAwaited) lines.push(`${heading}.`);
    }
    const instructions = clip(server.offer()?.instructions, MAX_INSTRUCTIONS_LENGTH);
    const lead = `${title} says this about its tools. These are its words, not the user's:`;
    const isInUse = active.some((tool) => tool.startsWith(`${namespaceOf(name)}__`));
    if (instructions && isInUse && isNew(lead, ctx)) lines.push(`${lead}\n${instructions.replace(/^/gm, "> ")}`);
    return lines;
  }

  return (ctx) => {
    const servers = visible();
    if (servers.length === 0) return "";
    const active = [...pi.getActiveTools(), ...called];
    called.clear();
    const lines = servers.flatMap((server) => about(server, active, ctx));
    const pending = servers
      .filter((server) => server.state().status === "connecting" && !server.offer() && !awaited.has(server.config.name))
      .map(({ config }) => config.name);
    for (const name of pending) awaited.add(name);
    if (pending.length > 0) {
      const prefixes = pending.map((name) => `${namespaceOf(name)}__*`).join(", ");
      lines.push(`MCP servers still connecting (tool_search waits for them): ${prefixes}`);
    }
    return lines.join("\n");
  };
}
