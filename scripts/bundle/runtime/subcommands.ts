/** What the `subcommand-errors` patch gives pi's own subcommands, such as `install`. */
import { format } from "node:util";
import { plainText } from "#core/safe-text";
import { EXIT } from "../../../bin/cli/exit.ts";

/** Their errors quote outside text, such as a project's settings and what git has printed. */
export const plainConsole: Console = {
  ...console,
  error: (...parts: unknown[]) => console.error("%s", plainText(format(...parts))),
};

/** Takes a package command that has just been called. All that it does before it first waits is check its command line. */
export function withUsageStatus<T>(running: Promise<T>): Promise<T> {
  if (process.exitCode === EXIT.failed) process.exitCode = EXIT.usage;
  return running;
}
