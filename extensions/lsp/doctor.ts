import { createTrust } from "#core/config/trust";
import type { CheckContext, CheckResult, Finding } from "#core/finding";
import { loadDefinitions } from "./definitions.ts";
import { overview } from "./overview.ts";

const SECTION = "Language servers";

/** The servers that this project would use. None is started. */
export function checkLanguageServers({ host, project, settings, plugins = [] }: CheckContext): CheckResult {
  const { servers, findings } = loadDefinitions(host, settings, plugins);
  if (!servers) return { section: SECTION, rows: [["Status", "switched off"]], findings };
  const trust = createTrust(host);
  const relevant = overview(servers, {
    host,
    project: () => project,
    env: () => host.env,
    isTrusted: (item) => trust.isTrusted(project, item),
  }).filter(({ isRelevant }) => isRelevant);
  const advice = relevant.flatMap(({ server: { name, install }, kind }): Finding[] => {
    if (kind === "ready") return [];
    const message = `Edits get no diagnostics from ${name}, which is ${kind === "missing" ? "not installed" : "not trusted here"}.`;
    const fix = kind === "missing" ? `To get it: ${install}` : `Run /lsp trust ${name} in a session.`;
    return [{ level: "info", area: "lsp", message, fix }];
  });
  const rows = relevant.map(({ server, text }) => [server.name, text] as const);
  return {
    section: SECTION,
    rows: rows.length > 0 ? rows : [["Status", "this folder has no project file of a known language"]],
    findings: [...findings, ...advice],
  };
}
