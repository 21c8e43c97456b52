import { displayPath, followLinks } from "#core/paths";
import type { CheckRun, Proof } from "#core/proof";
import { ellipsized, plainLine } from "#core/safe-text";
import { counted } from "#ui/format";
import { asCheck } from "./checks.ts";
import { changedBy, type Evidence } from "./evidence.ts";

const MAX_NAMED = 3;
const MAX_COMMAND = 60;

/** Undefined if no file is known to have changed. */
export function stateProof({ edits, runs, blindAt }: Evidence, cwd: string, home: string): Proof | undefined {
  const changed = new Set(changedBy(edits));
  if (changed.size === 0) return undefined;
  const last = edits.filter(({ path }) => changed.has(path)).reduce((a, b) => (b.at >= a.at ? b : a));
  // If a command made the last change, it is the first to have ended since.
  const found = runs
    .filter(({ at }) => at >= last.at)
    .flatMap((run, index) => asCheck(run, home, index === 0 && last.isByCommand) ?? []);
  const checks = found.filter((run, index) => found.findLastIndex(({ command }) => command === run.command) === index);
  const root = followLinks(cwd);
  const files = [...changed].map((path) => displayPath(path, root, home));
  const isComplete = blindAt === undefined;
  const count = `${isComplete ? "" : "at least "}${counted(files.length, "file")}`;
  const more = files.length > MAX_NAMED ? ", …" : "";
  const summary = `Changed ${count} (${files.slice(0, MAX_NAMED).join(", ")}${more}). ${describe(checks)}`;
  return { summary: plainLine(summary), files, isComplete, checks };
}

/** Failures come first, so that a long list never hides one. */
function describe(checks: readonly CheckRun[]): string {
  if (checks.length === 0) return "No test or build ran after the last change.";
  const ordered = checks.toSorted((a, b) => Number(Boolean(b.exitCode)) - Number(Boolean(a.exitCode)));
  const named = ordered
    .slice(0, MAX_NAMED)
    .map(({ command, exitCode }) => `${brief(command)} (exit ${exitCode ?? "code unknown"})`);
  const more = checks.length > MAX_NAMED ? ` and ${checks.length - MAX_NAMED} more` : "";
  return `After the last change: ${named.join(", ")}${more}.`;
}

export function brief(text: string): string {
  return ellipsized(plainLine(text), MAX_COMMAND);
}
