/** Which of a project's servers may start. */
import { valueAt } from "#core/config/json-file";
import { isInProject } from "#core/config/layers";
import type { TrustItem, TrustScope, TrustSource } from "#core/config/trust";
import { isObject } from "#core/json";
import { APPROVE_ALL_SERVERS, APPROVED_SERVERS, REJECTED_SERVERS, SWITCHES } from "../settings.ts";
import { type ClaudeState, projectSources, readClaudeState, type Source } from "./sources.ts";

export const includes = (list: unknown, name: string): boolean => Array.isArray(list) && list.includes(name);

/** What the user chose in `/mcp`. It outweighs every other way of turning a server off. */
export function switchOf(layers: TrustScope["layers"], name: string): boolean | undefined {
  return layers
    .filter(({ source }) => !isInProject(source))
    .map(({ values }) => valueAt(values, SWITCHES.key))
    .map((switches) => (isObject(switches) ? switches[name] : undefined))
    .find((value) => typeof value === "boolean");
}

/** What settings say of a server in `.mcp.json`. A file that the project ships can only say no. */
export function standingAnswer(
  { host, layers }: TrustScope,
  claude: ClaudeState,
  { dialect }: Source,
  name: string,
): "approved" | "rejected" | undefined {
  const switched = switchOf(layers, name);
  if (switched === false) return "rejected";
  if (dialect !== "claude") return undefined;
  const everywhere = [...layers.map(({ values }) => values), claude.local];
  if (!switched && everywhere.some((values) => includes(values[REJECTED_SERVERS.key], name))) return "rejected";
  if (host.options.trustProject === false) return undefined;
  const own = [...layers.filter(({ shipped }) => !shipped).map(({ values }) => values), claude.local];
  const all = own.map((values) => valueAt(values, APPROVE_ALL_SERVERS.key)).find((value) => value !== undefined);
  return all === true || own.some((values) => includes(values[APPROVED_SERVERS.key], name)) ? "approved" : undefined;
}

/** The approval covers the whole entry, and the dialog shows all of it, with its variables unexpanded. */
export function trustItem({ file }: Source, name: string, written: unknown): TrustItem {
  const { command, args, url, type: _type, ...rest } = isObject(written) ? written : {};
  const word = (value: unknown): string =>
    typeof value === "string" && /^[^\s"']+$/.test(value) ? value : JSON.stringify(value);
  const lines = [
    ...(command === undefined ? [] : [`runs ${[command, args ?? []].flat().map(word).join(" ")}`]),
    ...(url === undefined ? [] : [`connects to ${word(url)}`]),
    ...Object.entries(rest).flatMap(([key, value]) =>
      isObject(value)
        ? Object.entries(value).map(([inner, each]) => `${key} ${inner}=${word(each)}`)
        : `${key} ${word(value)}`,
    ),
  ];
  return { kind: `MCP server "${name}"`, file, content: written, lines };
}

/** The project's servers that no setting has answered for. */
export const mcpTrust: TrustSource = (scope) => {
  const sources = projectSources(scope.host, scope.project);
  if (sources.length === 0) return [];
  const claude = readClaudeState(scope.host, scope.project);
  return sources.flatMap((source) =>
    Object.entries(source.entries)
      .filter(([name, written]) => isObject(written) && !standingAnswer(scope, claude, source, name))
      .map(([name, written]) => trustItem(source, name, written)),
  );
};
