import { text } from "node:stream/consumers";
import { Command, CommanderError } from "commander";
import { errorCode, errorMessage } from "#core/errors";
import { createHost, type Host, type Installation } from "#core/host";
import type { Env } from "#core/process";
import { createDetached } from "../frontends/detached/index.ts";
import { DETACHED_WORD, type Start } from "../frontends/detached/start.ts";
import type { Arguments } from "./arguments.ts";
import { startInBackground } from "./background.ts";
import { EXIT, statusOf, warn } from "./exit.ts";
import { extensionHelp } from "./extension-help.ts";
import { launch } from "./launch.ts";
import { modeOf } from "./mode.ts";
import { addFlags, parseArguments, respell } from "./parse.ts";
import { preparePi } from "./pi.ts";
import { runPiSubcommand } from "./pi-subcommands.ts";
import { prepareState } from "./state.ts";
import { type CommandContext, SUBCOMMANDS, type Subcommand } from "./subcommands.ts";

const EPILOGUE = `
A word that starts with @ attaches that file, and text piped to stdin is appended to the prompt.
Run "onecode <command> --help" for a command's own flags.`;

/** The bundle's entry, which the launcher calls. `env` is the user's environment, before anything was set for pi. */
export async function run(installation: Installation, argv: string[], env: Env = { ...process.env }): Promise<void> {
  const hostFor = (options: Arguments): Host => createHost({ installation, options, env, cwd: workingDirectory() });
  process.stdout.on("error", quitOnClosedPipe);
  process.stderr.on("error", () => undefined); // There is nowhere left to say it.
  // Under a limit on file size a write then fails with its cause. The lock library would die of the signal in silence.
  process.on("SIGXFSZ", () => undefined);
  try {
    // pi accepts `--agent-dir` ahead of a subcommand.
    const position = argv[0] === "--agent-dir" ? 2 : 0;
    const subcommand = SUBCOMMANDS.find(({ usage, alias }) =>
      [usage.split(" ")[0], alias].includes(argv[position] ?? ""),
    );
    if (subcommand) {
      const again = (words: string[]): Promise<void> => run(installation, words, env);
      const words = argv.slice(position);
      const end = words.includes("--") ? words.indexOf("--") : words.length;
      return await runSubcommand(subcommand, words.toSpliced(end, 0, ...argv.slice(0, position)), hostFor, again);
    }
    const program = createProgram(installation);
    const start: Start | undefined = argv[0] === DETACHED_WORD ? JSON.parse(await text(process.stdin)) : undefined;
    const args = parseArguments(program, start ? [...start.flags, "--", ...start.operands] : argv);
    if (start) {
      modeOf(args, false); // Throws if the flags contradict each other.
      return await launch(hostFor({ ...args, background: true }), createDetached(args, start));
    }
    if (program.opts().help) return await printHelp(program, hostFor(args), args.piArgs);
    if (args.background) return await startInBackground(hostFor(args), args);
    await launch(hostFor(args)).catch((error) => {
      // A host program holds it open, which would keep a run that has failed to start alive.
      if (args.inputFormat === "stream-json") process.stdin.destroy();
      throw error;
    });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
    else {
      warn(errorMessage(error));
      process.exitCode = statusOf(error);
    }
  }
}

function createProgram({ version, piVersion }: Installation): Command {
  const width = Math.max(...SUBCOMMANDS.map(({ usage }) => usage.length));
  const commands = SUBCOMMANDS.map(({ usage, help }) => `  ${usage.padEnd(width)}  ${help}`).join("\n");
  return new Command("onecode")
    .usage("[flags] [@file...] [prompt...]\n       onecode <command>")
    .description(`A coding agent for the terminal.\n\nCommands:\n${commands}`)
    .version(`onecode ${version} (pi ${piVersion})`, "-v, --version", "Print onecode's version and pi's")
    .helpOption(false)
    .option("-h, --help", "Print this help")
    .addHelpText("after", EPILOGUE)
    .showHelpAfterError('Run "onecode --help" for the flags.')
    .exitOverride();
}

async function printHelp(program: Command, host: Host, piArgs: readonly string[] | undefined): Promise<void> {
  program.outputHelp();
  // An extension may have started a timer.
  process.stdout.write(await extensionHelp(host, piArgs), () => process.exit(EXIT.done));
}

async function runSubcommand(
  { load, only, help, flags = [] }: Subcommand,
  [name = "", ...words]: readonly string[],
  hostFor: (options: Arguments) => Host,
  run: CommandContext["run"],
): Promise<void> {
  const handToPi = async (host: Host, args: readonly string[]): Promise<void> =>
    runPiSubcommand(await prepareState(host), args);
  if (!load || (only && words[0] !== only)) return handToPi(hostFor({}), [name, ...words]);

  const command = new Command(`onecode ${name}`).description(help).exitOverride();
  const read = addFlags(command, { Options: flags });
  let made: Host | undefined;
  const host = (): Host => {
    made ??= hostFor(read());
    preparePi(made);
    return made;
  };
  const args = words.map((word) => respell(word, flags));
  (await load()).define(command, {
    args,
    subcommands: SUBCOMMANDS,
    host,
    run,
    runPi: (piArgs) => handToPi(host(), piArgs),
  });
  await command.parseAsync(args, { from: "user" });
}

function workingDirectory(): string {
  try {
    return process.cwd();
  } catch {
    throw new Error("The current directory no longer exists. Change to one that does.");
  }
}

/** A reader such as `head` may leave early. Work that is still going on ends as it would on SIGPIPE. */
function quitOnClosedPipe(error: Error): void {
  if (errorCode(error) === "EPIPE") process.exit(process.exitCode ?? EXIT.SIGPIPE);
  warn(`Cannot write to stdout: ${error.message}`);
  process.exit(EXIT.failed);
}
