import { checkProcesses, checkProject, checkSettings, checkStoredFiles, processes } from "./checks.ts";
import { createLedger } from "./ledger.ts";
import { describeRun, type Fault, type Round, type Run } from "./plan.ts";
import { perform } from "./run.ts";
import { createProject } from "./work.ts";

const CALM_RESUME: Run = { mode: "print", turns: [[{ kind: "edit", file: "plain.txt", bytes: 10 }]], faults: [] };

export interface RoundResult {
  readonly runs: number;
  readonly struck: Fault["kind"][];
  readonly problems: string[];
}

/** Takes one session through its runs and a last one without faults. It stops at the first that breaks a promise. */
export async function playRound({ model, runs }: Round, isAlone: boolean): Promise<RoundResult> {
  const before = isAlone ? processes() : undefined;
  const ledger = createLedger();
  const t = await createProject(model, ledger);
  const struck: Fault["kind"][] = [];
  try {
    for (const [index, run] of [...runs, CALM_RESUME].entries()) {
      const outcome = await perform(t, ledger, `run${index + 1}`, run);
      struck.push(...outcome.struck);
      const found = new Set([
        ...outcome.problems,
        ...(await checkProcesses(t, before)),
        ...[checkProject, checkStoredFiles, checkSettings].flatMap((check) => check(t, ledger)),
      ]);
      const problems = [...found].map((problem) => `Run ${index + 1} (${describeRun(run)}): ${problem}`);
      if (problems.length > 0) return { runs: index + 1, struck, problems };
    }
    return { runs: runs.length + 1, struck, problems: [] };
  } finally {
    await t.dispose();
  }
}
