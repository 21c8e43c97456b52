import { delimiter, resolve } from "node:path";
import { settingsEnv } from "#core/config/env";
import { createTrust } from "#core/config/trust";
import type { CheckContext, CheckResult, Finding } from "#core/finding";
import type { SupplyServers } from "#core/mcp-supply";
import { expandHome, isExecutable } from "#core/paths";
import type { Env } from "#core/process";
import { loadServers, type ServerConfig } from "./config/load.ts";
import { sourceOf, targetOf } from "./status.ts";

/** The servers that a session here would have. It starts none. */
export function checkMcp(context: CheckContext, suppliers: readonly SupplyServers[]): CheckResult {
  const { host, settings } = context;
  const env = { ...host.env, ...settingsEnv(settings) };
  const { servers, findings } = loadServers({ ...context, trust: createTrust(host), env, suppliers });
  const rows = servers.map((config): [string, string] => [
    config.name,
    `${targetOf(config)} (${sourceOf(config, host)})${config.held ? `, ${config.held}` : ""}`,
  ]);
  const problems = servers.filter(({ held }) => !held).flatMap((config) => problemsOf(config, env, context));
  return {
    section: "MCP",
    rows: rows.length > 0 ? rows : [["Servers", "none"]],
    findings: [...findings, ...problems],
  };
}

function problemsOf({ name, endpoint, source, unset }: ServerConfig, env: Env, context: CheckContext): Finding[] {
  const problems: [what: string, fix: string][] = [];
  if (unset.length > 0) problems.push([`uses ${unset.join(", ")}, which is not set`, "Set it, or give it a default."]);
  if (endpoint.transport === "stdio") {
    const command = expandHome(endpoint.command, context.host.paths.home);
    const base = resolve(source.root ?? context.project.cwd, endpoint.cwd ?? ".");
    const folders = command.includes("/") ? [base] : ((endpoint.env.PATH ?? env.PATH)?.split(delimiter) ?? []);
    if (!folders.some((folder) => isExecutable(resolve(folder, command)))) {
      problems.push(["has a command that is not found", 'Install it. Its arguments belong in "args".']);
    }
  }
  return problems.map(([what, fix]) => ({
    level: "warning",
    area: "mcp",
    message: `MCP server "${name}" in ${source.file} ${what}.`,
    fix,
  }));
}
