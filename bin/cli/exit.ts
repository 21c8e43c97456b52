import { errorCode } from "#core/errors";
import { plainText } from "#core/safe-text";

/** Every exit status of onecode. docs/scripting.md has the table for users. */
export const EXIT = {
  done: 0,
  failed: 1,
  usage: 2,
  denied: 3,
  question: 4,
  SIGHUP: 129,
  SIGINT: 130,
  SIGPIPE: 141,
  SIGTERM: 143,
} as const;

/** A command line that cannot work as written. onecode prints the message and exits with `EXIT.usage`. */
export function usageError(message: string): Error {
  return Object.assign(new Error(message), { code: "ONECODE_USAGE" });
}

export function warn(message: string): void {
  process.stderr.write(`onecode: ${plainText(message)}\n`);
}

/** The exit status for an error that ends the run. */
export function statusOf(error: unknown): number {
  return errorCode(error) === "ONECODE_USAGE" ? EXIT.usage : EXIT.failed;
}

/** Takes over the signals that ask the process to end. */
export function onEndSignal(listener: (signal: "SIGINT" | "SIGTERM" | "SIGHUP") => void): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => listener(signal));
}
