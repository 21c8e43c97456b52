import type { AgentToolResult, Theme } from "@earendil-works/pi-coding-agent";
import { DENIED } from "#core/ask";
import { splitEcho } from "#core/dialects/echo";
import type { ChangeDetails, FileDiff, PatchDetails } from "#core/file-tools";
import { withoutAgentIds } from "#core/job-text";
import { isObject } from "#core/json";
import { displayPath } from "#core/paths";
import { ellipsized, plainText } from "#core/safe-text";
import { textOf } from "#core/tool";
import { diffStat } from "#ui/diff";
import { counted } from "#ui/format";
import { readable } from "./data.ts";
import { isChange, isRead, summaryOf } from "./summaries.ts";

/** What stands under a tool's row. */
export type Outcome = TextOutcome | ChangeOutcome;

export interface ChangeOutcome {
  readonly kind: "change";
  readonly files: readonly { readonly heading?: string; readonly diff?: FileDiff }[];
}

export interface TextOutcome {
  readonly summary?: string;
  readonly kind: "text" | "error";
  /** Safe for a terminal. */
  lines(): readonly string[];
  /** How many rows show until the user expands it. */
  readonly folded: number;
  /** The last rows show, not the first. */
  readonly fromEnd?: boolean;
}

/** How pi starts its answer to arguments that do not fit the schema. It ends by quoting them as JSON. */
const INVALID = "Validation failed for tool";
const SUMMARY_CHARS = 300;
const FOLDED = { text: 4, error: 6 } as const;

export function outcomeOf(
  name: string,
  { content, details }: AgentToolResult<unknown>,
  { isError, isPartial, cwd }: { isError: boolean; isPartial: boolean; cwd: string },
): Outcome {
  const isShell = name === "bash";
  const lines = (): string[] => {
    const whole = textOf(content);
    // The badge says it.
    const text = failedExit(details) ? whole.replace(/\n{0,2}^Exit code \d+$(?![\s\S]*^Exit code)/m, "") : whole;
    const images = content.filter(({ type }) => type === "image").length;
    const isVerbatim = isRead(details) || (isShell && !text.startsWith(INVALID));
    const shown = plainText(isVerbatim ? text : withoutAgentIds(readableResult(text))).replace(/^\n+/, "");
    return [...(shown.trim() ? shown.trimEnd().split("\n") : []), ...(images > 0 ? [counted(images, "image")] : [])];
  };
  const refusal = isError ? textOf(content) : "";
  if (refusal.startsWith(DENIED.call)) {
    const summary = `You said no${refusal.slice(DENIED.call.length).replace(DENIED.reason, ": ")}`;
    return { kind: "text", summary: ellipsized(summary, SUMMARY_CHARS), lines, folded: 0 };
  }
  // A command says at its end what went wrong, and how far it has come.
  if (isError) return { kind: "error", lines, folded: FOLDED.error, fromEnd: isShell };
  if (isPartial) return { kind: "text", lines, folded: FOLDED.text, fromEnd: true };
  if (isChange(details)) return { kind: "change", files: filesOf(details, cwd) };
  const summary = summaryOf(name, details);
  return { summary, kind: "text", lines, folded: summary ? 0 : FOLDED.text };
}

function filesOf(details: ChangeDetails | PatchDetails, cwd: string): ChangeOutcome["files"] {
  const diffOf = ({ file, hunks, cut, kind }: ChangeDetails): FileDiff => ({
    path: file.path,
    hunks,
    cut,
    isNew: kind === "create",
  });
  if (details.kind !== "patch") {
    if (details.hunks.length > 0) return [{ diff: diffOf(details) }];
    return [{ heading: details.kind === "create" ? "An empty file" : "No line changed" }];
  }
  const name = (path: string): string => displayPath(path, cwd, cwd);
  return [
    ...details.files.map((change) => ({
      heading: `${change.kind === "create" ? "Created" : "Updated"} ${name(change.file.path)}`,
      diff: diffOf(change),
    })),
    ...details.deleted.map(({ path }) => ({ heading: `Removed ${name(path)}` })),
  ];
}

/** What follows a call's title, such as `+3 -1` or `exit 1`. */
export function badgeOf(theme: Theme, details: unknown, { isError }: { isError: boolean }): string | undefined {
  if (isChange(details)) return diffStat(theme, details);
  return isError && failedExit(details) ? theme.fg("error", `exit ${failedExit(details)}`) : undefined;
}

function failedExit(details: unknown): number | undefined {
  return (isObject(details) && typeof details.exitCode === "number" && details.exitCode) || undefined;
}

/** A question that the user left, or a plan that was not approved: no error for the model, and no success either. */
export function isUnanswered(details: unknown): boolean {
  return isObject(details) && ["cancelled", "chat", "unapproved"].includes(String(details.status));
}

function readableResult(text: string): string {
  const { written } = splitEcho(text);
  if (written === undefined || !text.startsWith(INVALID)) return readable(text);
  return text.slice(0, text.length - written.length) + readable(written);
}
