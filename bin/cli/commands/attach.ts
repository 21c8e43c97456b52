import { takeOver } from "../../frontends/detached/attach.ts";
import type { Arguments } from "../arguments.ts";
import { usageError } from "../exit.ts";
import { isTerminal, modeOf } from "../mode.ts";
import type { CommandContext, Define } from "../subcommands.ts";

export const define: Define = (command, context) => {
  command.argument("<id>", 'A session that "onecode sessions" lists').action((id: string) => attach(context, id));
};

export async function attach(context: CommandContext, id: string): Promise<void> {
  if (!isTerminal())
    throw usageError('attach needs a terminal. A script can use "onecode inbox" and "onecode sessions logs".');
  const host = context.host();
  const args: Arguments = host.options;
  // Before the session is stopped for a run that cannot start.
  if (modeOf(args, true) !== "tui")
    throw usageError("attach opens the terminal interface. Remove -p, --mode and --output-format.");
  const words = await takeOver(host, id, args.flags ?? []);
  if (words) await context.run(words);
}
