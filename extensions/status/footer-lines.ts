import { basename } from "node:path";
import { visibleWidth } from "@earendil-works/pi-tui";
import { formatCost, formatPercent } from "#ui/format";
import { fit } from "#ui/layout";
import type { Paint } from "#ui/pages";

/** What the footer says. Its text is safe for a terminal, and that of other code is already styled. */
export interface FooterView {
  readonly folder: string;
  readonly branch?: string;
  readonly model: string;
  readonly effort?: string;
  readonly mode?: string;
  readonly statuses: readonly string[];
  /** The share of the window. It is unknown between a compaction and the next reply. */
  readonly context?: number;
  readonly cost: number;
  readonly cacheHits?: number;
  /** The output of the user's `statusLine`, which stands in for the facts. */
  readonly custom?: readonly string[];
}

/** One way to word a fact. As room runs out, the wording with the lowest `worth` gives way to the fact's next one. */
type Wording = readonly [worth: number, text: string];
/** From the longest wording to the shortest. After the last, the fact is left out. */
type Fact = Wording[];

const CONTEXT_WARNING = 0.7;
const CONTEXT_ALARM = 0.9;

/** Where we are and with what model; then the mode, other statuses, and what the session has used. */
export function footerLines(view: FooterView, paint: Paint, width: number): string[] {
  const { folder, branch, model, effort, mode, statuses, custom } = view;
  const room = width - 2;
  const dim = (text: string): string => paint.fg("dim", text);
  const muted = (text: string): string => paint.fg("muted", text);
  const row = (left: Fact[], right: Fact[]): string => fitRow(left, right, dim(" · "), room);
  const place: Fact[] = [
    [
      [1, dim(folder)],
      [4, dim(basename(folder) || folder)],
    ],
    branch ? [[5, dim(branch)]] : [],
  ];
  const engine: Fact[] = [
    [
      [2, muted(model)],
      [9, muted(model.replace(/^.*\/|^claude-/, ""))],
    ],
    effort
      ? [
          [0, dim(`effort ${effort}`)],
          [3, dim(effort)],
        ]
      : [],
  ];
  const used = custom ? [] : usage(view, paint);
  const longest = [mode ?? "", ...statuses, ...used.map((fact) => fact[0]?.[1] ?? "")].join(" · ");
  const isRoomy = visibleWidth(longest) <= room;
  const states = [mode, ...(isRoomy ? statuses : [])].map((text): Fact => (text ? [[9, text]] : []));
  return [
    ...(custom ?? [row(place, engine)]),
    row(states, used),
    ...(isRoomy || statuses.length === 0 ? [] : [statuses.join(dim(" · "))]),
  ].map((line) => fit(` ${line}`, width));
}

function usage({ context, cost, cacheHits }: FooterView, paint: Paint): Fact[] {
  const share = context ?? 0;
  const tone = share >= CONTEXT_ALARM ? "error" : share >= CONTEXT_WARNING ? "warning" : "dim";
  const filled = (word: string): string => paint.fg(tone, `${formatPercent(share)}${word}`);
  return [
    context === undefined
      ? []
      : [
          [2, filled(" context")],
          [3, filled(" ctx")],
          [5, filled("")],
        ],
    [[4, paint.fg("dim", formatCost(cost))]],
    cacheHits === undefined ? [] : [[1, paint.fg("dim", `${formatPercent(cacheHits)} cached`)]],
  ];
}

/** Uses up the facts that it is given. */
function fitRow(left: Fact[], right: Fact[], separator: string, width: number): string {
  const join = (facts: Fact[]): string => facts.flatMap((fact) => fact[0]?.[1] ?? []).join(separator);
  for (;;) {
    const [start, end] = [join(left), join(right)];
    const gap = width - visibleWidth(start) - visibleWidth(end);
    const shown = [...left, ...right].filter((fact) => fact.length > 0);
    if (gap >= (start && end ? 2 : 0) || shown.flat().length <= 1) {
      return end ? start + " ".repeat(Math.max(0, gap)) + end : start;
    }
    shown.reduce((least, fact) => ((fact[0]?.[0] ?? 0) < (least[0]?.[0] ?? 0) ? fact : least)).shift();
  }
}
