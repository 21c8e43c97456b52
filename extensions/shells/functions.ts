import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { errorMessage } from "#core/errors";
import type { Host } from "#core/host";
import { isFile } from "#core/paths";
import { AGENTS_COMMAND } from "#core/process";
import { shellQuote } from "#core/shell/quote";
import { saveFile } from "#core/whole-file";

const LOAD_TIMEOUT_MS = 5000;
const MARK = "\0onecode\0";

/**
 * Prints each function and alias as a name and a definition. The gate judges `ls` or `git` as that program, so whatever
 * shadows a program, a builtin or a keyword is left out.
 */
const LIST = String.raw`
unset HISTFILE; builtin printf '\0onecode\0'
for name in $(builtin compgen -A function) $(builtin compgen -a); do
  case $(builtin type -at -- "$name") in *file*|*builtin*|*keyword*) continue;; esac
  builtin printf '%s\0' "$name"
  builtin alias -- "$name" 2>/dev/null || builtin declare -f -- "$name"
  builtin printf '\0'
done`;

/** The functions and aliases of `~/.bashrc`. */
export interface ShellFunctions {
  /** Starts reading them with this bash, unless that has been done. */
  load(bash: string, warn: (message: string) => void): Promise<void>;
  /** The lines that define them, for a command that names one. Any other command runs as it would without them. */
  preludeFor(command: string): string;
  /** What each alias stands for. Empty until `load` has ended. */
  aliases(): ReadonlyMap<string, string>;
}

export function createShellFunctions(host: Host): ShellFunctions {
  // Not in the session's folder, where the model may write without asking.
  const file = join(host.paths.state, "shell-functions.bash");
  let names = new Set<string>();
  const aliases = new Map<string, string>();
  let loading: Promise<void> | undefined;

  async function read(bash: string): Promise<void> {
    if (host.options.bare || !isFile(join(host.paths.home, ".bashrc"))) return;
    const { stdout, stopped } = await host.processes.run(bash, ["-i", "-c", LIST], {
      cwd: host.paths.home,
      env: { ...host.env, CLAUDECODE: "1", ...AGENTS_COMMAND },
      timeoutMs: LOAD_TIMEOUT_MS,
      // It may start an ssh-agent that later shells reuse.
      sparesChildren: true,
    });
    if (stopped) throw new Error(`it did not finish within ${LOAD_TIMEOUT_MS / 1000} s`);
    const listed = [...(stdout.toString().split(MARK)[1] ?? "").matchAll(/([^\0]+)\0([^\0]*)\0/g)];
    const definitions = new Map(listed.map(([, name = "", text = ""]) => [name, text]));
    definitions.delete("command_not_found_handle");
    if (definitions.size === 0) return;
    mkdirSync(host.paths.state, { recursive: true, mode: 0o700 });
    // Aliases are switched on last, since the functions have had theirs expanded already.
    const lines = ["# Version 1. Written from ~/.bashrc in each run.", "shopt -s extglob", ...definitions.values()];
    saveFile(file, `${lines.join("\n")}\nshopt -s expand_aliases\n`);
    names = new Set(definitions.keys());
    for (const [name, text] of definitions) {
      const quoted = /^alias [^=]+='(.*)'\n$/s.exec(text)?.[1];
      if (quoted) aliases.set(name, quoted.replaceAll("'\\''", "'"));
    }
  }

  return {
    load(bash, warn) {
      loading ??= read(bash).catch((error) =>
        warn(`The functions and aliases of ~/.bashrc are not available to commands: ${errorMessage(error)}.`),
      );
      return loading;
    },
    aliases: () => aliases,
    preludeFor: (command) =>
      command.split(/[\s;&|()<>`"']+/).some((word) => names.has(word)) ? `. ${shellQuote(file)}\n` : "",
  };
}
