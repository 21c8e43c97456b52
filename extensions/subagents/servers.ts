import { parse } from "yaml";
import type { TrustItem } from "#core/config/trust";
import { errorMessage } from "#core/errors";
import { isObject } from "#core/json";
import type { AgentServers } from "#core/mcp-supply";
import type { Definition } from "./definition.ts";
import type { AgentTree } from "./tree.ts";

function trustItem(file: string, text: string): TrustItem {
  return { kind: "MCP servers", file, content: text, lines: text.split("\n").filter((line) => line.trim()) };
}

/** A list of names starts nothing, so the trust dialog leaves it out. */
export function serversTrustItems({ source, mcpServers = "" }: Definition): TrustItem[] {
  return /:\s|\{/.test(mcpServers) ? [trustItem(source, mcpServers)] : [];
}

/** Reads `mcpServers`: a list of names and of `{name: entry}`, or one such map. The user is told of what is left out. */
export function serversOf(tree: AgentTree, definition: Definition): AgentServers | undefined {
  const { source: file, mcpServers: text, shipped } = definition;
  if (!text) return undefined;
  let items: unknown[];
  try {
    items = [parse(`servers: ${text}`).servers].flat();
  } catch (error) {
    const reason = errorMessage(error).replace(/ at line .*/s, "");
    tree.family.warnOnce(`${file}: "mcpServers" is ignored: it is not YAML (${reason}).`);
    return undefined;
  }
  const named = items.flatMap((item) => (typeof item === "string" ? item.trim().split(/\s*,\s*/) : []));
  const defined = items.filter(isObject).flatMap((item) => Object.entries(item));
  if (defined.length > 0 && shipped && !tree.family.isTrusted(trustItem(file, text))) {
    tree.family.warnOnce(
      `The MCP servers in ${file} do not start until they are trusted: /permissions trust, or --approve.`,
    );
    return { file, names: named, entries: {} };
  }
  return { file, names: [...named, ...defined.map(([name]) => name)], entries: Object.fromEntries(defined) };
}
