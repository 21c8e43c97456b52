import { call, type Step, say } from "../../test/support/model/steps.ts";
import { createWorkspace, type Workspace } from "../../test/support/workspace.ts";
import { type Measurement, median, type Scenario } from "./runner/scenario.ts";

const FILES = 20_000;
const CALLS = 10;
const ROUNDS = 3;

const pathOf = (index: number): string => `packages/part-${index % 50}/src/area-${index % 1000}/file-${index}.ts`;
const files = {
  ".gitignore": "dist/\ncoverage/\n*.log\n.env*\n!.env.example\n",
  ...Object.fromEntries(
    Array.from({ length: FILES }, (_, n) => [pathOf(n), `export const v${n} = ${n};\n`.repeat(40)]),
  ),
};

const KINDS: Readonly<Record<string, (index: number, round: string) => Step>> = {
  "a writing command": (index) => call("bash", { command: `echo more >> ${pathOf(index)}` }),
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
    t.model.script(() => {
      times.push(performance.now());
      return step;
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
    const added: number[][] = [];
    for (let round = 1; round <= ROUNDS; round++) {
      const off = await timeCalls(t, false, round);
      added.push((await timeCalls(t, true, round)).map((time, index) => time - (off[index] ?? 0)));
    }
    const perKind = Object.keys(KINDS).map((kind, index): Measurement => {
      const value = median(added.flatMap((times) => times.slice(index * CALLS, (index + 1) * CALLS)));
      // Read-only calls do no work for it, so their budget is the noise of the measurement.
      return {
        label: `added to ${kind}, 20,000 files`,
        unit: "ms",
        value,
        budget: { value: kind.includes("read") ? 2 : 150 },
      };
    });
    return [
      ...perKind,
      {
        label: "added to a session's first writing command",
        unit: "ms",
        value: median(added.map(([first = 0]) => first)),
      },
      { label: "the project's first writing command ever", unit: "ms", value: firstEver },
    ];
  } finally {
    await t.dispose();
  }
};
