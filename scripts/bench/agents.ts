import { call, calls, say } from "../../test/support/model/steps.ts";
import type { Workspace } from "../../test/support/workspace.ts";
import { onecodeIn, type Usage, usageOf } from "./runner/programs.ts";
import { type Measurement, median, type Scenario } from "./runner/scenario.ts";

const AGENTS = 64;
const WARM_UP_ROUNDS = 1;
const ROUNDS = 5;
/** The only thing that a run may print. */
const CROWD_WARNING = /^onecode: This session has started \d+ agents.*\n/;
const TASK = "Read the note";

/** Each agent reports, after a tool call or at once. None is answered until all have asked, so all are in memory at once. */
async function runAgents(workspace: Workspace, count: number, usesTool: boolean): Promise<Usage> {
  const { model } = workspace;
  const allStarted = Promise.withResolvers<void>();
  let started = 0;
  model.route(TASK, [], async ({ results }) => {
    if (results.length > 0) return say(results[0]?.isError ? "Failed" : "Read");
    if (++started === count) allStarted.resolve();
    await allStarted.promise;
    return usesTool ? call("read", { path: "note.txt" }) : say("Read");
  });
  const delegation = call("Agent", { description: "Read", prompt: TASK });
  model.script(calls(...Array.from({ length: count }, () => delegation)), say("Finished."));
  const { code, stderr } = await workspace.print("Go");
  const reports = model.last.results.filter(({ text }) => text.startsWith("Read"));
  if (code !== 0 || stderr.replace(CROWD_WARNING, "") || reports.length !== count)
    throw new Error(`${reports.length} of ${count} agents reported. ${stderr}`);
  return usageOf(workspace);
}

/** What each agent after the first adds, and the CPU time of a whole run with one. */
async function perAgent(workspace: Workspace, usesTool: boolean): Promise<Usage & { runMs: number }> {
  const rounds: { one: Usage; many: Usage }[] = [];
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    rounds.push({ one: await runAgents(workspace, 1, usesTool), many: await runAgents(workspace, AGENTS, usesTool) });
  }
  const extra = (figure: keyof Usage): number =>
    median(rounds.slice(WARM_UP_ROUNDS).map(({ one, many }) => (many[figure] - one[figure]) / (AGENTS - 1)));
  const runMs = median(rounds.slice(WARM_UP_ROUNDS).map(({ one }) => one.cpuMs));
  return { cpuMs: extra("cpuMs"), peakMb: extra("peakMb"), runMs };
}

export const measure: Scenario = async () => {
  const workspace = await onecodeIn({
    files: { "note.txt": "A note.\n" },
    settings: { subagents: { maxConcurrent: AGENTS } },
  });
  try {
    const [plain, reading] = [await perAgent(workspace, false), await perAgent(workspace, true)];
    const time = (label: string, { cpuMs, runMs }: typeof plain): Measurement => ({
      label,
      unit: "ms",
      value: cpuMs,
      baseline: runMs,
      budget: { value: 15 },
    });
    return [
      time(`CPU time per extra agent at ${AGENTS}, against a run with one`, plain),
      time("The same with a read and a second request", reading),
      { label: "Memory per extra agent, with the read", unit: "MB", value: reading.peakMb, budget: { value: 1.5 } },
    ];
  } finally {
    await workspace.dispose();
  }
};
