// `npm run soak -- [--seed N] [--rounds N] [--file-limit]` exits 1 if a promise is broken, and 2 for a bad flag.
import { Command, InvalidArgumentError } from "commander";
import { ensureBundle } from "../../bin/launcher/bundle.cjs";
import { isOnSmallDisk, runOnSmallDisk } from "./disk.ts";
import { describeRun, planRound } from "./plan.ts";
import { playRound, type RoundResult } from "./round.ts";

function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

const { seed, rounds, fileLimit, boxed } = new Command("npm run soak --")
  .option("--seed <number>", "The seed of the first round. Each round takes the next", count, 1)
  .option("--rounds <number>", "How many sessions to strain", count, 20)
  .option("--file-limit", "Stand in for a full disk with a limit on file size, even where bubblewrap works")
  .option("--boxed", "What the soak passes to itself inside bubblewrap")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts<{ seed: number; rounds: number; fileLimit?: true; boxed?: true }>();

if (!boxed) await ensureBundle();
const status = boxed || fileLimit ? undefined : runOnSmallDisk([...process.argv, "--boxed"]);
if (status !== undefined) process.exit(status);

console.log(`A full disk is ${isOnSmallDisk() ? "a small tmpfs, filled" : "a limit on file size"}.`);
const results: RoundResult[] = [];
for (let each = seed; each < seed + rounds; each++) {
  const round = await planRound(each);
  const result = await playRound(round, boxed === true);
  results.push(result);
  const verdict = result.problems.length > 0 ? "FAILED" : "ok";
  console.log(`Seed ${each} ${verdict}: ${round.model}; ${round.runs.map(describeRun).join("; ")}`);
  if (result.problems.length === 0) continue;
  for (const problem of result.problems) console.log(`  ${problem}`);
  console.log(`  Repeat it: npm run soak -- --seed ${each} --rounds 1${isOnSmallDisk() ? "" : " --file-limit"}`);
  process.exitCode = 1;
}

const runs = results.reduce((sum, result) => sum + result.runs, 0);
const met = (kind: string): number => results.flatMap(({ struck }) => struck).filter((each) => each === kind).length;
const failed = results.filter(({ problems }) => problems.length > 0).length;
console.log(
  `\n${failed} of ${rounds} rounds failed, in ${process.uptime().toFixed(0)} s. Of ${runs} runs, ${met("provider")} met ` +
    `a failing provider, ${met("disk")} a full disk and ${met("signal")} a signal.`,
);
