export interface Measurement {
  readonly label: string;
  readonly unit: string;
  readonly value: number;
  /** What `value` is compared with, measured in the same run: stock pi, unless the label names something else. */
  readonly baseline?: number;
  /** The most that `value`, or its ratio to `baseline`, may be. */
  readonly budget?: { readonly value: number } | { readonly ratio: number };
}

/** What each file in `scripts/bench/` exports as `measure`. */
export type Scenario = () => Promise<Measurement[]>;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export type Pair = Required<Pick<Measurement, "value" | "baseline">>;

/**
 * Of rounds that each measured both sides, the one with the median ratio. A machine's speed changes between rounds, so
 * the medians of the two sides could come from a quick spell and a slow one.
 */
export function medianRound(rounds: readonly Pair[]): Pair {
  const sorted = rounds.toSorted((a, b) => a.value / a.baseline - b.value / b.baseline);
  return sorted[Math.floor(sorted.length / 2)] ?? { value: Number.NaN, baseline: Number.NaN };
}

export function isWithinBudget({ value, baseline = Number.NaN, budget }: Measurement): boolean {
  if (!budget) return true;
  return "ratio" in budget ? value / baseline <= budget.ratio : value <= budget.value;
}
