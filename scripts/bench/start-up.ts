import { compareWithPi, firstRequestMs } from "./runner/compare.ts";
import { sampleFiles } from "./runner/programs.ts";
import type { Scenario } from "./runner/scenario.ts";

const budget = { ratio: 0.6 };

export const measure: Scenario = async () => {
  // In a repository onecode also takes a git snapshot for the first request, which pi does not.
  const workspace = { files: sampleFiles(100), git: true };
  const plain = await compareWithPi({ rounds: 15 });
  const print = await compareWithPi({ rounds: 15, workspace });
  const terminal = await compareWithPi({ rounds: 15, workspace, terminal: "argument" });
  const typed = await compareWithPi({ rounds: 5, workspace, terminal: "typed" });
  return [
    { label: "To the first request, `-p`, in an empty folder", unit: "ms", ...plain(firstRequestMs), budget },
    { label: "To the first request, `-p`, in a git repository", unit: "ms", ...print(firstRequestMs), budget },
    { label: "To the first request, terminal, in a git repository", unit: "ms", ...terminal(firstRequestMs), budget },
    { label: "Until the terminal takes input", unit: "ms", ...typed((run) => run.inputMs), budget: { ratio: 0.8 } },
    { label: "CPU time of one turn, `-p`", unit: "ms", ...print((run) => run.cpuMs) },
    { label: "CPU time of one turn, terminal", unit: "ms", ...terminal((run) => run.cpuMs) },
    { label: "Peak memory, terminal", unit: "MB", ...terminal((run) => run.peakMb), budget: { value: 125 } },
    // The terminal offers the most tools.
    { label: "First request", unit: "KB", ...terminal((run) => run.firstRequestBytes / 1000), budget: { value: 11 } },
  ];
};
