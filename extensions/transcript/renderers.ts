import type { ToolRenderers } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import { isObject } from "#core/json";
import type { Tool } from "#core/tool";
import { cached } from "#ui/cached";
import { fit } from "#ui/layout";
import { argumentSummary, outline, plainData } from "./data.ts";
import { outcomeOf } from "./outcome.ts";
import { inset, type Margin, outcomeRows, resultMargin, titleMargin, titleRows } from "./row.ts";

const MCP_TOOL = /^mcp__(.+?)__(.+)$/s;

/** How a tool is drawn. `tool` is its definition if it is one of ours, and `next` is what pi would use. */
export function renderersFor(name: string, tool: Tool | undefined, next: ToolRenderers | undefined): ToolRenderers {
  const own = tool ?? next;
  const { renderCall, renderResult } = own ?? {};
  const drawsItsFrame = own?.renderShell === "self";
  const [, server, serverTool] = MCP_TOOL.exec(name) ?? [];
  const label = tool?.label ?? (server ? `${server}:${serverTool}` : name);
  const frame = (margin: Margin, inner: Component): Component => (drawsItsFrame ? inner : new Framed(margin, inner));
  // A tool's own renderer gets only safe text, and its own component back.
  const forOwn = <C extends { args: unknown; lastComponent: Component | undefined }>(context: C): C => ({
    ...context,
    args: plainData(context.args),
    lastComponent: context.lastComponent instanceof Framed ? context.lastComponent.inner : context.lastComponent,
  });

  // pi answers a renderer that throws by printing the call as it came, escape sequences included.
  return {
    renderShell: "self",
    renderCall(args, theme, context) {
      const margin = titleMargin(theme, context);
      const inner = attempt(() => renderCall?.(plainData(args), theme, forOwn(context)));
      if (inner) return frame(margin, inner);
      const { expanded } = context;
      return cached((width) =>
        inset(margin, width, (room) => titleRows(theme, label, subjectOf(tool, args, expanded), expanded, room)),
      );
    },
    renderResult(result, options, theme, context) {
      const margin = resultMargin(theme, context);
      const inner = attempt(() => renderResult?.(plainData(result), options, theme, forOwn(context)));
      if (inner) return frame(margin, inner);
      const outcome = outcomeOf(name, result, context);
      return cached((width) => inset(margin, width, (room) => outcomeRows(theme, outcome, context, room)));
    },
  };
}

function subjectOf(tool: Tool | undefined, args: unknown, expanded: boolean): string {
  if (!isObject(args) || Object.keys(args).length === 0) return attempt(() => tool?.subject?.({})) ?? "";
  if (!tool) return expanded ? outline(args).join("\n") : argumentSummary(args);
  const subject = attempt(() => tool.subject?.(args));
  return typeof subject === "string" ? subject : "";
}

/** Undefined if `draw` throws, as it may on arguments that nothing has validated yet. The plain row then stands in. */
function attempt<T>(draw: () => T): T | undefined {
  try {
    return draw();
  } catch {
    return undefined;
  }
}

/** A tool's own component inside the row's margin. It may change by itself, so it is asked in every frame. */
class Framed implements Component {
  readonly inner: Component;
  private readonly margin: Margin;
  private last: { width: number; source: readonly string[]; lines: string[] } | undefined;

  constructor(margin: Margin, inner: Component) {
    this.margin = margin;
    this.inner = inner;
  }

  render(width: number): string[] {
    const source = this.inner.render(Math.max(1, width - this.margin.rest.length - 1));
    const { last } = this;
    const isSame = last?.source.length === source.length && source.every((line, at) => line === last.source[at]);
    if (isSame && last.width === width) return last.lines;
    const lines = inset(this.margin, width, () => source).map((line) => fit(line, width));
    this.last = { width, source: [...source], lines };
    return lines;
  }

  invalidate(): void {
    this.inner.invalidate();
  }
}
