import { expect, test } from "vitest";
import { wrapIndented } from "../../../extensions/ui/layout.ts";

test("an indented line keeps its indent as it wraps, while there is room", () => {
  expect(wrapIndented("Hooks\n\n  one two three", 10)).toEqual(["Hooks", "", "  one two", "  three"]);
  expect(wrapIndented("      one two three", 10)).toEqual(["      one", "two three"]);
});
