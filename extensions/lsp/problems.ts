import { plainLine } from "#core/safe-text";

const MAX_LISTED = 30;
const MAX_MESSAGE_CHARS = 400;

/** An error or a warning. Hints are left out. */
export interface Problem {
  readonly path: string;
  /** Both count from 1. */
  readonly line: number;
  readonly column: number;
  readonly severity: "error" | "warning";
  readonly message: string;
  readonly code: string;
  /** The text of its line, if the file is open. It tells twins apart when lines have moved. */
  readonly source: string;
}

function identity({ path, severity, code, message }: Problem): string {
  return JSON.stringify([path, severity, code, message]);
}

export function isSame(a: Problem, b: Problem): boolean {
  return identity(a) === identity(b);
}

/** Those of `after` that `before` does not account for. A problem that only moved is not new. */
export function newProblems(before: readonly Problem[], after: readonly Problem[]): Problem[] {
  let [old, fresh] = [[...before], [...after]];
  for (const keyOf of [(problem: Problem) => identity(problem) + problem.source, identity]) {
    const unmatched = Map.groupBy(old, keyOf);
    fresh = fresh.filter((problem) => !unmatched.get(keyOf(problem))?.pop());
    old = [...unmatched.values()].flat();
  }
  return fresh;
}

/** One line each, errors first. */
export function listProblems(problems: readonly Problem[], shown: (path: string) => string): string {
  const lines = problems
    .toSorted((a, b) => a.severity.localeCompare(b.severity) || a.path.localeCompare(b.path) || a.line - b.line)
    .slice(0, MAX_LISTED)
    .map(({ path, line, column, severity, message, code }) =>
      plainLine(
        `${shown(path)}:${line}:${column} ${severity}: ${message.slice(0, MAX_MESSAGE_CHARS)} ${code && `[${code}]`}`,
      ).toWellFormed(),
    );
  const more = problems.length - lines.length;
  // A message can quote the file, which must not close the frame around this list.
  return [...lines, ...(more > 0 ? [`and ${more} more`] : [])]
    .join("\n")
    .replace(/<(?=\s*\/?\s*(?:new-diagnostics|system-reminder))/gi, "&lt;");
}
