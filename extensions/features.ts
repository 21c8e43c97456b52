/** What each feature declares for code that has no session: the doctor, the trust dialog and the reference. */

import { SHARE_TRANSCRIPTS } from "#core/claude-transcript/settings";
import * as env from "#core/config/env";
import { piResources } from "#core/config/pi-resources";
import type { Setting } from "#core/config/settings";
import * as styles from "#core/config/style";
import { settingsSource, type TrustSource } from "#core/config/trust";
import type { Check } from "#core/finding";
import * as gateways from "#core/gateways/settings";
import { isObject } from "#core/json";
import * as modelRoles from "#core/model-roles";
import * as askUser from "./ask-user/settings.ts";
import { checkAutoMode } from "./auto-mode/doctor.ts";
import * as autoMode from "./auto-mode/settings.ts";
import * as budget from "./budget/settings.ts";
import { checkInstallation, checkPrograms } from "./doctor/installation.ts";
import { checkProviders } from "./doctor/providers.ts";
import { checkSettingsKeys } from "./doctor/settings-keys.ts";
import * as editor from "./editor/settings.ts";
import * as failover from "./failover/settings.ts";
import { checkHooks } from "./hooks/doctor.ts";
import * as hooks from "./hooks/settings.ts";
import { instructionTrust } from "./instructions/access.ts";
import { checkInstructions } from "./instructions/doctor.ts";
import * as instructions from "./instructions/settings.ts";
import { languageServerTrust } from "./lsp/availability.ts";
import { checkLanguageServers } from "./lsp/doctor.ts";
import * as lsp from "./lsp/settings.ts";
import { mcpTrust } from "./mcp/config/approval.ts";
import * as ownServers from "./mcp/config/save.ts";
import { checkMcp } from "./mcp/doctor.ts";
import * as mcp from "./mcp/settings.ts";
import { checkOtherAgents } from "./migrate/doctor.ts";
import { checkModels } from "./models/doctor.ts";
import { checkPermissions, hiddenPaths } from "./permissions/doctor.ts";
import * as permissions from "./permissions/settings.ts";
import { checkPlugins, enabledPlugins } from "./plugins/doctor.ts";
import { serversOf } from "./plugins/servers.ts";
import * as plugins from "./plugins/settings.ts";
import { checkRewind } from "./rewind/doctor.ts";
import * as rewind from "./rewind/settings.ts";
import { checkSandbox } from "./sandbox/doctor.ts";
import * as sandbox from "./sandbox/settings.ts";
import { skillTrust } from "./skills/discover.ts";
import { checkSkills, skillHooks } from "./skills/doctor.ts";
import * as skills from "./skills/settings.ts";
import * as status from "./status/settings.ts";
import { checkStyles } from "./styles/doctor.ts";
import { agentTrust, createCatalog } from "./subagents/catalog.ts";
import { checkAgents } from "./subagents/doctor.ts";
import * as subagents from "./subagents/settings.ts";
import { checkWebSearch } from "./web/doctor.ts";
import * as web from "./web/settings.ts";
import { checkWorkflows } from "./workflows/doctor.ts";
import * as workflows from "./workflows/settings.ts";

interface Feature {
  /** Those whose reach is `trusted` are offered for trust. */
  readonly settings?: readonly Setting[];
  /** What else a project's files would switch on. */
  readonly trust?: TrustSource;
  /** Its doctor check. Written as a call, because naming the function here would run its module at every start. */
  readonly check?: Check;
}

/** In the order of the doctor's report and of the trust dialog. */
const FEATURES: readonly Feature[] = [
  { check: (context) => checkInstallation(context) },
  { settings: declaredIn(gateways), check: (context) => checkProviders(context) },
  { settings: declaredIn(modelRoles), check: (context) => checkModels(context) },
  { check: (context) => checkPrograms(context) },
  {
    settings: declaredIn(permissions),
    check: (context) => checkPermissions(context, TRUST_SOURCES),
  },
  { settings: declaredIn(autoMode), check: (context) => checkAutoMode(context) },
  { settings: declaredIn(sandbox), check: (context) => checkSandbox(context) },
  {
    settings: declaredIn(env),
    check: (context) => checkSettingsKeys(context, KNOWN_SETTINGS),
  },
  { settings: declaredIn(status) },
  { settings: declaredIn(editor) },
  {
    settings: declaredIn(instructions),
    trust: instructionTrust,
    check: (context) => checkInstructions(context, hiddenPaths),
  },
  { settings: declaredIn(styles), check: (context) => checkStyles(context) },
  {
    settings: declaredIn(hooks),
    check: (context) =>
      checkHooks(context, skillHooks, ({ host, project }) => createCatalog(host, () => project).hooks()),
  },
  { settings: declaredIn(plugins), check: (context) => checkPlugins(context) },
  {
    settings: declaredIn(skills),
    trust: skillTrust,
    check: (context) => checkSkills(context),
  },
  {
    settings: declaredIn(subagents),
    trust: agentTrust,
    check: (context) => checkAgents(context),
  },
  {
    settings: declaredIn(mcp),
    trust: mcpTrust,
    check: (context) => checkMcp(context, [(scope) => serversOf(enabledPlugins(scope))]),
  },
  { settings: declaredIn(workflows), check: (context) => checkWorkflows(context) },
  {
    settings: declaredIn(lsp),
    trust: languageServerTrust,
    check: (context) => checkLanguageServers(context),
  },
  { settings: declaredIn(web), check: (context) => checkWebSearch(context) },
  { settings: declaredIn(rewind), check: (context) => checkRewind(context) },
  { settings: declaredIn(askUser) },
  { settings: declaredIn(budget) },
  { settings: declaredIn(failover) },
  { settings: [SHARE_TRANSCRIPTS] },
  { trust: piResources },
  { check: (context) => checkOtherAgents(context, ownServers) },
];

/** Every key that onecode reads from a settings file. */
export const KNOWN_SETTINGS: readonly Setting[] = FEATURES.flatMap(({ settings = [] }) => settings);

/** Everything that a project's files can switch on. */
export const TRUST_SOURCES: readonly TrustSource[] = [
  settingsSource(KNOWN_SETTINGS),
  ...FEATURES.flatMap(({ trust }) => trust ?? []),
];

export const CHECKS: readonly Check[] = FEATURES.flatMap(({ check }) => check ?? []);

function declaredIn(module: object): Setting[] {
  return Object.values(module).filter(
    (it): it is Setting => isObject(it) && typeof it.key === "string" && "schema" in it,
  );
}
