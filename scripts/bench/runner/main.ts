// `npm run bench -- [scenario...] [--peers] [--long] [--all]` exits 1 if a budget is broken or a scenario fails,
// and 2 for a name that is no scenario.
import { readdirSync, readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { availableParallelism, cpus, loadavg } from "node:os";
import { basename, join } from "node:path";
import { ensureBundle } from "../../../bin/launcher/bundle.cjs";
import { isWithinBudget, type Measurement, type Scenario } from "./scenario.ts";
import { amount, createTable, ratio } from "./table.ts";

/** These take minutes, so they run only when they are named, or with `--all`. */
const EXTRAS: Readonly<Record<string, () => Promise<Measurement[]>>> = {
  "--peers": async () => (await import("../peers/compare.ts")).comparePeers(),
  "--long": async () => (await import("../long-session.ts")).measureVeryLong(),
};

function cells(measurement: Measurement): string[] {
  const { label, unit, value, baseline, budget } = measurement;
  const limit = !budget ? "" : "ratio" in budget ? ratio(budget.ratio) : `${budget.value} ${unit}`;
  return [
    label,
    amount(value, unit),
    baseline === undefined ? "" : amount(baseline, unit),
    baseline === undefined ? "" : ratio(value / baseline),
    isWithinBudget(measurement) ? limit : `OVER ${limit}`,
  ];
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
const scenarios = readdirSync(folder).flatMap((file) => (file.endsWith(".ts") ? [basename(file, ".ts")] : []));
const known = [...scenarios, ...Object.keys(EXTRAS)];
const named = process.argv.slice(2);
const chosen = named.includes("--all") ? known : named.length > 0 ? named : scenarios;
const unknown = chosen.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no scenario named ${unknown}. Choose from: ${known.join(", ")}, --all.`);
  process.exit(2);
}

await ensureBundle();
const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${process.platform} ${process.arch}`;
console.log(`Node ${process.versions.node} on ${machine}. Load at the start: ${loadavg()[0]?.toFixed(1)}.\n`);
const printRow = createTable({ Scenario: 13, Figure: 68, onecode: 8, Baseline: 8, Ratio: 6, Budget: 11 });
for (const name of chosen) {
  try {
    const measure: Scenario = EXTRAS[name] ?? (await import(join(folder, `${name}.ts`))).measure;
    const measurements = await measure();
    for (const [index, measurement] of measurements.entries()) printRow([index ? "" : name, ...cells(measurement)]);
    if (!measurements.every(isWithinBudget)) process.exitCode = 1;
  } catch (error) {
    console.error(`The scenario ${name} failed.`, error);
    process.exitCode = 1;
  }
}
console.log(`\nThe run took ${process.uptime().toFixed(0)} s.`);
