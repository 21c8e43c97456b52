import * as fc from "fast-check";

/** Checks a property on the same 300 cases each time. `FUZZ_RUNS` and `FUZZ_SEED` ask for more, or for others. */
export function holds<Values>(property: Parameters<typeof fc.assert<Values>>[0]): Promise<void> {
  const { FUZZ_RUNS = 300, FUZZ_SEED = 1 } = process.env;
  return fc.assert(property, { seed: Number(FUZZ_SEED), numRuns: Number(FUZZ_RUNS) });
}

/** Text joined from these pieces. */
export const textOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces) });

/** What could come of `JSON.parse`, the likely values most often. */
export const jsonOr = (...likely: unknown[]) =>
  fc.oneof({ arbitrary: fc.constantFrom(...likely), weight: 4 }, fc.jsonValue({ maxDepth: 2 }));
