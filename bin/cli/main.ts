import { main } from "@earendil-works/pi-coding-agent";
import { Command, CommanderError } from "commander";
import { errorCode, errorMessage } from "#core/errors";
import { type CliOptions, createHost, type Host, type Installation } from "#core/host";
import { plainText } from "#core/safe-text";
import { compose } from "../../extensions/index.ts";
import type { Arguments } from "./arguments.ts";
import { EXIT } from "./exit.ts";
import { addFlags, parseArguments, respell } from "./parse.ts";
import { SUBCOMMANDS } from "./subcommands.ts";

/** The bundle's entry, which the launcher calls. */
export async function run(installation: Installation, argv: string[]): Promise<void> {
  const env = { ...process.env };
  const hostFor = (options: CliOptions): Host => {
    const host = createHost({ installation, options, env, cwd: process.cwd() });
    process.env.ONECODE_CODING_AGENT_DIR = host.paths.agent;
    process.env.PI_SKIP_VERSION_CHECK = "1";
    return host;
  };
  const runPi = (host: Host, args: readonly string[]): Promise<void> =>
    main([...args], { extensionFactories: [{ name: "onecode", factory: compose(host), hidden: true }] });
  try {
    const subcommand = SUBCOMMANDS.find(({ usage }) => usage.split(" ")[0] === argv[0]);
    if (subcommand && !subcommand.load) return await runPi(hostFor({ mode: "print" }), argv);
    if (subcommand?.load) {
      const { flags = [] } = subcommand;
      const command = new Command(`onecode ${argv[0]}`).description(subcommand.help).exitOverride();
      const read = addFlags(command, { Options: flags });
      const host = (): Host => hostFor({ ...read(), mode: "print" });
      const args = argv.slice(1).map((word) => respell(word, flags));
      (await subcommand.load()).define(command, { args, host, runPi: (words) => runPi(host(), words) });
      await command.parseAsync(args, { from: "user" });
      return;
    }
    const args: Arguments = parseArguments(new Command("onecode").exitOverride(), argv);
    const isPrint = args.print || !process.stdin.isTTY || !process.stdout.isTTY;
    const mode = args.piMode === "rpc" || args.piMode === "json" ? args.piMode : isPrint ? "print" : "tui";
    const { provider, model, session, piMode, tools, resume } = args;
    const valued = Object.entries({ provider, model, session, mode: piMode, tools: tools?.join(",") });
    await runPi(hostFor({ ...args, mode }), [
      ...valued.flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, value])),
      ...(resume === true ? ["--resume"] : resume ? ["--session", resume] : []),
      ...(args.continue ? ["--continue"] : []),
      ...(args.noTools ? ["--no-tools"] : []),
      ...(args.piArgs ?? []),
      ...(args.extensionArgs ?? []),
      ...(args.print ? ["--print"] : []),
      "--",
      ...(args.operands ?? []),
    ]);
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
    else {
      process.stderr.write(`onecode: ${plainText(errorMessage(error))}\n`);
      process.exitCode = errorCode(error) === "ONECODE_USAGE" ? EXIT.usage : EXIT.failed;
    }
  }
}
