import { format } from "node:util";
import { main } from "@earendil-works/pi-coding-agent";
import type { Host } from "#core/host";
import { plainText } from "#core/safe-text";
import { EXIT, warn } from "./exit.ts";
import { askForLogin } from "./login.ts";
import { isTerminal } from "./mode.ts";
import { extensionsFor, preparePi } from "./pi.ts";

/** How pi's subcommands word their complaints about a command line. They exit 1 after each, as after any failure. */
const USAGE_ERROR =
  /^(Error: )?(Unknown (option|.*command)|Unexpected argument|Missing (value|\w+ source)|Usage: |--[\w-]+(:| (requires|needs a value|cannot be combined)))/im;

const UNGATED =
  "A pi package runs with all your rights. The permission rules and hooks judge the model's calls of its tools, but not the commands that it runs or the agents that it starts by itself.";

/** Runs one of pi's own subcommands, such as `install`. They report only by printing, so that is where they are read. */
export async function runPiSubcommand(host: Host, args: readonly string[]): Promise<void> {
  let isUsage = false;
  const print = console.error;
  console.error = (...parts: unknown[]) => {
    const message = plainText(format(...parts));
    isUsage ||= USAGE_ERROR.test(message);
    print("%s", message);
  };
  process.on("exit", (code) => {
    if (isUsage && code === EXIT.failed) process.exitCode = EXIT.usage;
    if (code === EXIT.done && args[0] === "install" && !args.some((arg) => /^(?:-h|--help)$/.test(arg))) warn(UNGATED);
  });
  preparePi(host);
  const lacksProvider = args.join(" ") === "auth login" && isTerminal();
  const more = lacksProvider ? await askForLogin(host) : [];
  await main([...args, ...more], { extensionFactories: extensionsFor(host) });
}
