/** What the sandbox needs to know of a command's text. */
import { isCredentialFile } from "#core/credentials";
import { effectsOf } from "#core/shell/effects";
import type { Command, ShellLine } from "#core/shell/types";

/**
 * Whether a line runs outside the sandbox. Every command in it must be excluded, so that `docker ps; ./script` takes
 * nothing out with it. A `cd`, and a filter such as `| head`, may come along.
 */
export function isExcluded({ commands, obstacles }: ShellLine, patterns: readonly string[]): boolean {
  const prefixes = patterns.map((pattern) => pattern.replace(/[: ]\*$/, "").split(/\s+/));
  const matches = (command: Command): boolean =>
    (command.wrapper !== undefined && matches(command.wrapper)) ||
    prefixes.some((prefix) => prefix.every((word, index) => command.words[index]?.value === word));
  const comesAlong = (command: Command): boolean => {
    const { kind, reads } = effectsOf(command);
    return command.program === "cd" || ((command.pipeline?.index ?? 0) > 0 && kind === "reads" && reads.length === 0);
  };
  const isPlain = ({ assignments, redirects }: Command): boolean =>
    assignments.length === 0 && redirects.every(({ kind, target }) => kind === "text" || target.value === "/dev/null");
  return (
    obstacles.length === 0 &&
    commands.some(matches) &&
    commands.every((command) => isPlain(command) && (matches(command) || comesAlong(command)))
  );
}

/** The sandbox lets a command read outside the project, so one that names a key there is not waved through. */
export function namesCredentials({ commands }: ShellLine): boolean {
  const words = commands.flatMap(({ words, redirects }) => [...words, ...redirects.map(({ target }) => target)]);
  return words.some(({ shape }) => /^(?:\/|\.\.\/)/.test(shape) && isCredentialFile(shape));
}
