import { call, say } from "../../test/support/model/steps.ts";
import { onecodeIn, usageOf } from "./runner/programs.ts";
import type { Scenario } from "./runner/scenario.ts";

const AGENTS = 1000;

const script = `export const meta = { name: "bench", description: "Many agents, each reading a file" };
const reports = await pipeline(Array.from({ length: ${AGENTS} }, (_, n) => n), (n) => agent("BENCH-TASK " + n));
return reports.filter(Boolean).length;`;

export const measure: Scenario = async () => {
  const t = await onecodeIn({
    files: { "a.txt": "A line.\n".repeat(50) },
    git: true,
    script: [say("Warm."), call("workflow", { script }), say("Finished.")],
  });
  try {
    t.model.route("BENCH-TASK", [], ({ results }) =>
      results.length > 0 ? say("Read.") : call("read", { path: "a.txt" }),
    );
    await t.print("Fill the code cache");
    const { stderr } = await t.print("Go");
    const report = t.model.last.results[0]?.text ?? stderr;
    if (!report.endsWith(`Result:\n${AGENTS}`)) throw new Error(`Not every agent finished: ${report}`);
    const { cpuMs, peakMb } = usageOf(t);
    return [
      { label: "Peak memory of a 1,000-agent workflow", unit: "MB", value: peakMb, budget: { value: 400 } },
      { label: "CPU time per workflow agent, with one read", unit: "ms", value: cpuMs / AGENTS },
    ];
  } finally {
    await t.dispose();
  }
};
