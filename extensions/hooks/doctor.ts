import type { Check, Finding } from "#core/finding";
import { displayPath } from "#core/paths";
import type { HookProblem } from "./config.ts";
import { listHooks } from "./inventory.ts";
import { describeProblem } from "./registry.ts";

/** Each hook of each settings file, as used, ignored or refused. */
export const checkHooks: Check = async ({ host, project, settings, plugins }) => {
  await settings.settleOwnership();
  const listed = listHooks(settings, plugins);
  return {
    section: "Hooks",
    rows: listed.map(({ file, status, text, brief = text }) => [
      displayPath(file, project.cwd, host.paths.home),
      `${status}: ${brief}`,
    ]),
    findings: listed.flatMap(({ problem }) => (problem ? toFinding(problem) : [])),
  };
};

function toFinding(problem: HookProblem): Finding {
  const fix =
    problem.status === "refused" ? "Correct the hook." : "If you rely on it, rewrite it as docs/hooks.md describes.";
  return { level: "warning", area: "hooks", message: describeProblem(problem), fix };
}
