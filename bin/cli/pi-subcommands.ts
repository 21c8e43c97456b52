import { main, parseArgs } from "@earendil-works/pi-coding-agent";
import { applyAgentDirArg } from "pi-internal/cli/agent-dir-arg.js";
import { parseAuthCommand } from "pi-internal/cli/auth-command.js";
import { attempt } from "#core/errors";
import type { Host } from "#core/host";
import { EXIT, warn } from "./exit.ts";
import { askForLogin } from "./login.ts";
import { isTerminal } from "./mode.ts";
import { extensionsFor, preparePi } from "./pi.ts";
import { AUTH_ACTIONS } from "./subcommands.ts";

const UNGATED =
  "A pi package runs with all your rights. The permission rules and hooks judge the model's calls of its tools, but not the commands that it runs or the agents that it starts by itself.";

/** Runs one of pi's own subcommands, such as `install`. */
export async function runPiSubcommand(host: Host, args: readonly string[]): Promise<void> {
  process.on("exit", (code) => {
    if (code === EXIT.failed && isMisused(args)) process.exitCode = EXIT.usage;
    if (code === EXIT.done && args[0] === "install" && !args.some((arg) => /^(?:-h|--help)$/.test(arg))) warn(UNGATED);
  });
  preparePi(host);
  const lacksProvider = args.join(" ") === "auth login" && isTerminal();
  const more = lacksProvider ? await askForLogin(host) : [];
  await main([...args, ...more], { extensionFactories: extensionsFor(host) });
}

/** Whether pi's parsers refuse a command line. The `subcommand-errors` patch sees to that for the package commands. */
function isMisused(words: readonly string[]): boolean {
  const given = applyAgentDirArg([...words]);
  if (given.kind === "error") return true;
  const [name, action = "", ...rest] = given.args;
  if (name !== "auth") return false;
  if (!AUTH_ACTIONS.includes(action)) return true;
  const operands = rest.filter((word) => word !== "--offline");
  if (action === "logout") return operands.length !== 1 || operands.some((word) => word.startsWith("-"));
  // It throws for `login`, and for a flag of another action. Both count as failures.
  const command = attempt(() => parseAuthCommand(given.args));
  const { unknownFlags, diagnostics } = parseArgs(command?.args ?? []);
  return unknownFlags.size > 0 || diagnostics.length > 0;
}
