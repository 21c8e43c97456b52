import { resolve } from "node:path";
import { effectsOf } from "#core/shell/effects";
import { parseShell } from "#core/shell/parse";
import type { Access } from "#core/tool";

/** Several steps ask after each call. */
const known = new WeakMap<object, readonly string[]>();

/** The paths that a call read or wrote, as far as its command line tells. */
export function touchedPaths(accesses: readonly Access[], home: string): readonly string[] {
  const paths = known.get(accesses) ?? pathsOf(accesses, home);
  known.set(accesses, paths);
  return paths;
}

function pathsOf(accesses: readonly Access[], home: string): string[] {
  return accesses.flatMap((access) => {
    if (access.kind === "read" || access.kind === "write") return access.path;
    if (access.kind !== "command") return [];
    return parseShell(access.command, { cwd: access.cwd, home }).commands.flatMap((command) => {
      const { reads, writes } = effectsOf(command);
      const redirected = command.redirects.flatMap(({ kind, target }) => (kind === "text" ? [] : target));
      const values = [...reads, ...writes, ...redirected].flatMap(({ value }) => value ?? []);
      return command.cwds.flatMap((cwd) => values.map((value) => resolve(cwd, value)));
    });
  });
}
