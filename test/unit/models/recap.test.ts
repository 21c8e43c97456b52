import * as fc from "fast-check";
import { expect, test } from "vitest";
import { withinBudget } from "../../../extensions/models/recap.ts";

test("the first request and the newest survive, and a long one keeps both ends", () => {
  const requests = [`Start ${"x".repeat(5000)} end`, ...["a", "b", "c"].map((letter) => letter.repeat(200))];
  expect(withinBudget(requests, 1000)).toEqual([
    expect.stringMatching(/^Start x+\n\[…\]\nx+ end$/),
    undefined,
    requests[2],
    requests[3],
  ]);
});

test("what is kept fits the budget, and always has the first and the last request", async () => {
  const requests = fc.array(fc.string({ unit: "grapheme", minLength: 1, maxLength: 600, size: "max" }), {
    minLength: 1,
  });
  await fc.assert(
    fc.property(requests, fc.integer({ min: 200, max: 3000 }), (texts, budget) => {
      const kept = withinBudget(texts, budget);
      expect(kept.join("").length).toBeLessThanOrEqual(budget);
      expect(kept.join(" ").isWellFormed()).toBe(true);
      expect([kept[0], kept.at(-1)]).not.toContain(undefined);
    }),
    { seed: 11, numRuns: 60 },
  );
});
