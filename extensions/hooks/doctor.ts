import type { AttachedHooks } from "#core/config/attached-hooks";
import { createTrust } from "#core/config/trust";
import type { CheckContext, CheckResult, Finding } from "#core/finding";
import { displayPath } from "#core/paths";
import type { HookProblem } from "./config.ts";
import { listAttached, listHooks } from "./inventory.ts";
import { describeProblem } from "./registry.ts";

/** Each hook of each file, as used, ignored or refused. `owners` find those of skills and agents. */
export async function checkHooks(
  context: CheckContext,
  ...owners: ((context: CheckContext) => AttachedHooks[])[]
): Promise<CheckResult> {
  const { host, project, settings, plugins } = context;
  await settings.settleOwnership();
  const trust = createTrust(host);
  const attached = owners.flatMap((find) => find(context));
  const listed = [
    ...listHooks(settings, plugins),
    ...listAttached(settings, attached, (item) => trust.isTrusted(project, item)),
  ];
  return {
    section: "Hooks",
    rows: listed.map(({ file, status, text, brief = text }) => [
      displayPath(file, project.cwd, host.paths.home),
      `${status}: ${brief}`,
    ]),
    findings: listed.flatMap(({ problem }) => (problem ? toFinding(problem) : [])),
  };
}

function toFinding(problem: HookProblem): Finding {
  const fix =
    problem.status === "refused" ? "Correct the hook." : "If you rely on it, rewrite it as docs/hooks.md describes.";
  return { level: "warning", area: "hooks", message: describeProblem(problem), fix };
}
