import { call } from "../../test/support/model/steps.ts";
import { compareWithPi, perCallMs } from "./runner/compare.ts";
import { sampleFiles } from "./runner/programs.ts";
import type { Scenario } from "./runner/scenario.ts";

const CALLS = 20;
const ROUNDS = 25;

const files = sampleFiles(CALLS);
const paths = Object.keys(files);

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
    { label: "Time per read call", unit: "ms", ...read(perCallMs), budget: { ratio: 1.1 } },
    { label: "Time per bash call", unit: "ms", ...bash(perCallMs), budget: { ratio: 1.1 } },
    { label: `CPU time of a run with ${CALLS} reads`, unit: "ms", ...read((run) => run.cpuMs) },
    { label: `Peak memory after ${CALLS} reads`, unit: "MB", ...read((run) => run.peakMb), budget: { value: 125 } },
  ];
};
