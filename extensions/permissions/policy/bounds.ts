import { join } from "node:path";
import type { Bounds, Denial } from "#core/approval";
import { bindsInSandbox, createFiles, ruleBases } from "./files.ts";
import { PROTECTED_NAMES } from "./places.ts";
import type { Policy } from "./types.ts";

const WILDCARD = /(?<!\\)[*?[{]/;

export function boundsOf(policy: Policy): Bounds {
  const rules = policy.rules.filter(bindsInSandbox);
  const files = createFiles({ ...policy, rules }, "bash");
  const denials = rules.flatMap(({ verdict, origin, target }) => {
    if (target.kind !== "path") return [];
    const lines = target.pattern.lines.filter((line) => !line.startsWith("!"));
    const bases = ruleBases({ verdict, origin, target }, policy);
    return bases.flatMap((base) => lines.flatMap((line) => denialsOf(base, line)));
  });
  return {
    directories: [policy.cwd, ...policy.directories],
    protectedNames: PROTECTED_NAMES,
    protectedPaths: policy.protectedPaths,
    denials,
    denies(path) {
      const place = { written: path, real: path, targets: [path] };
      if (!files.restriction("write", place)) return undefined;
      return files.restriction("read", place) ? "read" : "write";
    },
  };
}

/** `line` is in gitignore's syntax, where one without an inner slash matches at any depth. */
function denialsOf(base: string, line: string): Denial[] {
  const floats = line.startsWith("**/") || !line.slice(0, -1).includes("/");
  const segments = line.split("/").filter((segment, index) => segment && !(index === 0 && segment === "**"));
  const wild = segments.findIndex((segment) => WILDCARD.test(segment));
  const rest = wild < 0 ? [] : segments.slice(wild);
  const start = join(base, ...segments.slice(0, segments.length - rest.length)).replace(/\\(.)/g, "$1");
  const isFolder = rest.join() === "**" || (wild < 0 && line.endsWith("/"));
  const names = isFolder ? "folder" : wild < 0 ? "file" : undefined;
  const own: Denial = { start, depth: rest.includes("**") ? Infinity : rest.length, names };
  return floats ? [own, { start: base, depth: Infinity }] : [own];
}
