import { type Step, say } from "../../../test/support/model/steps.ts";
import type { Terminal } from "../../../test/support/terminal.ts";
import type { Workspace, WorkspaceOptions } from "../../../test/support/workspace.ts";
import { onecodeIn, piIn, type Usage, usageOf } from "./programs.ts";
import { medianRound, type Pair } from "./scenario.ts";

/** Both programs fill their code caches in these. */
const WARM_UP_ROUNDS = 2;
const PROMPT = "Go!";
const SCREEN_LIMIT_MS = 45_000;

/** Times are in milliseconds since the spawn. */
export interface Run extends Usage {
  /** When each request reached the model. */
  readonly requestTimes: readonly number[];
  /** When the editor showed the prompt, if it was typed. */
  readonly inputMs: number;
  readonly firstRequestBytes: number;
}

export interface Comparison {
  readonly rounds: number;
  /** What the model does before its final answer. */
  readonly steps?: readonly Step[];
  /** Runs in a terminal instead of with `-p`, and says how the prompt gets there. */
  readonly terminal?: "argument" | "typed";
  /** For both programs, except `args`, which only onecode gets. */
  readonly workspace?: WorkspaceOptions;
}

/** Reduces the runs of a comparison to one figure of its median round, for onecode and for stock pi. */
export type Medians = (figure: (run: Run) => number) => Pair;

export const firstRequestMs = (run: Pick<Run, "requestTimes">): number => run.requestTimes[0] ?? Number.NaN;

export const perCallMs = ({ requestTimes }: Pick<Run, "requestTimes">): number =>
  ((requestTimes.at(-1) ?? Number.NaN) - (requestTimes[0] ?? 0)) / (requestTimes.length - 1);

/** Runs one session on onecode and on stock pi, in turns, so that a change in the machine's load hits both. */
export async function compareWithPi(comparison: Comparison): Promise<Medians> {
  return alternate(await onecodeIn(comparison.workspace), await piIn(comparison.workspace), comparison);
}

/** The same, with onecode in an empty workspace as the baseline. */
export async function compareWithEmpty(comparison: Comparison): Promise<Medians> {
  return alternate(await onecodeIn(comparison.workspace), await onecodeIn(), comparison);
}

async function alternate(subject: Workspace, baseline: Workspace, comparison: Comparison): Promise<Medians> {
  const rounds: { ours: Run; theirs: Run }[] = [];
  try {
    for (let round = 0; round < WARM_UP_ROUNDS + comparison.rounds; round++) {
      rounds.push({ ours: await runOnce(subject, comparison), theirs: await runOnce(baseline, comparison) });
    }
  } finally {
    await Promise.all([subject.dispose(), baseline.dispose()]);
  }
  return (figure) =>
    medianRound(
      rounds.slice(WARM_UP_ROUNDS).map(({ ours, theirs }) => ({ value: figure(ours), baseline: figure(theirs) })),
    );
}

async function runOnce(workspace: Workspace, { steps = [], terminal: how }: Comparison): Promise<Run> {
  const { model } = workspace;
  const first = model.requests.length;
  const requestTimes: number[] = [];
  const started = performance.now();
  let inputMs = Number.NaN;
  for (const step of [...steps, say("Finished.")]) {
    model.script(() => {
      requestTimes.push(performance.now() - started);
      return step;
    });
  }
  if (how) {
    const terminal = await workspace.terminal({ args: how === "argument" ? [PROMPT] : [], ready: false });
    if (how === "typed") {
      // The editor is drawn earlier, but takes no prompt until pi has started the extensions and set the title.
      await drawn(terminal, () => terminal.title() !== "");
      terminal.type(PROMPT);
      await drawn(terminal, () => terminal.screen().includes(PROMPT));
      inputMs = performance.now() - started;
      await terminal.press("enter");
    }
    await terminal.waitFor("Finished.");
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
  return { requestTimes, inputMs, firstRequestBytes, ...usageOf(workspace) };
}

/** Looks after each write, since the driver's own waits poll too seldom to time anything. */
function drawn(terminal: Terminal, isThere: () => boolean): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error(`The editor took no input. The screen:\n${terminal.screen()}`));
    const timer = setTimeout(giveUp, SCREEN_LIMIT_MS);
    const listener = terminal.emulator.onWriteParsed(() => {
      if (!isThere()) return;
      clearTimeout(timer);
      listener.dispose();
      resolve();
    });
  });
}
