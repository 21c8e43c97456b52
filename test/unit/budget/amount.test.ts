import { expect, test } from "vitest";
import { dollars, parseAmount } from "../../../extensions/budget/amount.ts";

test("amounts are read strictly, and shown without losing small ones", () => {
  expect(["5", " $2.50 ", ".5"].map(parseAmount)).toEqual([5, 2.5, 0.5]);
  expect(["", "0", "-1", "1,5", "1e3", "5 euros", "Infinity"].flatMap((text) => parseAmount(text) ?? [])).toEqual([]);
  expect([0, 0.1, 0.0012, 0.3003, 12, 12.346].map(dollars).join(" ")).toBe("$0.00 $0.10 $0.0012 $0.3003 $12.00 $12.35");
});
