import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import { plainText } from "#core/safe-text";
import { textOf } from "#core/tool";
import { counted } from "#ui/format";
import { readable } from "./data.ts";
import { changeSummary, isChange, isRead, summaryOf } from "./summaries.ts";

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

/** How pi starts its answer to arguments that do not fit the schema. It ends by quoting them as JSON. */
const INVALID = "Validation failed for tool";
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
    const isVerbatim = isRead(details) || (isShell && !text.startsWith(INVALID));
    const shown = plainText(isVerbatim ? text : readableResult(text)).replace(/^\n+/, "");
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

function readableResult(text: string): string {
  return text.startsWith(INVALID)
    ? text.replace(/\n(?<=\nReceived arguments:\n).*/s, (json) => `\n${readable(json)}`)
    : readable(text);
}
