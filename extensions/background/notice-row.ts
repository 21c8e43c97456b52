import type { MessageRenderer } from "@earendil-works/pi-coding-agent";
import { withoutAgentIds } from "#core/job-text";
import { isObject } from "#core/json";
import { plainLine } from "#core/safe-text";
import { cached } from "#ui/cached";
import { wrap } from "#ui/layout";

/** A notice in the transcript: a short row for each summary. Its text is for the model. */
export const renderNotice: MessageRenderer = ({ details }, { outputPad }, theme) => {
  const listed = (key: string): unknown[] => (isObject(details) && Array.isArray(details[key]) ? details[key] : []);
  const pad = " ".repeat(outputPad);
  const rows = (summary: unknown, mark: string, width: number): string[] =>
    wrap(withoutAgentIds(plainLine(String(summary))), width - outputPad - mark.length - 1).map(
      (line, index) => pad + theme.fg("muted", `${index === 0 ? mark : " ".repeat(mark.length)} ${line}`),
    );
  return cached((width) => [
    ...listed("attachments").flatMap((row) => rows(row, "  └", width)),
    ...listed("summaries").flatMap((row) => rows(row, "◇", width)),
  ]);
};
