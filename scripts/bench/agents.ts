import { call, calls, say } from "../../test/support/model/steps.ts";
import type { Workspace } from "../../test/support/workspace.ts";
import { onecodeIn, piIn, type Usage, usageOf } from "./runner/programs.ts";
import { median, medianRound, type Pair, type Scenario } from "./runner/scenario.ts";

const AGENTS = 64;
const WARM_UP_ROUNDS = 2;
const ROUNDS = 25;
/** The target is 15 ms on a machine where 0.1.0 takes 18.9 ms for an agent that reads, which is 0.0226 of pi's run. */
const budget = { ratio: 0.0179 };
/** The only thing that a run may print. */
const CROWD_WARNING = /^onecode: This session has started \d+ agents.*\n/;
const TASK = "Read the note";
const READ = call("read", { path: "note.txt" });

/** Each agent reports, after a tool call or at once. None is answered until all have asked, so all are in memory at once. */
async function runAgents(workspace: Workspace, count: number, usesTool: boolean): Promise<Usage> {
  const { model } = workspace;
  const allStarted = Promise.withResolvers<void>();
  let started = 0;
  model.route(TASK, [], async ({ results }) => {
    if (results.length > 0) return say(results[0]?.isError ? "Failed" : "Read");
    if (++started === count) allStarted.resolve();
    await allStarted.promise;
    return usesTool ? READ : say("Read");
  });
  const delegation = call("Agent", { description: "Read", prompt: TASK });
  model.script(calls(...Array.from({ length: count }, () => delegation)), say("Finished."));
  const { code, stderr } = await workspace.print("Go");
  const reports = model.last.results.filter(({ text }) => text.startsWith("Read"));
  if (code !== 0 || stderr.replace(CROWD_WARNING, "") || reports.length !== count)
    throw new Error(`${reports.length} of ${count} agents reported. ${stderr}`);
  return usageOf(workspace);
}

async function runPi(pi: Workspace): Promise<Usage> {
  pi.model.script(READ, say("Read"));
  const { code, stderr } = await pi.print(TASK);
  if (code !== 0) throw new Error(`pi ended with status ${code}: ${stderr}`);
  return usageOf(pi);
}

/** What each agent after the first adds: its CPU time against a whole run of pi, and its memory. */
async function perAgent(ours: Workspace, pi: Workspace, usesTool: boolean): Promise<{ cpu: Pair; peakMb: number }> {
  const rounds: (Pair & { peakMb: number })[] = [];
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    const one = await runAgents(ours, 1, usesTool);
    const many = await runAgents(ours, AGENTS, usesTool);
    const extra = (figure: keyof Usage): number => (many[figure] - one[figure]) / (AGENTS - 1);
    rounds.push({ value: extra("cpuMs"), baseline: (await runPi(pi)).cpuMs, peakMb: extra("peakMb") });
  }
  const counted = rounds.slice(WARM_UP_ROUNDS);
  return { cpu: medianRound(counted), peakMb: median(counted.map(({ peakMb }) => peakMb)) };
}

export const measure: Scenario = async () => {
  const files = { "note.txt": "A note.\n" };
  const ours = await onecodeIn({ files, settings: { subagents: { maxConcurrent: AGENTS } } });
  const pi = await piIn({ files });
  try {
    const [plain, reading] = [await perAgent(ours, pi, false), await perAgent(ours, pi, true)];
    return [
      {
        label: `CPU time per extra agent at ${AGENTS}, against a run of pi with one read`,
        unit: "ms",
        ...plain.cpu,
        budget,
      },
      { label: "The same with a read and a second request", unit: "ms", ...reading.cpu, budget },
      { label: "Memory per extra agent, with the read", unit: "MB", value: reading.peakMb, budget: { value: 1.5 } },
    ];
  } finally {
    await Promise.all([ours.dispose(), pi.dispose()]);
  }
};
