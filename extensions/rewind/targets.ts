import { basename, dirname, join, resolve } from "node:path";
import { followLinks } from "#core/paths";
import { effectsOf } from "#core/shell/effects";
import type { ShellLine } from "#core/shell/types";

/** Every path at or below which a line can write, or undefined when it could write anywhere. */
export function writeTargets({ commands, obstacles }: ShellLine): string[] | undefined {
  if (obstacles.length > 0) return undefined;
  const targets: string[] = [];
  for (const command of commands) {
    const { kind, writes } = effectsOf(command);
    if (!command.cwdKnown || (kind !== "reads" && kind !== "edits" && !command.transparent)) return undefined;
    const redirected = command.redirects.flatMap(({ kind, target }) => (kind === "write" ? target : []));
    for (const { value, glob } of [...writes, ...redirected]) {
      if (value === undefined || glob !== undefined) return undefined;
      for (const path of command.cwds.map((cwd) => resolve(cwd, value))) {
        targets.push(followLinks(path), join(followLinks(dirname(path)), basename(path)));
      }
    }
  }
  return targets;
}
