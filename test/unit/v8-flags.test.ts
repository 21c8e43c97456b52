import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY } from "../support/index.ts";

const MB = 1024 * 1024;

/** In a Node of its own, since flags belong to the process. `churn` makes objects that outlive a collection. */
function evaluate(code: string): unknown {
  const script = `
    const { bePatient, fitYoungGeneration, withDefaults } = require(process.argv[1]);
    const v8 = require("node:v8");
    const young = () => v8.getHeapSpaceStatistics().find((space) => space.space_name === "new_space").space_size;
    function churn(requestBytes) {
      const kept = [];
      let largest = 0;
      for (let request = 0; request < 300; request++) {
        fitYoungGeneration(requestBytes);
        kept.push(Array.from({ length: 10_000 }, (_, n) => ({ n })));
        largest = Math.max(largest, young());
      }
      return largest;
    }
    const tag = v8.cachedDataVersionTag();
    bePatient();
    console.log(JSON.stringify(${code}));`;
  const flags = join(REPOSITORY, "bin/launcher/v8-flags.cjs");
  return JSON.parse(execFileSync(process.execPath, ["-e", script, flags], { encoding: "utf8" }));
}

test("the young generation stays small while requests are, and grows with them", () => {
  const [small, large] = evaluate(`[churn(10_000), churn(${MB})]`) as number[];
  expect(small).toBeLessThanOrEqual(16 * MB);
  expect(large).toBeGreaterThan(16 * MB);
});

test("code caches are made under V8's own flags, whatever is set at the time", () => {
  const tags = "(churn(0), [v8.cachedDataVersionTag() === tag, withDefaults(v8.cachedDataVersionTag) === tag])";
  expect(evaluate(tags)).toEqual([false, true]);
});
