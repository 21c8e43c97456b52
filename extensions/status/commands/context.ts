import { type ExtensionContext, estimateTokens, type ThemeColor } from "@earendil-works/pi-coding-agent";
import type { ContextUsage } from "#core/controls";
import type { Core } from "#core/core";
import { modelInUse } from "#core/models";
import { plainLine } from "#core/safe-text";
import { compactionDefaults } from "#core/window-scale";
import { formatPercent, formatTokens } from "#ui/format";
import { wrap } from "#ui/layout";
import type { Page, Paint } from "#ui/pages";

/** What can fill the window: its colour, and the letter that stands for it where there is none. */
const KINDS = {
  "System prompt": ["muted", "S"],
  Tools: ["syntaxKeyword", "T"],
  "MCP tools": ["syntaxVariable", "M"],
  "Instructions, notices": ["syntaxType", "I"],
  Summaries: ["error", "C"],
  "Your messages": ["success", "Y"],
  Replies: ["accent", "A"],
  "Tool results": ["warning", "R"],
} as const satisfies Record<string, readonly [ThemeColor, string]>;
type Kind = keyof typeof KINDS;

const KIND_OF_ROLE: Readonly<Record<string, Kind>> = {
  user: "Your messages",
  bashExecution: "Your messages",
  assistant: "Replies",
  toolResult: "Tool results",
  custom: "Instructions, notices",
  compactionSummary: "Summaries",
  branchSummary: "Summaries",
};

interface Piece {
  readonly kind: Kind;
  readonly tokens: number;
  readonly tool?: string;
}

interface Slice {
  readonly label: string;
  readonly tokens: number;
  readonly color: ThemeColor;
  readonly mark: string;
}

const CHARS_PER_TOKEN = 4;
const CELLS = 100;
const LABEL = 22;
/** From this width on, the legend stands beside the grid. */
const BESIDE = 62;

interface Measured extends ContextUsage {
  /** Whether `used` is the provider's count. */
  readonly isCounted: boolean;
  readonly parts: readonly { readonly label: Kind; readonly tokens: number }[];
  readonly pieces: readonly Piece[];
}

/** Undefined without a model. */
export function measureContext(core: Core, ctx: ExtensionContext): Measured | undefined {
  const model = modelInUse(ctx);
  const usage = ctx.getContextUsage();
  if (!model || !usage) return undefined;

  const window = usage.contextWindow;
  const { messages } = ctx.sessionManager.buildSessionProjection();
  const estimates = [
    ...fixedPieces(core, ctx),
    ...messages.flatMap((message): Piece[] => {
      const kind = KIND_OF_ROLE[message.role];
      return kind
        ? [{ kind, tokens: estimateTokens(message), tool: "toolName" in message ? message.toolName : undefined }]
        : [];
    }),
  ];
  const hasUsage = messages.some((message) => message.role === "assistant" && message.usage.totalTokens > 0);
  const counted = hasUsage ? usage.tokens : null;
  const used = counted ?? sum(estimates);
  const scale = used / Math.max(1, sum(estimates));
  const pieces = estimates.map((piece) => ({ ...piece, tokens: piece.tokens * scale }));
  const parts = (Object.keys(KINDS) as Kind[]).map((label) => ({
    label,
    tokens: sum(pieces.filter(({ kind }) => kind === label)),
  }));
  const reserved = Math.max(0, Math.min(window - used, reserve(core, `${model.provider}/${model.id}`, window)));
  return { window, used, reserved, parts, pieces, isCounted: counted !== null };
}

export function contextPage(core: Core, ctx: ExtensionContext): Page {
  const measured = measureContext(core, ctx);
  if (!measured) return { name: "Context", draw: () => ["There is no model. /login adds a provider."] };
  const { window, used, reserved, parts, pieces, isCounted } = measured;
  const hasColor = core.can.draw && !core.host.env.NO_COLOR;
  const filled = parts.map(({ label, tokens }): Slice => {
    const [color, letter] = KINDS[label];
    return { label, tokens, color, mark: hasColor ? "■" : letter };
  });
  const slices = [
    ...filled,
    { label: "Free", color: "dim", mark: "·", tokens: window - used - reserved } as const,
    { label: "Kept for compaction", color: "dim", mark: "□", tokens: reserved } as const,
  ].filter(({ tokens }) => tokens > 0);
  const largest = [
    ...Map.groupBy(
      pieces.filter(({ tool }) => tool),
      ({ tool }) => plainLine(tool ?? ""),
    ),
  ]
    .sort(([, a], [, b]) => sum(b) - sum(a))
    .slice(0, 3)
    .map(([tool, results]) => `${tool} ${formatTokens(sum(results))}`);
  const notes = [
    ...(largest.length > 0 ? [`Most results: ${largest.join(", ")}. /compact frees room.`] : []),
    isCounted ? "The total is the provider's; its parts are estimated." : "Estimated until the model next replies.",
  ];
  return {
    name: "Context",
    draw: (paint, width) => [
      ...wrap(
        `${paint.bold(formatTokens(used))} of ${formatTokens(window)} tokens (${formatPercent(used / window)})`,
        width,
      ),
      "",
      ...picture(paint, slices, window, width),
      "",
      ...notes.flatMap((note) => wrap(paint.fg("dim", note), width)),
    ],
  };
}

function fixedPieces({ pi }: Core, ctx: ExtensionContext): Piece[] {
  const active = new Set(pi.getActiveTools());
  const tools = pi.getAllTools().filter(({ name }) => active.has(name));
  return [
    { kind: "System prompt", tokens: ctx.getSystemPrompt().length / CHARS_PER_TOKEN },
    ...tools.map(
      ({ name, description, parameters }): Piece => ({
        kind: name.startsWith("mcp__") ? "MCP tools" : "Tools",
        tokens: JSON.stringify({ name, description, parameters }).length / CHARS_PER_TOKEN,
      }),
    ),
  ];
}

/** The tokens that must stay free, or pi compacts. */
function reserve({ pi }: Core, model: string, window: number): number {
  const { enabled, modelOverrides, reserveTokens } = pi.getSettings().compaction ?? {};
  if (enabled === false) return 0;
  return modelOverrides?.[model]?.reserveTokens ?? reserveTokens ?? compactionDefaults(window).reserveTokens;
}

function sum(pieces: readonly { tokens: number }[]): number {
  return pieces.reduce((total, { tokens }) => total + tokens, 0);
}

/** A grid with a cell for each hundredth of the window, and at least one for each slice, with its legend. */
function picture(paint: Paint, slices: readonly Slice[], window: number, width: number): string[] {
  const counts = slices.map(({ tokens }) => Math.max(1, Math.round((tokens / sum(slices)) * CELLS)));
  const excess = counts.reduce((total, count) => total + count, -CELLS);
  const largest = Math.max(...counts);
  const cells = counts
    .with(counts.indexOf(largest), largest - excess)
    .flatMap((count, index) => Array<Slice | undefined>(count).fill(slices[index]))
    .map((slice) => (slice ? paint.fg(slice.color, slice.mark) : ""));
  const grid = (columns: number, gap: string): string[] =>
    Array.from({ length: CELLS / columns }, (_, row) => cells.slice(row * columns, (row + 1) * columns).join(gap));
  const legend = slices.map(({ label, tokens, color, mark }) => {
    const share = paint.fg("dim", formatPercent(tokens / window).padStart(6));
    return `${paint.fg(color, mark)} ${label.padEnd(LABEL)}${formatTokens(tokens).padStart(5)}${share}`;
  });
  if (width < BESIDE) return [...grid(25, ""), ...legend];
  return grid(10, " ").map((row, index) => `${row}    ${legend[index] ?? ""}`.trimEnd());
}
