import type { Core } from "#core/core";
import { isFolder } from "#core/paths";
import { type Guard, refuse } from "#core/pipeline";
import type { Confine } from "#core/process";
import { bashTool, circumstancesOf, type Shell } from "./bash.ts";
import { runCheck } from "./check.ts";
import { createCommandRunner, loadFunctions } from "./command.ts";
import { createDirectory } from "./directory.ts";
import type { ShellFunctions } from "./functions.ts";
import { commandProblem } from "./guard.ts";
import { type Listen, monitorTool } from "./monitor.ts";

export interface Shells {
  /** Where the next command will start. */
  cwd(): string;
  /** Where a command with this `workdir` would start. */
  resolve(workdir: string): string;
  /** Refuses commands that would block the conversation, detach, or wait for a terminal. */
  readonly guard: Guard;
  check(command: string, signal: AbortSignal): ReturnType<typeof runCheck>;
}

interface ShellsOptions {
  readonly confine?: Confine;
  readonly listen: Listen;
  readonly functions?: ShellFunctions;
}

export function installShells(core: Core, { confine, listen, functions }: ShellsOptions): Shells {
  const directory = createDirectory(core);
  const shell: Shell = { directory, run: createCommandRunner(core, confine, functions) };
  core.tools.add(bashTool(core, shell));
  core.tools.add(monitorTool(core, { shell, listen }));

  return {
    cwd: directory.current,
    resolve: directory.resolve,
    check: (command, signal) => runCheck(core, shell.run, { command, signal }),
    async guard({ name, countsAs, input, accesses: [access] }) {
      if (access?.kind !== "command" || countsAs !== "bash") return undefined;
      // The gate, which comes next, must know the aliases.
      await loadFunctions(core, functions);
      if (!isFolder(access.cwd)) return refuse(`workdir ${access.cwd} is not a folder, so nothing ran.`);
      const circumstances = circumstancesOf(core, input, access.cwd);
      const problem = commandProblem(
        access.command,
        name === "bash" ? circumstances : { ...circumstances, foreground: false },
      );
      return problem === undefined ? undefined : refuse(problem);
    },
  };
}
