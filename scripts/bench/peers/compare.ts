import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { call, say } from "../../../test/support/model/steps.ts";
import type { Workspace } from "../../../test/support/workspace.ts";
import { firstRequestMs, perCallMs } from "../runner/compare.ts";
import { sampleFiles } from "../runner/programs.ts";
import { type Measurement, median } from "../runner/scenario.ts";
import { amount, createTable } from "../runner/table.ts";
import { streamingAgainst } from "../streaming.ts";
import { type Agent, claudeCodeViewer, installAgents } from "./agents.ts";

const WARM_UP_ROUNDS = 2;
const ROUNDS = 15;
const RUN_LIMIT_MS = 180_000;
const files = sampleFiles(20);

interface Figures {
  readonly startMs: number;
  readonly callMs: number;
  readonly peakMb: number;
  readonly requestKb: number;
}

/** Prints a table of every agent, and returns the targets that are set against Claude Code and Codex. */
export async function comparePeers(): Promise<Measurement[]> {
  if (process.platform !== "linux") throw new Error("--peers needs Linux, to read other programs' peak memory.");
  const folder = mkdtempSync(join(tmpdir(), "onecode-peers-"));
  try {
    const agents = installAgents(folder);
    const of = await takeTurns(Object.values(agents));
    const printRow = createTable({ Agent: 20, "To first request": 16, "Per call": 8, "Peak memory": 11, Request: 8 });
    for (const agent of Object.values(agents)) {
      const shown = (figure: keyof Figures, unit: string): string => amount(of(agent, figure), unit);
      printRow([
        agent.name,
        shown("startMs", "ms"),
        shown("callMs", "ms"),
        shown("peakMb", "MB"),
        shown("requestKb", "KB"),
      ]);
    }
    console.log();
    const target = (
      agent: Agent,
      what: string,
      figure: keyof Figures,
      unit: string,
      other = agents.claude,
    ): Measurement => ({
      label: `${agent.name}: ${what}, against ${other.name}`,
      unit,
      value: of(agent, figure),
      baseline: of(other, figure),
      budget: { ratio: 1 },
    });
    return [
      target(agents.binary, "to the first request", "startMs", "ms"),
      target(agents.binary, "to the first request", "startMs", "ms", agents.codex),
      target(agents.binary, "peak memory", "peakMb", "MB"),
      target(agents.npm, "peak memory", "peakMb", "MB"),
      ...(await streamingAgainst("Claude Code", () => claudeCodeViewer(agents.claude), 1.5)),
    ];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Returns the median of an agent's figure. */
async function takeTurns(agents: readonly Agent[]): Promise<(agent: Agent, figure: keyof Figures) => number> {
  const entrants: { agent: Agent; workspace: Workspace; runs: Figures[] }[] = [];
  try {
    for (const agent of agents) entrants.push({ agent, workspace: await agent.open({ files, git: true }), runs: [] });
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
      for (const { agent, workspace, runs } of entrants) runs.push(await runOnce(agent, workspace));
    }
  } finally {
    await Promise.all(entrants.map(({ workspace }) => workspace.dispose()));
  }
  return (agent, figure) => {
    const { runs = [] } = entrants.find((entrant) => entrant.agent === agent) ?? {};
    return median(runs.slice(WARM_UP_ROUNDS).map((run) => run[figure]));
  };
}

/** One shell command for each file. Of a request, only its size and its tool results are looked at. */
async function runOnce(agent: Agent, workspace: Workspace): Promise<Figures> {
  const paths = Object.keys(files);
  const requestTimes: number[] = [];
  const seen = { requestKb: 0, peakMb: 0, results: 0 };
  const started = performance.now();
  const child = workspace.start([...agent.oneShot, "Go"]);
  // A request without tools is a side request, for a title or the like.
  workspace.model.route(
    () => true,
    [],
    ({ tools, raw, results }) => {
      if (tools.length === 0) return say("Bench");
      const path = paths[requestTimes.push(performance.now() - started) - 1];
      seen.requestKb ||= Buffer.byteLength(raw) / 1000;
      if (path) return call(...agent.shell(`wc -l ${path}`));
      seen.results = results.filter(({ text }) => text.includes("50 src/file-")).length;
      seen.peakMb = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024;
      return say("Finished.");
    },
  );
  const timer = setTimeout(child.stop, RUN_LIMIT_MS);
  const { code, stderr } = await child.finish().finally(() => clearTimeout(timer));
  if (code !== 0 || seen.results !== paths.length) {
    throw new Error(
      `${agent.name} ran ${seen.results} of ${paths.length} commands (status ${code}): ${stderr.slice(-800)}`,
    );
  }
  return { ...seen, startMs: firstRequestMs({ requestTimes }), callMs: perCallMs({ requestTimes }) };
}
