import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { together } from "#core/together";

function counting() {
  let looks = 0;
  return together((folder: string) => `${folder} ${++looks}`);
}

test("those who ask the same at once get one look", async () => {
  const look = counting();
  expect([look("a"), await Promise.resolve("a").then(look), look("b")]).toEqual(["a 1", "a 1", "b 2"]);
});

test("an answer is not kept once the event loop has turned", async () => {
  const look = counting();
  look("a");
  await nextTurn();
  expect(look("a")).toBe("a 2");
});
