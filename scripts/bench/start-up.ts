import { compareWithPi, type Run } from "./runner/compare.ts";
import type { Scenario } from "./runner/scenario.ts";

const firstRequestMs = (run: Run): number => run.requestTimes[0] ?? Number.NaN;

export const measure: Scenario = async () => {
  const print = await compareWithPi({ rounds: 11 });
  const terminal = await compareWithPi({ rounds: 5, inTerminal: true });
  return [
    { label: "time to first request, -p", unit: "ms", ...print(firstRequestMs), budget: { ratio: 0.8 } },
    { label: "time to first request, terminal", unit: "ms", ...terminal(firstRequestMs), budget: { ratio: 0.8 } },
    { label: "CPU time of one turn, -p", unit: "ms", ...print((run) => run.cpuMs) },
    { label: "CPU time of one turn, terminal", unit: "ms", ...terminal((run) => run.cpuMs) },
    { label: "peak memory, terminal", unit: "MB", ...terminal((run) => run.peakMb), budget: { value: 150 } },
    // The terminal offers the most tools.
    { label: "first request", unit: "KB", ...terminal((run) => run.firstRequestBytes / 1000), budget: { value: 20 } },
  ];
};
