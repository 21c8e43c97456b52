// `npm run bench [-- <scenario>...]` exits 1 if a budget is broken, and 2 for a name that is no scenario.
import { readdirSync, readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { availableParallelism, loadavg } from "node:os";
import { basename, join } from "node:path";
import { ensureBundle } from "../../../bin/launcher/bundle.cjs";
import { isWithinBudget, type Measurement, type Scenario } from "./scenario.ts";

const LABEL_WIDTH = 44;
const CELL_WIDTH = 12;

function row(label: string, ...cells: string[]): string {
  return (label.padEnd(LABEL_WIDTH) + cells.map((cell) => cell.padStart(CELL_WIDTH)).join("")).trimEnd();
}

function describe(measurement: Measurement): string {
  const { label, unit, value, baseline, budget } = measurement;
  const amount = (number: number): string => `${number.toFixed(number < 100 ? 1 : 0)} ${unit}`;
  return row(
    `  ${label}`,
    amount(value),
    baseline === undefined ? "" : amount(baseline),
    baseline === undefined ? "" : (value / baseline).toFixed(2),
    !budget ? "" : "ratio" in budget ? budget.ratio.toFixed(2) : amount(budget.value),
    isWithinBudget(measurement) ? "" : "OVER",
  );
}

// A scenario may import onecode's source, which imports Markdown as text.
registerHooks({
  load: (url, context, next) =>
    url.endsWith(".md")
      ? {
          format: "module",
          source: `export default ${JSON.stringify(readFileSync(new URL(url), "utf8"))};`,
          shortCircuit: true,
        }
      : next(url, context),
});

const folder = join(import.meta.dirname, "..");
const known = readdirSync(folder).flatMap((file) => (file.endsWith(".ts") ? [basename(file, ".ts")] : []));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = chosen.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no scenario named ${unknown}. Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

await ensureBundle();
console.log(`Node ${process.versions.node}, ${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1)}\n`);
console.log(row("", "onecode", "baseline", "ratio", "budget"));
for (const name of chosen) {
  console.log(name);
  const { measure }: { measure: Scenario } = await import(join(folder, `${name}.ts`));
  const measurements = await measure();
  for (const measurement of measurements) console.log(describe(measurement));
  if (!measurements.every(isWithinBudget)) process.exitCode = 1;
}
