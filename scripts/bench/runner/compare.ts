import { join } from "node:path";
import { type Step, say } from "../../../test/support/model/steps.ts";
import { createWorkspace, type Workspace, type WorkspaceOptions } from "../../../test/support/workspace.ts";
import { piDir, root } from "../../bundle/packages.mjs";
import { median } from "./scenario.ts";

/** Both programs fill their code caches in these. */
const WARM_UP_ROUNDS = 2;
const PROMPT = "Go";
const NODE = [process.execPath, "--require", join(import.meta.dirname, "usage-probe.cjs")];
const ONECODE = [...NODE, join(root, "bin/onecode.cjs")];

export interface Run {
  /** When each request reached the model, in milliseconds since the spawn. */
  readonly requestTimes: readonly number[];
  readonly firstRequestBytes: number;
  /** Of the agent's own process, over its whole life. */
  readonly cpuMs: number;
  readonly peakMb: number;
}

export interface Comparison {
  readonly rounds: number;
  /** What the model does before its final answer. */
  readonly steps?: readonly Step[];
  readonly inTerminal?: boolean;
  /** For both programs, except `args`, which only onecode gets. */
  readonly workspace?: WorkspaceOptions;
}

/** Reduces the runs of a comparison to the median of one figure, for onecode and for stock pi. */
export type Medians = (figure: (run: Run) => number) => { value: number; baseline: number };

/** Runs one session on onecode and on stock pi, in turns, so that a change in the machine's load hits both. */
export async function compareWithPi(comparison: Comparison): Promise<Medians> {
  const { workspace: options } = comparison;
  const onecode = await createWorkspace({ ...options, command: ONECODE });
  const pi = await createWorkspace({ ...options, args: [], command: [...NODE, join(piDir, "dist/bundle/cli.js")] });
  pi.env.PI_CODING_AGENT_DIR = pi.path("~/.onecode/agent");
  return alternate(onecode, pi, comparison);
}

/** The same, with onecode in an empty workspace as the baseline. */
export async function compareWithEmpty(comparison: Comparison): Promise<Medians> {
  const full = await createWorkspace({ ...comparison.workspace, command: ONECODE });
  return alternate(full, await createWorkspace({ command: ONECODE }), comparison);
}

async function alternate(subject: Workspace, baseline: Workspace, comparison: Comparison): Promise<Medians> {
  const ours: Run[] = [];
  const theirs: Run[] = [];
  try {
    for (let round = 0; round < WARM_UP_ROUNDS + comparison.rounds; round++) {
      ours.push(await runOnce(subject, comparison));
      theirs.push(await runOnce(baseline, comparison));
    }
  } finally {
    await Promise.all([subject.dispose(), baseline.dispose()]);
  }
  return (figure) => ({
    value: median(ours.slice(WARM_UP_ROUNDS).map(figure)),
    baseline: median(theirs.slice(WARM_UP_ROUNDS).map(figure)),
  });
}

async function runOnce(workspace: Workspace, { steps = [], inTerminal }: Comparison): Promise<Run> {
  const { model } = workspace;
  const first = model.requests.length;
  const requestTimes: number[] = [];
  const started = performance.now();
  for (const step of [...steps, say("Finished.")]) {
    model.script(() => {
      requestTimes.push(performance.now() - started);
      return step;
    });
  }
  if (inTerminal) {
    const terminal = await workspace.terminal({ args: [PROMPT], ready: "Finished." });
    await terminal.press("ctrl+d");
    await terminal.exited;
  } else {
    const { code, stderr } = await workspace.print(PROMPT);
    if (code !== 0) throw new Error(`The run ended with status ${code}: ${stderr}`);
  }
  // A refused call is quick, and would flatter the figures.
  const failed = model.last.results.find(({ isError }) => isError);
  if (failed) throw new Error(`A tool call failed: ${failed.text}`);
  const firstRequestBytes = Buffer.byteLength(model.requests[first]?.raw ?? "");
  return { requestTimes, firstRequestBytes, ...JSON.parse(workspace.read("~/usage.json")) };
}
