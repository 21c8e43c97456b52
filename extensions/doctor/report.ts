import { errorMessage } from "#core/errors";
import type { Check, CheckContext, CheckResult, Finding } from "#core/finding";
import { createRedactor } from "./redact.ts";

/** The output of `onecode doctor --json`. Every string in it is one line, safe to show and to paste. */
export interface Report {
  readonly version: 1;
  /** False when any finding is an error. */
  readonly ready: boolean;
  /** The most serious first. */
  readonly findings: readonly Finding[];
  readonly sections: readonly { title: string; rows: { label: string; value: string }[] }[];
}

const MAX_LABEL_COLUMN = 48;
const LEVELS: readonly Finding["level"][] = ["error", "warning", "info"];

/** Runs every check. One that throws becomes a finding, and the report is then not `complete`. */
export async function examine(
  checks: readonly Check[],
  context: CheckContext,
): Promise<Report & { complete: boolean }> {
  const outcomes = await Promise.allSettled(checks.map(async (check) => check(context)));
  const results = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
  const failures = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [failure(outcome.reason)] : []));
  const all = [...failures, ...results.flatMap(({ findings }) => findings), ...context.settings.findings()];
  const redact = createRedactor(context);
  const safe = all.map(({ message, fix, ...rest }) => ({
    ...rest,
    message: redact(message),
    fix: redact(fix) || "Correct it there.",
  }));
  const findings = [...new Map(safe.map((finding) => [finding.message, finding])).values()];
  return {
    version: 1,
    ready: !findings.some(({ level }) => level === "error"),
    findings: findings.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level)),
    sections: toSections(results, redact),
    complete: failures.length === 0,
  };
}

function failure(error: unknown): Finding {
  const message = `A check could not finish: ${errorMessage(error)}`;
  return { level: "error", area: "doctor", message, fix: "Fix what it names, and run the doctor again." };
}

function toSections(results: readonly CheckResult[], redact: (text: string) => string): Report["sections"] {
  return [...Map.groupBy(results, ({ section }) => section)]
    .map(([title, group]) => ({
      title,
      rows: group.flatMap(({ rows }) => rows.map(([label, value]) => ({ label: redact(label), value: redact(value) }))),
    }))
    .filter(({ rows }) => rows.length > 0);
}

export function verdict({ ready }: Report): string {
  return ready ? "onecode is ready." : "onecode is not ready.";
}

/** The report for people: the verdict, the findings with their fixes, then the facts. */
export function formatReport(report: Report): string {
  const blocks = [
    [verdict(report)],
    ...report.findings.map(({ level, area, message, fix }) => [`${level} (${area}): ${message}`, `  Fix: ${fix}`]),
    ...report.sections.map(({ title, rows }) => {
      const width = Math.min(MAX_LABEL_COLUMN, Math.max(...rows.map(({ label }) => label.length)));
      return [title, ...rows.map(({ label, value }) => `  ${label.padEnd(width)}  ${value}`)];
    }),
  ];
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
