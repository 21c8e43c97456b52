import { OTHER_AGENTS } from "#core/config/other-agents";
import { errorMessage } from "#core/errors";
import type { CheckContext, CheckResult, Finding } from "#core/finding";
import { type OwnServers, originOf, survey } from "./survey.ts";

export function checkOtherAgents({ host, project }: CheckContext, own: OwnServers): CheckResult {
  const origins = OTHER_AGENTS.flatMap((agent) => [false, true].map((one) => originOf(host, project, agent, one)));
  const findings = origins.flatMap((origin): Finding[] => {
    const { agent, isProject } = origin;
    const command = `"onecode import ${agent}${isProject ? " --project" : ""}"`;
    const info = (message: string, fix: string): Finding[] => [{ level: "info", area: "import", message, fix }];
    try {
      const items = survey(host, project, origin, own).filter(({ obstacle }) => !obstacle);
      if (items.length === 0) return [];
      const groups = [...Map.groupBy(items, ({ kind }) => kind)].map(
        ([kind, some]) => `the ${kind}${some.length > 1 ? "s" : ""} ${some.map(({ name }) => name).join(", ")}`,
      );
      const whose = isProject ? "This project's" : "Your";
      return info(`${whose} ${agent} set-up has ${groups.join(" and ")}.`, `${command} copies them over.`);
    } catch (error) {
      return info(errorMessage(error), `Repair it if you want to run ${command}.`);
    }
  });
  return { section: "Other agents", rows: [], findings };
}
