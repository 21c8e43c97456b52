import { errorCode, errorMessage } from "#core/errors";
import { EXIT } from "../exit.ts";
import { lacksProvider, type Output } from "./output.ts";
import type { Turns } from "./turns.ts";

/** How long extensions and servers get to shut down after a signal. */
const SHUTDOWN_MS = 3000;

export interface Ending {
  /** For `runPi`. It holds back pi's error messages that the result will repeat. */
  onPiError(message: string, isUsage: boolean): boolean;
  /** Call it when pi returns. */
  finish(): Promise<never>;
}

/**
 * A run can end in many ways: pi returns or exits, a signal comes, the reader leaves, something throws, or a promise
 * that never settles lets Node run out of work. Each leads here, to one result and a status that is 0 only if the
 * turn finished.
 */
export function watchEnding(turns: Turns, output: Output, { expectsResult }: { expectsResult: boolean }): Ending {
  const held: string[] = [];
  let forced: number | undefined;
  let status: number | undefined;
  let isStalled = false;
  let isAboutReply = false;

  function conclude(piStatus: number): number {
    const turn = turns.current();
    if (piStatus === EXIT.usage) forced ??= piStatus;
    if (forced === EXIT.usage || forced === EXIT.SIGPIPE) {
      for (const message of held) process.stderr.write(`${message}\n`);
      return forced;
    }
    const isOpen = turn.state !== "waiting" || turn.failure !== undefined;
    const isExplained = isAboutReply || (!isOpen && output.hasStopped());
    if (isStalled || turn.state === "running") {
      output.failToStart("The run stopped before the turn had finished, waiting for something that cannot happen.");
    } else if ((piStatus !== 0 && !isExplained && !forced) || held.length > 0) {
      output.failToStart(held.join("\n") || "The run could not start; stderr says why.");
    }
    if (isOpen || turn.failure || (expectsResult && output.status() === undefined)) output.report();
    return forced ?? output.status() ?? EXIT.done;
  }

  function onSignal(signal: "SIGINT" | "SIGTERM" | "SIGHUP"): void {
    if (forced !== undefined && signal === "SIGINT") process.exit();
    if (forced !== undefined) return;
    forced = EXIT[signal];
    if (expectsResult || turns.current().state === "running") {
      turns.fail({ cause: "interrupted", message: `The run was interrupted (${signal}).` });
    }
    if (turns.sessionId() === undefined) process.exit();
    setTimeout(() => process.exit(), SHUTDOWN_MS);
    // pi shuts down in order on the other two signals, and has no handler for this one.
    if (signal === "SIGINT") process.emit("SIGTERM", "SIGTERM");
  }

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => onSignal(signal));
  process.stdout.prependListener("error", (error) => {
    forced ??= errorCode(error) === "EPIPE" ? (status ?? EXIT.SIGPIPE) : EXIT.failed;
  });
  process.on("uncaughtException", (error) => {
    output.failToStart(`An unexpected error ended the run: ${errorMessage(error)}`);
    process.exit(EXIT.failed);
  });
  process.on("beforeExit", () => {
    isStalled = true;
  });
  process.on("exit", (code) => {
    status ??= conclude(code);
    process.exitCode = forced ?? status;
  });

  return {
    onPiError(message, isUsage) {
      if (isUsage) forced ??= EXIT.usage;
      const isFatal =
        turns.sessionId() === undefined
          ? message.startsWith("Error: ")
          : message.startsWith("Extension error (command:");
      if (!isFatal && !lacksProvider(message)) {
        isAboutReply ||= turns.repeats(message);
        return !turns.repeats(message);
      }
      if (turns.sessionId() === undefined) held.push(isUsage ? message : message.replace(/^Error: /, ""));
      else output.failToStart(message);
      return false;
    },
    async finish() {
      status ??= conclude(Number(process.exitCode ?? 0));
      await output.flush();
      // An extension's timer or socket must not keep a finished script alive.
      process.exit(status);
    },
  };
}
