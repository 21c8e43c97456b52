import { join } from "node:path";
import {
  type CodemodeError,
  type CodemodeHostCall,
  type CodemodeOutcome,
  CodemodeSandbox,
  loadQuickJSWasm,
} from "@earendil-works/pi-codemode";
import { errorMessage } from "#core/errors";
import { PRELUDE } from "./prelude.ts";

const MEMORY_LIMIT_BYTES = 256 * 1024 * 1024;
const TICK_MS = 100;
const GLOBALS = [{ name: "host.agent" }, { name: "host.load" }, { name: "host.note", spread: true }];

/** `error` is thrown in the script. */
export type Answer = { readonly spent: number } & ({ readonly value: unknown } | { readonly error: string });

/** onecode's side of a script. Whatever these are given came from the script. A throw is thrown there. */
export interface ScriptHost {
  agent(call: unknown, answer: (answer: Answer) => void): void;
  /** The body of a saved script. */
  load(name: string): string;
  note(kind: string, text: string): void;
  /** The script has taken every answer so far, and waits. */
  waiting(): void;
}

export interface Execution {
  /** The folder that holds the worker and QuickJS. */
  readonly bundle: string;
  readonly body: string;
  readonly args: unknown;
  readonly tokenBudget: number | undefined;
  readonly computeSeconds: number;
  readonly signal: AbortSignal;
}

export type ScriptEnding =
  { readonly ok: true; readonly value: unknown } | { readonly ok: false; readonly error: string };

/** Runs a script in a worker of its own, outside the pool of pi's codemode tool, so runs never wait for each other. */
export async function execute(execution: Execution, host: ScriptHost): Promise<ScriptEnding> {
  const { bundle, body, args, tokenBudget, computeSeconds } = execution;
  const sandbox = new CodemodeSandbox({
    wasm: loadQuickJSWasm(join(bundle, "quickjs.wasm")),
    workerUrl: join(bundle, "codemode-worker.js"),
    memoryLimitBytes: MEMORY_LIMIT_BYTES,
  });
  const spinning = new AbortController();
  let delivered = 0;
  let isComputing = false;
  let computedMs = 0;

  function deliver(id: number, outcome: CodemodeOutcome): void {
    if (run.finished) return;
    isComputing = true;
    run.deliver(++delivered, 0, id, outcome);
  }

  function serve({ id, name, args: given }: CodemodeHostCall): void {
    const reply = (value: unknown): void => deliver(id, { ok: true, value });
    try {
      if (name === "host.agent") host.agent(given, reply);
      else if (name === "host.load") reply(host.load(String(given)));
      else if (Array.isArray(given)) reply(host.note(String(given[0]), String(given[1])));
    } catch (error) {
      deliver(id, { ok: false, message: errorMessage(error) });
    }
  }

  const input = JSON.stringify(JSON.stringify({ body, args, total: tokenBudget ?? null }));
  const run = sandbox.start(`const input = JSON.parse(${input});${PRELUDE}`, {
    startedAt: 0,
    seed: 0,
    globals: GLOBALS,
    signal: AbortSignal.any([execution.signal, spinning.signal]),
    onCall: serve,
    onStarted() {
      isComputing = true;
    },
    onIdle(taken) {
      computedMs = 0;
      isComputing = taken < delivered;
      if (!isComputing) host.waiting();
    },
  });
  // Ticks rather than a deadline, which would pass while onecode is suspended or the machine sleeps.
  const watchdog = setInterval(() => {
    if (isComputing) computedMs += TICK_MS;
    if (computedMs > computeSeconds * 1000) spinning.abort();
  }, TICK_MS);

  const result = await run.result.finally(() => clearInterval(watchdog));
  await sandbox.close();
  if (result.ok) return { ok: true, value: result.value };
  const spun = `The script computed for over ${computeSeconds}s without waiting for an agent. Look for a loop that never ends.`;
  return { ok: false, error: spinning.signal.aborted ? spun : describe(result.error) };
}

function describe({ name, message, stack }: CodemodeError): string {
  const line = /<input>:(\d+)/.exec(stack ?? "")?.[1];
  return `${name ? `${name}: ` : ""}${message}${line ? ` (line ${line})` : ""}`;
}
