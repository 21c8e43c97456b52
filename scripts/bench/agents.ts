import { join } from "node:path";
import { call, calls, say } from "../../test/support/model/steps.ts";
import { createWorkspace, type Workspace } from "../../test/support/workspace.ts";
import { root } from "../bundle/packages.mjs";
import { median, type Scenario } from "./runner/scenario.ts";

const AGENTS = 64;
const WARM_UP_ROUNDS = 1;
const ROUNDS = 3;
const TASK = "Read the note";

interface Usage {
  readonly cpuMs: number;
  readonly peakMb: number;
}

/** Each agent reads a file and reports. None is answered until all have asked, so all are in memory at once. */
async function runAgents(workspace: Workspace, count: number): Promise<Usage> {
  const { model } = workspace;
  const allStarted = Promise.withResolvers<void>();
  let started = 0;
  model.route(TASK, [], async ({ results }) => {
    if (results.length > 0) return say(results[0]?.isError ? "Failed" : "Read");
    if (++started === count) allStarted.resolve();
    await allStarted.promise;
    return call("read", { path: "note.txt" });
  });
  const delegation = call("Agent", { description: "Read", prompt: TASK });
  model.script(calls(...Array.from({ length: count }, () => delegation)), say("Finished."));
  const { code, stderr } = await workspace.print("Go");
  const reports = model.last.results.filter(({ text }) => text.startsWith("Read"));
  if (code !== 0 || reports.length !== count) throw new Error(`${reports.length} of ${count} agents reported. ${stderr}`);
  return JSON.parse(workspace.read("~/usage.json"));
}

export const measure: Scenario = async () => {
  const probe = join(import.meta.dirname, "runner/usage-probe.cjs");
  const workspace = await createWorkspace({
    command: [process.execPath, "--require", probe, join(root, "bin/onecode.cjs")],
    files: { "note.txt": "A note.\n" },
    settings: { subagents: { maxConcurrent: AGENTS } },
  });
  const rounds: { one: Usage; many: Usage }[] = [];
  try {
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
      rounds.push({ one: await runAgents(workspace, 1), many: await runAgents(workspace, AGENTS) });
    }
  } finally {
    await workspace.dispose();
  }
  const perAgent = (figure: keyof Usage): number =>
    median(rounds.slice(WARM_UP_ROUNDS).map(({ one, many }) => (many[figure] - one[figure]) / (AGENTS - 1)));
  return [
    { label: `CPU time per extra agent, at ${AGENTS}`, unit: "ms", value: perAgent("cpuMs"), budget: { value: 15 } },
    { label: `memory per extra agent, at ${AGENTS}`, unit: "MB", value: perAgent("peakMb"), budget: { value: 1.5 } },
  ];
};
