import { call } from "../../test/support/model/steps.ts";
import { compareWithPi, type Run } from "./runner/compare.ts";
import type { Scenario } from "./runner/scenario.ts";

const CALLS = 20;
const ROUNDS = 7;

const paths = Array.from({ length: CALLS }, (_, index) => `src/file-${index}.txt`);
const files = Object.fromEntries(paths.map((path) => [path, `A line of ${path}.\n`.repeat(50)]));

const perCallMs = ({ requestTimes }: Run): number =>
  ((requestTimes[CALLS] ?? Number.NaN) - (requestTimes[0] ?? 0)) / CALLS;

export const measure: Scenario = async () => {
  const read = await compareWithPi({
    rounds: ROUNDS,
    steps: paths.map((path) => call("read", { path })),
    workspace: { files, git: true },
  });
  const bash = await compareWithPi({
    rounds: ROUNDS,
    steps: paths.map((path) => call("bash", { command: `wc -l ${path}` })),
    workspace: { files, git: true, args: ["--dangerously-skip-permissions"] },
  });
  return [
    { label: "time per read call", unit: "ms", ...read(perCallMs), budget: { ratio: 1.3 } },
    { label: "time per bash call", unit: "ms", ...bash(perCallMs), budget: { ratio: 1.3 } },
    { label: `CPU time of a run with ${CALLS} reads`, unit: "ms", ...read((run) => run.cpuMs) },
    { label: `peak memory after ${CALLS} reads`, unit: "MB", ...read((run) => run.peakMb), budget: { value: 150 } },
  ];
};
