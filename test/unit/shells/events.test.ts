import { expect, test } from "vitest";
import { createEvents } from "../../../extensions/shells/events.ts";
import { timeoutMs } from "../../../extensions/shells/timeouts.ts";

test("lines are joined across chunks, cleaned and cut", () => {
  const events = createEvents();
  for (const chunk of ["on", "e\r\n\n\x1b[31mtwo\n", "x".repeat(9000), "\nrest"]) events.write(chunk);
  expect(events.take(0)).toEqual({ text: `one\ntwo\n${"x".repeat(499)}…`, count: 3, isTooNoisy: false });
  expect(events.take(0)).toBeUndefined();
  events.end();
  expect(events.take(0)?.text).toBe("rest");
});

test("a torrent is counted, not carried, and soon is too noisy; a trickle never is", () => {
  const noisyAfter = (text: string, gapMs: number) => {
    const events = createEvents();
    return Array.from({ length: 500 }).findIndex((_, round) => {
      events.write(text);
      const batch = events.take(round * gapMs);
      expect(batch?.text.length).toBeLessThan(200);
      return batch?.isTooNoisy;
    });
  };
  expect(noisyAfter("y\n".repeat(1000), 500)).toBe(5);
  expect(noisyAfter("build passed\n", 30_000)).toBe(-1);
});

test.each([
  [undefined, true, {}, 120_000],
  [0, true, {}, 120_000],
  [120_000, true, {}, 3_600_000],
  [7200, true, { BASH_MAX_TIMEOUT_MS: "9000000" }, 7_200_000],
  [undefined, true, { BASH_DEFAULT_TIMEOUT_MS: "junk" }, 120_000],
  [undefined, false, {}, undefined],
  [1e12, false, {}, 2 ** 31 - 1],
])("a timeout of %s s (foreground: %s, %j) is %s ms", (seconds, foreground, env, expected) => {
  expect(timeoutMs(seconds, foreground, env)).toBe(expected);
});
