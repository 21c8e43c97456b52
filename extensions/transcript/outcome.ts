import { type AgentToolResult, formatSize } from "@earendil-works/pi-coding-agent";
import type { ChangeDetails, ReadDetails, SearchDetails } from "#core/file-tools";
import { isObject } from "#core/json";
import { plainText } from "#core/safe-text";
import { textOf } from "#core/tool";
import { counted } from "#ui/format";
import { readable } from "./data.ts";

/** What stands under a tool's row. */
export interface Outcome {
  readonly summary?: string;
  readonly kind: "text" | "error" | "diff" | "listing";
  /** Safe for a terminal, except those of a diff or a listing. */
  lines(): readonly string[];
  /** How many rows show until the user expands it. */
  readonly folded: number;
  /** The last rows show, not the first. */
  readonly fromEnd?: boolean;
}

const FOLDED = { text: 4, error: 6, listing: 8, diff: 40 } as const;

export function outcomeOf(
  name: string,
  { content, details }: AgentToolResult<unknown>,
  { isError, isPartial }: { isError: boolean; isPartial: boolean },
): Outcome {
  const isShell = name === "bash";
  const lines = (): string[] => {
    const text = textOf(content);
    const images = content.filter(({ type }) => type === "image").length;
    const shown = plainText(isShell || isRead(details) ? text : readable(text)).replace(/^\n+/, "");
    return [...(shown.trim() ? shown.trimEnd().split("\n") : []), ...(images > 0 ? [counted(images, "image")] : [])];
  };
  // A command says at its end what went wrong, and how far it has come.
  if (isError) return { kind: "error", lines, folded: FOLDED.error, fromEnd: isShell };
  if (isPartial) return { kind: "text", lines, folded: FOLDED.text, fromEnd: true };
  if (isChange(details)) {
    const kind = details.kind === "create" ? "listing" : "diff";
    const diff = (): string[] => (details.diff ? details.diff.split("\n") : []);
    return { summary: changeSummary(details), kind, lines: diff, folded: FOLDED[kind] };
  }
  const summary = summaryOf(name, details);
  return { summary, kind: "text", lines, folded: summary ? 0 : FOLDED.text };
}

function summaryOf(name: string, details: unknown): string | undefined {
  if (isRead(details)) {
    const { lines, kind, size } = details;
    if (!lines) return `${kind === "image" ? "Read an image" : "A binary file"} (${formatSize(size)})`;
    if (lines.count === lines.total || lines.count === 0) return `Read ${counted(lines.count, "line")}`;
    return `Read lines ${lines.start}-${lines.start + lines.count - 1} of ${lines.total}`;
  }
  if (isSearch(details)) {
    const one = { lines: "line", files: "file", entries: "entry" }[details.unit];
    return `Found ${counted(details.count, one, details.unit)}${details.more ? ", and there are more" : ""}`;
  }
  if (name === "enter_plan_mode") return "Plan mode is on";
  if (!isObject(details)) return undefined;
  if (name === "bash" && typeof details.taskId === "string") return `Running in the background as ${details.taskId}`;
  return typeof details.summary === "string" ? details.summary : undefined;
}

function changeSummary({ kind, added, removed }: ChangeDetails): string {
  if (kind === "create") return `Wrote ${counted(added, "line")}`;
  if (added === 0) return removed === 0 ? "No line changed" : `Removed ${counted(removed, "line")}`;
  return `Added ${counted(added, "line")}${removed > 0 ? `, removed ${counted(removed, "line")}` : ""}`;
}

function isChange(details: unknown): details is ChangeDetails {
  return isObject(details) && details.version === 1 && typeof details.diff === "string" && "added" in details;
}

function isRead(details: unknown): details is ReadDetails {
  return isObject(details) && details.version === 1 && isObject(details.file) && typeof details.size === "number";
}

function isSearch(details: unknown): details is SearchDetails {
  return isObject(details) && details.version === 1 && typeof details.count === "number" && "unit" in details;
}
