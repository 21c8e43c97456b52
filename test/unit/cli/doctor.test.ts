import { expect, test } from "vitest";
import type { Check, CheckContext, Finding } from "#core/finding";
import { examine, formatReport } from "../../../extensions/doctor/report.ts";

const context = { settings: { findings: () => [] } } as unknown as CheckContext;
const note: Finding = { level: "info", area: "a", message: "A \x1b]0;title\x07note.", fix: "None." };
const working: Check = () => ({ section: "Part", rows: [["key", "value"]], findings: [note] });

test("checks share a section, and a finding is given once, as plain text", async () => {
  expect(formatReport(await examine([working, working], context))).toBe(
    "onecode is ready.\n\ninfo (a): A note.\n  Fix: None.\n\nPart\n  key  value\n  key  value\n",
  );
});

test("a check that throws leaves the report incomplete, and the others still run", async () => {
  const report = await examine([working, () => Promise.reject(new Error("boom"))], context);
  expect(report).toMatchObject({ ready: false, complete: false, findings: [{ level: "error", area: "doctor" }, note] });
});
