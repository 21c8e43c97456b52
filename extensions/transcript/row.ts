import type { Theme } from "@earendil-works/pi-coding-agent";
import { plainLine, plainText } from "#core/safe-text";
import { counted } from "#ui/format";
import { keyLabel } from "#ui/key-hints";
import { fit, wrap } from "#ui/layout";
import { diffRows } from "./diff.ts";
import type { Outcome } from "./outcome.ts";

/** How a row is to be drawn. pi's render context has these fields. */
export interface RowState {
  readonly expanded: boolean;
  readonly isPartial: boolean;
  readonly isError: boolean;
  readonly outputPad: number;
}

/** What stands before the first line of a part, and before its other lines. */
export interface Margin {
  readonly first: string;
  readonly rest: string;
}

const TITLE_ROWS = 2;

/** The three states differ in shape too, for a terminal without colour. */
export function titleMargin(theme: Theme, { isPartial, isError, outputPad }: RowState): Margin {
  const mark = isError ? theme.fg("error", "✗") : isPartial ? theme.fg("dim", "○") : theme.fg("success", "●");
  return { first: `${" ".repeat(outputPad)}${mark} `, rest: " ".repeat(outputPad + 2) };
}

export function resultMargin(theme: Theme, { outputPad }: RowState): Margin {
  return { first: `${" ".repeat(outputPad + 2)}${theme.fg("dim", "└")}  `, rest: " ".repeat(outputPad + 5) };
}

/** Draws within what the margin leaves, and keeps the last column free for pi's scrollbar. */
export function inset(margin: Margin, width: number, draw: (width: number) => readonly string[]): string[] {
  const lines = draw(Math.max(1, width - margin.rest.length - 1));
  return lines.map((line, index) => (index === 0 ? margin.first : margin.rest) + line);
}

/** `Label(subject)`, on two rows at most until it is expanded. */
export function titleRows(theme: Theme, label: string, subject: string, expanded: boolean, width: number): string[] {
  const name = theme.fg("toolTitle", theme.bold(plainLine(label)));
  const start = expanded ? subject : subject.slice(0, width * TITLE_ROWS * 2).toWellFormed();
  const text = plainText(start).trim();
  if (!text) return [name];
  const rows = wrap(`${name}(${text})`, width);
  if (expanded || (rows.length <= TITLE_ROWS && start.length === subject.length)) return rows;
  const shown = rows.slice(0, TITLE_ROWS);
  return shown.with(-1, `${fit(`${shown.at(-1)}…`, width - 1)})`);
}

export function outcomeRows(theme: Theme, outcome: Outcome, state: RowState, width: number): string[] {
  const { summary, kind, folded, fromEnd } = outcome;
  const head = summary ? wrap(plainLine(summary), width).map((row) => theme.fg("muted", row)) : [];
  if (folded === 0 && !state.expanded) return head;
  const lines = outcome.lines();
  if (lines.length === 0) return summary || state.isPartial ? head : [theme.fg("dim", "(no output)")];
  const draw = (line: string): string[] =>
    kind === "diff" || kind === "listing"
      ? diffRows(line, theme, width, kind === "listing")
      : wrap(line, width).map((row) => theme.fg(kind === "error" ? "error" : "toolOutput", row));
  if (state.expanded) return [...head, ...lines.flatMap(draw)];

  // A hint in place of a single row would save nothing.
  const limit = folded + 1;
  const part = <T>(items: readonly T[], count: number): T[] => (fromEnd ? items.slice(-count) : items.slice(0, count));
  const drawn = part(lines, limit + 1).map((line) => draw(line.slice(0, width * (limit + 1)).toWellFormed()));
  if (drawn.flat().length <= limit) return [...head, ...drawn.flat()];
  const whole = drawn.filter((_, index) => part(drawn, index + 1).flat().length <= folded).length;
  const more = `… +${counted(lines.length - whole, "line")} (${keyLabel("app.tools.expand")} to expand)`;
  const [rows, hint] = [part(drawn.flat(), folded), theme.fg("dim", more)];
  return fromEnd ? [...head, hint, ...rows] : [...head, ...rows, hint];
}
