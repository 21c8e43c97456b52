import type { CheckContext, CheckResult, Finding } from "#core/finding";
import { sandboxAvailability } from "./availability.ts";
import { readConfig } from "./settings.ts";

/** Whether the sandbox is on, and what it lacks to start here. */
export async function checkSandbox(context: CheckContext): Promise<CheckResult> {
  const { enabled, findings } = readConfig(context);
  const found = await sandboxAvailability(context.host);
  const section = "Permissions";
  if (found.ok) return { section, rows: [["Sandbox", enabled ? "on" : "off (/sandbox on would work here)"]], findings };
  const { problem, fix } = found;
  const broken: Finding = {
    level: "error",
    area: "sandbox",
    message: `The sandbox is on but cannot start, because ${problem}.`,
    fix,
  };
  return {
    section,
    rows: [["Sandbox", `${enabled ? "on" : "off"}, and cannot start: ${problem}`]],
    findings: enabled ? [broken, ...findings] : findings,
  };
}
