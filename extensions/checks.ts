import type { Check } from "#core/finding";
import { checkAutoMode } from "./auto-mode/doctor.ts";
import { checkInstallation, checkPrograms } from "./doctor/installation.ts";
import { checkProviders } from "./doctor/providers.ts";
import { checkSettingsKeys } from "./doctor/settings-keys.ts";
import { checkHooks } from "./hooks/doctor.ts";
import { checkInstructions } from "./instructions/doctor.ts";
import { KNOWN_SETTINGS } from "./known-settings.ts";
import { checkLanguageServers } from "./lsp/doctor.ts";
import { checkMcp } from "./mcp/doctor.ts";
import { MCP_SUPPLIERS } from "./mcp-suppliers.ts";
import { checkModels } from "./models/doctor.ts";
import { checkPermissions, hiddenPaths } from "./permissions/doctor.ts";
import { checkPlugins } from "./plugins/doctor.ts";
import { checkRewind } from "./rewind/doctor.ts";
import { checkSandbox } from "./sandbox/doctor.ts";
import { checkSkills, skillHooks } from "./skills/doctor.ts";
import { createCatalog } from "./subagents/catalog.ts";
import { checkAgents } from "./subagents/doctor.ts";
import { TRUST_SOURCES } from "./trust-sources.ts";
import { checkWebSearch } from "./web/doctor.ts";
import { checkWorkflows } from "./workflows/doctor.ts";

/** Every feature's doctor checks, in the order of the report. Only the doctor loads this file. */
export const CHECKS: readonly Check[] = [
  checkInstallation,
  checkProviders,
  checkModels,
  checkPrograms,
  checkPermissions(TRUST_SOURCES),
  checkAutoMode,
  checkSandbox,
  checkSettingsKeys(KNOWN_SETTINGS),
  checkInstructions(hiddenPaths),
  checkHooks(skillHooks, ({ host, project }) => createCatalog(host, () => project).hooks()),
  checkPlugins,
  checkSkills,
  checkAgents,
  checkMcp(MCP_SUPPLIERS),
  checkWorkflows,
  checkLanguageServers(({ plugins = [] }) => plugins),
  checkWebSearch,
  checkRewind,
];
