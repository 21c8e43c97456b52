import type { Theme, ToolRenderers } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import { attempt } from "#core/errors";
import { isObject } from "#core/json";
import type { Tool } from "#core/tool";
import { cached } from "#ui/cached";
import { keyLabel } from "#ui/key-hints";
import { fit, wrap } from "#ui/layout";
import { argumentSummary, outline, plainData } from "./data.ts";
import { foldOf, HIDDEN } from "./folding.ts";
import { badgeOf, isUnanswered, outcomeOf } from "./outcome.ts";
import { inset, type Margin, outcomeRows, type RowState, resultMargin, titleMargin, titleRows } from "./row.ts";
import { describeRun, type Row, rowOf, runOf } from "./runs.ts";

const MCP_TOOL = /^mcp__(.+?)__(.+)$/s;
const NOTHING: string[] = [];

/** The descriptions of the agents that have a row, by id. */
export type AgentNames = Map<string, string>;

/** How a tool is drawn. `tool` is its definition if it is one of ours, and `next` is what pi would use. */
export function renderersFor(
  name: string,
  tool: Tool | undefined,
  next: ToolRenderers | undefined,
  agents: AgentNames,
): ToolRenderers {
  const own = tool ?? next;
  const { renderCall, renderResult } = own ?? {};
  const drawsItsFrame = own?.renderShell === "self";
  const [, server, serverTool] = MCP_TOOL.exec(name) ?? [];
  const label = tool?.label ?? (server ? `${server}:${serverTool}` : name);
  const frame = (margin: () => Margin, inner: Component): Component =>
    drawsItsFrame ? inner : new Framed(margin, inner);
  // A tool's own renderer gets only safe text, and its own component back.
  const forOwn = <C extends { args: unknown; lastComponent: Component | undefined }>(context: C): C => ({
    ...context,
    args: plainData(context.args),
    lastComponent: context.lastComponent instanceof Framed ? context.lastComponent.inner : context.lastComponent,
  });

  // pi answers a renderer that throws by printing the call as it came, escape sequences included.
  // One may throw on arguments that nothing has validated yet, and the plain row then stands in.
  return {
    renderShell: "self",
    renderCall(args, theme, context) {
      const { expanded } = context;
      const row = rowOf(context.state);
      row.folds = HIDDEN.has(name) && !expanded ? "none" : undefined;
      const margin = (): Margin => titleMargin(theme, context, row.isUnanswered);
      const inner = attempt(() => renderCall?.(plainData(args), theme, forOwn(context)));
      if (inner) return frame(margin, inner);
      const title = cached((width) => {
        const subject = subjectOf(tool, args, expanded);
        const heading = { label, subject: agents.get(subject) ?? subject, badge: row.badge };
        return inset(margin(), width, (room) => titleRows(theme, heading, expanded, room));
      });
      return titleOfRun(row, title, theme, context);
    },
    renderResult(result, options, theme, context) {
      const row = rowOf(context.state);
      const { args, expanded } = context;
      const { agentId } = isObject(result.details) ? result.details : {};
      const { description } = isObject(args) ? args : {};
      if (typeof agentId === "string" && typeof description === "string") agents.set(agentId, description);
      row.isUnanswered = isUnanswered(result.details);
      row.badge = badgeOf(theme, result.details, context);
      const margin = resultMargin(theme, context);
      const inner = attempt(() => renderResult?.(plainData(result), options, theme, forOwn(context)));
      if (inner) return frame(() => margin, inner);
      row.folds = expanded || renderCall ? undefined : foldOf(name, result, context);
      row.subject = row.folds && subjectOf(tool, args, false);
      const body = cached((width) => {
        const outcome = outcomeOf(name, result, context);
        // A diff's numbers are margin enough.
        const { rest } = titleMargin(theme, context);
        const around = outcome.kind === "change" ? { first: rest, rest } : margin;
        return inset(around, width, (room) => outcomeRows(theme, outcome, context, room));
      });
      return { ...body, render: (width) => (!row.folds || runOf(row).length === 1 ? body.render(width) : NOTHING) };
    },
  };
}

/** The first row of a run speaks for all of it. */
function titleOfRun(row: Row, title: Component, theme: Theme, state: RowState): Component {
  let summary: { size: number; component: Component } | undefined;
  return {
    render(width) {
      const run = runOf(row);
      if (run.length < 2) return run.length === 1 ? title.render(width) : NOTHING;
      if (summary?.size !== run.length) {
        const [text, hint] = [describeRun(run), `  (${keyLabel("app.tools.expand")})`];
        const rows = (room: number): string[] =>
          text.length + hint.length > room ? wrap(text, room) : [text + theme.fg("dim", hint)];
        const component = cached((width) => inset(titleMargin(theme, state), width, rows));
        summary = { size: run.length, component };
      }
      return summary.component.render(width);
    },
    invalidate() {
      title.invalidate();
      summary = undefined;
    },
  };
}

function subjectOf(tool: Tool | undefined, args: unknown, expanded: boolean): string {
  if (!isObject(args) || Object.keys(args).length === 0) return attempt(() => tool?.subject?.({})) ?? "";
  if (!tool) return expanded ? outline(args).join("\n") : argumentSummary(args);
  const subject = attempt(() => tool.subject?.(args));
  return typeof subject === "string" ? subject : "";
}

/** A tool's own component inside the row's margin. It may change by itself, so it is asked in every frame. */
class Framed implements Component {
  readonly inner: Component;
  private readonly margin: () => Margin;
  private last: { width: number; source: readonly string[]; lines: string[] } | undefined;

  constructor(margin: () => Margin, inner: Component) {
    this.margin = margin;
    this.inner = inner;
  }

  render(width: number): string[] {
    const margin = this.margin();
    const source = this.inner.render(Math.max(1, width - margin.rest.length - 1));
    const { last } = this;
    const isSame = last?.source.length === source.length && source.every((line, at) => line === last.source[at]);
    if (isSame && last.width === width) return last.lines;
    const lines = inset(margin, width, () => source).map((line) => fit(line, width));
    this.last = { width, source: [...source], lines };
    return lines;
  }

  invalidate(): void {
    this.inner.invalidate();
  }
}
