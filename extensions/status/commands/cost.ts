import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Charge, costOf, type Tokens, tokensOf } from "#core/charges";
import { plainLine } from "#core/safe-text";
import { formatCost, formatPercent, formatTokens } from "#ui/format";
import { fit, wrap } from "#ui/layout";
import type { Page, Paint } from "#ui/pages";
import { factsOf } from "../facts.ts";

const CELL = 9;
const MIN_NAME = 18;
/** In the order shown. A narrow terminal loses them from the end. */
const COLUMNS: readonly (readonly [heading: string, field: keyof Tokens])[] = [
  ["in", "input"],
  ["out", "output"],
  ["cached", "cacheRead"],
  ["written", "cacheWrite"],
];

export function costPage(ctx: ExtensionContext): Page {
  const facts = factsOf(ctx);
  const charges = facts.charges.filter(({ usage }) => usage.totalTokens > 0 || usage.cost.total > 0);
  const hits = facts.cacheHits === undefined ? "" : ` · ${formatPercent(facts.cacheHits)} of input from the cache`;
  const byModel = Map.groupBy(charges, ({ model }) => plainLine(model));
  const bySource = Map.groupBy(charges, ({ kind }) => plainLine(kind).replaceAll("_", " "));
  const nameWidth = Math.max(MIN_NAME, ...[...byModel.keys(), ...bySource.keys()].map((name) => name.length));
  return {
    name: "Cost",
    draw(paint, width) {
      if (charges.length === 0) return ["Nothing has been spent in this session."];
      return [
        ...wrap(`${paint.bold(formatCost(facts.cost))} in all${paint.fg("muted", hits)}`, width),
        "",
        ...table(paint, "By model", byModel, nameWidth, width),
        "",
        ...table(paint, "By source", bySource, nameWidth, width),
        "",
        ...wrap(paint.fg("dim", "At list prices. A subscription is billed differently."), width),
      ];
    },
  };
}

function table(paint: Paint, title: string, groups: Map<string, Charge[]>, nameWidth: number, width: number): string[] {
  const name = Math.max(1, Math.min(nameWidth, width - CELL));
  const columns = COLUMNS.slice(0, Math.max(0, Math.floor((width - name) / CELL) - 1));
  const cells = (texts: string[]): string => texts.map((text) => text.padStart(CELL)).join("");
  const rows = [...groups].sort(([, a], [, b]) => costOf(b) - costOf(a));
  return [
    paint.fg("muted", title.padEnd(name) + cells(["cost", ...columns.map(([heading]) => heading)])),
    ...rows.map(([label, charges]) => {
      const tokens = tokensOf(charges);
      const counts = cells(columns.map(([, field]) => formatTokens(tokens[field])));
      return fit(label.padEnd(name), name) + cells([formatCost(costOf(charges))]) + paint.fg("dim", counts);
    }),
  ];
}
