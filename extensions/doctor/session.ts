import { openSettings } from "#core/config/settings";
import type { Family } from "#core/family";
import type { Check, CheckContext } from "#core/finding";
import { wrap } from "#ui/layout";
import { definitions, type Page } from "#ui/pages";
import { examine, type Report, verdict } from "./report.ts";

const COLORS = { error: "error", warning: "warning", info: "muted" } as const;

/** Reads the settings afresh, so that a repair shows without a reload. */
export async function examineSession(
  family: Family,
  checks: readonly Check[],
  inUse: Pick<CheckContext, "plugins" | "model">,
): Promise<Report> {
  const { host, trust } = family;
  const project = family.project();
  return examine(checks, { host, project, settings: await openSettings(host, project, trust), ...inUse });
}

export function reportPage(report: Report): Page {
  return {
    name: "Doctor",
    draw: (paint, width) => [
      paint.bold(paint.fg(report.ready ? "success" : "error", verdict(report))),
      ...report.findings.flatMap(({ level, area, message, fix }) => [
        "",
        ...wrap(`${paint.fg(COLORS[level], `${level} (${area}):`)} ${message}`, width),
        ...wrap(paint.fg("muted", `Fix: ${fix}`), width - 2).map((line) => `  ${line}`),
      ]),
      ...report.sections.flatMap(({ title, rows }) => [
        "",
        paint.bold(title),
        ...definitions(
          rows.map(({ label, value }) => [paint.fg("muted", label), value]),
          width - 2,
        ).map((line) => `  ${line}`),
      ]),
    ],
  };
}
