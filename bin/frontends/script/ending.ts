import type { AgentSessionRuntime } from "@earendil-works/pi-coding-agent";
import { errorCode, errorMessage } from "#core/errors";
import { EXIT, onEndSignal } from "../../cli/exit.ts";
import type { Output } from "./output.ts";
import type { Turns } from "./turns.ts";

/** How long extensions and servers get to shut down after a signal. */
const SHUTDOWN_MS = 3000;

export interface Ending {
  /** Runs `work`, and shuts the session down after it or at a signal. */
  guard(runtime: AgentSessionRuntime, work: () => Promise<void>): Promise<void>;
  /** Call it when pi returns. */
  finish(): Promise<never>;
}

/**
 * A run can end in many ways: it returns, pi exits, a signal comes, the reader leaves, something throws, or a promise
 * that never settles lets Node run out of work. Each leads here, to one result and a status that is 0 only if the
 * turn finished.
 */
export function watchEnding(turns: Turns, output: Output, { expectsResult }: { expectsResult: boolean }): Ending {
  const fail = (message: string): void => turns.fail({ cause: "other", message });
  let forced: number | undefined;
  let status: number | undefined;
  let isStalled = false;
  let shutDown: (() => Promise<void>) | undefined;

  function conclude(code: number): number {
    const turn = turns.current();
    if (code === EXIT.usage) forced ??= code;
    if (forced === EXIT.usage || forced === EXIT.SIGPIPE) return forced;
    if (isStalled || turn.state === "running") {
      fail("The run stopped before the turn had finished, waiting for something that cannot happen.");
    } else if (code !== 0 && !forced) fail("The run could not start; stderr says why.");
    if (turn.state !== "waiting" || turn.failure || (expectsResult && output.status() === undefined)) output.report();
    return forced ?? output.status() ?? EXIT.done;
  }

  onEndSignal((signal) => {
    if (forced !== undefined) process.exit();
    forced = EXIT[signal];
    if (expectsResult || turns.current().state === "running") {
      turns.fail({ cause: "interrupted", message: `The run was interrupted (${signal}).` });
    }
    if (!shutDown) process.exit();
    setTimeout(() => process.exit(), SHUTDOWN_MS);
    void shutDown().finally(() => process.exit());
  });
  process.stdout.prependListener("error", (error) => {
    forced ??= errorCode(error) === "EPIPE" ? (status ?? EXIT.SIGPIPE) : EXIT.failed;
  });
  process.on("uncaughtException", (error) => {
    fail(`An unexpected error ended the run: ${errorMessage(error)}`);
    process.exit(EXIT.failed);
  });
  process.on("beforeExit", () => {
    isStalled = true;
  });
  process.on("exit", (code) => {
    status ??= conclude(Number(process.exitCode ?? code));
    process.exitCode = forced ?? status;
  });

  return {
    async guard(runtime, work) {
      let disposed: Promise<void> | undefined;
      shutDown = () => (disposed ??= runtime.dispose());
      await work().finally(shutDown);
    },
    async finish() {
      status ??= conclude(Number(process.exitCode ?? 0));
      await output.flush();
      // An extension's timer or socket must not keep a finished script alive.
      process.exit(status);
    },
  };
}
