import { basename } from "node:path";
import { getShellConfig } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { expandHome } from "#core/paths";
import { AGENTS_COMMAND, type Launch } from "#core/process";
import { shellQuote } from "#core/shell/quote";
import { together } from "#core/together";

/** The descriptor on which a shell reports the directory that it ended in. */
export const DIRECTORY_FD = 3;

const MAY_CHANGE_DIRECTORY = /\b(?:cd|pushd|popd|source)\b|(?:^|[\s;&|({])\.\s/;
const NAMES_AN_EDITOR = /(?:EDITOR|VISUAL|\.editor)=/;
const OPENS_OWN_OUTPUT = /\/dev\/(?:stdout|stderr|fd\/[12])\b/;

export interface ShellLaunch {
  readonly launch: Launch;
  readonly reportsDirectory: boolean;
}

interface Circumstances {
  readonly cwd: string;
  readonly background: boolean;
  /** Whole lines that go before the command, such as the definitions of functions. */
  readonly prelude?: string;
}

/** With the `shellCommandPrefix` setting. Each command asks three times. */
export const userShell = together(({ pi, host }: Core) => {
  const { shellPath, shellCommandPrefix } = pi.getSettings();
  return { ...getShellConfig(shellPath && expandHome(shellPath, host.paths.home)), shellCommandPrefix };
});

/** How to start `command` in the user's shell. Most commands get no wrapper, so the shell can `exec` them. */
export function describeLaunch(
  core: Core,
  command: string,
  { cwd, background, prelude = "" }: Circumstances,
): ShellLaunch {
  const { family } = core;
  const { shell, args, shellCommandPrefix } = userShell(core);
  // A function or an alias can hide a `cd`.
  const reportsDirectory = prelude !== "" || MAY_CHANGE_DIRECTORY.test(command);
  let script = reportsDirectory ? reportingDirectory(command) : command;
  // Node's pipes are sockets, which Linux cannot open by name; a real pipe in between can be.
  if (OPENS_OWN_OUTPUT.test(command) && basename(shell) === "bash") {
    script = `eval ${shellQuote(script)} 2>&1 | cat; exit "\${PIPESTATUS[0]}"`;
  }
  if (shellCommandPrefix) script = `${shellCommandPrefix}\n${script}`;
  // `git rebase --continue` and its like would open an editor on a message that they already have.
  const editor = /\bgit\b/.test(command) && !NAMES_AN_EDITOR.test(command) ? { GIT_EDITOR: "true" } : {};
  // Python holds back what it prints to a pipe, so a server's log would stay empty.
  const buffering = background ? { PYTHONUNBUFFERED: "1" } : {};
  // Scripts and plugins written for Claude Code tell by these that an agent runs them, and in which session.
  const agent = { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: family.mainContext()?.sessionManager.getSessionId() };
  const env = { ...buffering, ...family.env(), ...agent, ...AGENTS_COMMAND, ...editor, PWD: cwd };
  // One stream keeps output and errors in the order in which they were written.
  const launch = { file: shell, args: [...args, `exec 2>&1; ${prelude}${script}`], cwd, env };
  return { launch, reportsDirectory };
}

/** The command itself runs with the descriptor closed, so it is free to use that number. */
function reportingDirectory(command: string): string {
  const report = `{ set -- "$?"; pwd >&${DIRECTORY_FD} || :; exit "$1"; } 2>/dev/null`;
  return `eval ${shellQuote(command)} ${DIRECTORY_FD}>&-; ${report}`;
}
