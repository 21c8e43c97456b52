import { Type } from "typebox";
import type { Setting } from "#core/config/settings";

export const MAX_BUDGET = {
  key: "maxBudgetUsd",
  // The lowest value counts, so a file can only tighten.
  reach: "any",
  schema: Type.Number({
    exclusiveMinimum: 0,
    description: "The most that a session may spend, in US dollars. The lowest of all files counts. Unset: no cap.",
  }),
} satisfies Setting;
