import { expect, test } from "vitest";
import { openSettings } from "#core/config/settings";
import type { Check, CheckContext, Finding } from "#core/finding";
import { examine, formatReport } from "../../../extensions/doctor/report.ts";
import { workplace } from "../core/config/workplace.ts";

async function contextOf(...args: Parameters<typeof workplace>): Promise<CheckContext> {
  const { host, project } = workplace(...args);
  return { host, project, settings: await openSettings(host, project) };
}

const note: Finding = { level: "info", area: "a", message: "A \x1b]0;title\x07note.", fix: "None." };
const working: Check = () => ({ section: "Part", rows: [["key", "value"]], findings: [note] });

test("checks share a section, and a finding is given once, as plain text", async () => {
  expect(formatReport(await examine([working, working], await contextOf()))).toBe(
    "onecode is ready.\n\ninfo (a): A note.\n  Fix: None.\n\nPart\n  key  value\n  key  value\n",
  );
});

test("a check that throws leaves the report incomplete, and the others still run", async () => {
  const report = await examine([working, () => Promise.reject(new Error("boom"))], await contextOf());
  expect(report).toMatchObject({
    ready: false,
    complete: false,
    findings: [{ level: "error", area: "doctor" }, { area: "a" }],
  });
});
