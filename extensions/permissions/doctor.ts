import { createTrust, type TrustSource, trustItems } from "#core/config/trust";
import type { CheckContext, CheckResult, Finding } from "#core/finding";
import { displayPath } from "#core/paths";
import { readConfigured } from "./load.ts";
import { startingMode } from "./modes.ts";
import { hiddenFromSearch } from "./policy/decide.ts";

/** For other checks: a test of whether a Read deny or ask rule covers a path. */
export function hiddenPaths({ host, project, settings }: CheckContext): (path: string) => boolean {
  return hiddenFromSearch(readConfigured(host, project, settings).policy);
}

/** The rules, mode and trust that a session here would start with. */
export async function checkPermissions(
  { host, project, settings }: CheckContext,
  trustSources: readonly TrustSource[],
): Promise<CheckResult> {
  await settings.settleOwnership();
  const { policy, directories, findings } = readConfigured(host, project, settings);
  const start = startingMode(host, settings);
  const trust = createTrust(host);
  const items = trustItems(trustSources, { host, project, layers: settings.layers() });
  const pending = items.filter((item) => !trust.isTrusted(project, item));
  const short = (path: string): string => displayPath(path, project.cwd, host.paths.home);
  const counts = ["allow", "ask", "deny"].map(
    (verdict) => `${policy.rules.filter((rule) => rule.verdict === verdict).length} ${verdict}`,
  );
  const ignored = pending.map(
    ({ kind, file }): Finding => ({
      level: "warning",
      area: "permissions",
      message: `${kind} in ${short(file)} is not trusted, and is ignored.`,
      fix: "Start onecode here to review it, or pass --approve for one run.",
    }),
  );
  return {
    section: "Permissions",
    rows: [
      ["Mode", start.mode],
      ["Rules", counts.join(", ")],
      ["Directories", [".", ...directories.map(({ path }) => short(path))].join(", ")],
      [
        "Trust",
        items.length === 0 ? "nothing needs it" : `${items.length - pending.length} of ${items.length} approved`,
      ],
    ],
    findings: [...findings, ...start.findings, ...ignored],
  };
}
