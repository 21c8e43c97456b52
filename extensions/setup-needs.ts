/** What the set-up needs from other features. */
import { sep } from "node:path";
import { saveSetting } from "#core/config/save";
import type { Family } from "#core/family";
import type { Plugin } from "#core/plugin";
import { counted } from "#ui/format";
import type { StartingModes } from "./first-run/needs.ts";
import { listHooks } from "./hooks/inventory.ts";
import { openLibrary } from "./instructions/library.ts";
import { loadServers } from "./mcp/config/load.ts";
import type { Gate } from "./permissions/gate.ts";
import { whyUnavailable } from "./permissions/modes.ts";
import { ALLOW, ASK, DEFAULT_MODE, DENY } from "./permissions/settings.ts";
import { sandboxAvailability } from "./sandbox/availability.ts";
import { discover } from "./skills/discover.ts";

export async function startingModes(
  family: Family,
  gate: Gate,
  switchOnSandbox: () => Promise<void>,
): Promise<StartingModes> {
  const { host, settings } = family;
  const sandbox = await sandboxAvailability(host);
  return {
    isChosen: Boolean(host.options.permissionMode || host.options.skipPermissions || settings.get(DEFAULT_MODE)),
    offersAuto: whyUnavailable("auto", settings) === undefined,
    sandboxProblem: sandbox.ok ? undefined : sandbox.problem,
    async choose(mode, options) {
      if (options.sandbox) await switchOnSandbox();
      await saveSetting(family, "user", DEFAULT_MODE.key, mode);
      gate.setMode(mode);
    },
  };
}

interface Loaded {
  readonly plugins: readonly Plugin[];
  readonly agentFiles: readonly string[];
  isHidden(path: string): boolean;
}

/** Counts what is in use and comes from one of Claude Code's files. */
export function pickedUp(family: Family, { plugins, agentFiles, isHidden }: Loaded): string[] {
  const { host, settings, trust } = family;
  const project = family.project();
  const isClaudes = (file = ""): boolean =>
    file.startsWith(host.paths.claude + sep) ||
    /\/(?:\.claude\/|(?:\.claude|\.mcp)\.json$|CLAUDE[^/]*\.md$)/.test(file);
  const rules = [ALLOW, ASK, DENY].flatMap((setting) => settings.all(setting));
  const { files } = openLibrary({ host, project, settings, trust, isHidden }, project.cwd);
  const { servers } = loadServers({ host, project, settings, trust, env: family.env(), suppliers: [] });
  const sources: Readonly<Record<string, readonly (string | undefined)[]>> = {
    "instruction file": files.map(({ file }) => file),
    "permission rule": rules.flatMap(({ value, layer }) => [value].flat().map(() => layer.file)),
    hook: listHooks(settings).flatMap(({ status, file }) => (status === "used" ? file : [])),
    skill: discover(host, project, [], []).skills.map(({ file }) => file),
    agent: agentFiles,
    "MCP server": servers.flatMap(({ held, source }) => (held ? [] : source.file)),
    plugin: plugins.map(({ root }) => root),
  };
  return Object.entries(sources).flatMap(([name, from]) => {
    const count = from.filter(isClaudes).length;
    return count > 0 ? counted(count, name) : [];
  });
}
