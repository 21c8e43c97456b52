import { ENV } from "#core/config/env";
import { piResources } from "#core/config/pi-resources";
import { settingsSource, type TrustSource } from "#core/config/trust";
import { hookTrust } from "./hooks/settings.ts";
import { instructionTrust } from "./instructions/access.ts";
import { languageServerTrust } from "./lsp/availability.ts";
import { mcpTrust } from "./mcp/config/approval.ts";
import { permissionTrust } from "./permissions/settings.ts";
import { pluginTrust } from "./plugins/settings.ts";
import { skillTrust } from "./skills/discover.ts";
import { STATUS_LINE } from "./status/settings.ts";
import { agentTrust } from "./subagents/catalog.ts";

/** Everything that a project's files can switch on, in the order of the trust dialog. The doctor reads it too. */
export const TRUST_SOURCES: readonly TrustSource[] = [
  permissionTrust,
  settingsSource(ENV, STATUS_LINE),
  hookTrust,
  instructionTrust,
  languageServerTrust,
  mcpTrust,
  skillTrust,
  agentTrust,
  pluginTrust,
  piResources,
];
