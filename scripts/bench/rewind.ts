import { setTimeout } from "node:timers/promises";
import { call, type Step, say } from "../../test/support/model/steps.ts";
import { createWorkspace, type Workspace } from "../../test/support/workspace.ts";
import { type Measurement, median, type Scenario } from "./runner/scenario.ts";

const FILES = 20_000;
const CALLS = 10;
const ROUNDS = 3;
/** Without a pause before each writing command, it could reuse the scan that followed the one before. */
const THINKING_MS = 200;

const pathOf = (index: number): string => `packages/part-${index % 50}/src/area-${index % 1000}/file-${index}.ts`;
const files = {
  ".gitignore": "dist/\ncoverage/\n*.log\n.env*\n!.env.example\n",
  ...Object.fromEntries(
    Array.from({ length: FILES }, (_, n) => [pathOf(n), `export const v${n} = ${n};\n`.repeat(40)]),
  ),
};

const KINDS: Readonly<Record<string, (index: number, round: string) => Step>> = {
  "a writing command": (index) => call("bash", { command: `echo more >> ${pathOf(index)}` }),
  "a writing command after a pause": (index) => async () => {
    await setTimeout(THINKING_MS);
    return call("bash", { command: `echo more >> ${pathOf(index)}` });
  },
  "a write call": (index, round) => call("write", { path: `new/${round}-${index}.txt`, content: "New.\n" }),
  "a read-only command": (index) => call("bash", { command: `wc -l ${pathOf(index)}` }),
  "a read call": (index) => call("read", { path: pathOf(index) }),
};

/** The time of each call of one session, kind after kind. */
async function timeCalls(t: Workspace, enabled: boolean, round: number): Promise<number[]> {
  const times: number[] = [];
  const steps = Object.values(KINDS).flatMap((step) =>
    Array.from({ length: CALLS }, (_, index) => step(index, `${round}-${enabled}`)),
  );
  for (const step of [...steps, say("Finished.")]) {
    t.model.script((request) => {
      times.push(performance.now());
      return typeof step === "function" ? step(request) : step;
    });
  }
  const args = ["--dangerously-skip-permissions", "--settings", JSON.stringify({ rewind: { enabled } })];
  const { code, stderr } = await t.print("Go", { args });
  if (code !== 0 || stderr.includes("/rewind") || t.model.last.results.some(({ isError }) => isError)) {
    throw new Error(`The run failed or kept no copies: ${stderr}`);
  }
  return times.slice(1).map((time, index) => time - (times[index] ?? 0));
}

export const measure: Scenario = async () => {
  const t = await createWorkspace({ files, git: true });
  try {
    const [firstEver = Number.NaN] = await timeCalls(t, true, 0);
    const [on, off]: [number[][], number[][]] = [[], []];
    for (let round = 1; round <= ROUNDS; round++) {
      off.push(await timeCalls(t, false, round));
      on.push(await timeCalls(t, true, round));
    }
    const over = (runs: number[][], start: number, count: number): number =>
      median(runs.flatMap((times) => times.slice(start, start + count)));
    const perKind = Object.keys(KINDS).map((kind, index): Measurement => {
      const [value, baseline] = [over(on, index * CALLS, CALLS), over(off, index * CALLS, CALLS)];
      // These do no work for it, so their budget is the noise of the measurement.
      if (kind.includes("read"))
        return { label: `${kind}, on/off`, unit: "ms", value, baseline, budget: { ratio: 1.25 } };
      return { label: `added to ${kind}`, unit: "ms", value: value - baseline, budget: { value: 150 } };
    });
    return [
      ...perKind,
      { label: "added to a session's first writing command", unit: "ms", value: over(on, 0, 1) - over(off, 0, 1) },
      { label: "the project's first writing command ever", unit: "ms", value: firstEver },
    ];
  } finally {
    await t.dispose();
  }
};
