import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { listTypes } from "../../../extensions/subagents/listing.ts";
import { createPool } from "../../../extensions/subagents/pool.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function queue(limit: number, count: number) {
  const pool = createPool(() => limit);
  const stops = Array.from({ length: count }, () => new AbortController());
  const slots = stops.map(({ signal }) => pool.slot(signal));
  for (const slot of slots) void slot.hold();
  return { pool, stops, slots, working: () => slots.flatMap((slot, index) => (slot.isHeld() ? index : [])) };
}

test("queues in order, skips what was stopped, and lets a waiting parent back in first", () => {
  const { slots, stops, working } = queue(2, 5);
  stops[2]?.abort();
  slots[0]?.release();
  expect(working()).toEqual([1, 3]);
  void slots[0]?.hold();
  slots[1]?.release();
  expect(working()).toEqual([0, 3]);
});

test("a burst of rate limits pauses everyone and halves the pool once, and it grows back to its limit", () => {
  const { pool, slots, working } = queue(4, 8);
  pool.slowDown(5000);
  pool.slowDown(undefined);
  for (const slot of slots.slice(0, 4)) void slot.hold();
  vi.advanceTimersByTime(4999);
  expect(working()).toEqual([]);
  vi.advanceTimersByTime(1);
  expect(working()).toEqual([0, 1]);
  for (let success = 0; success < 5; success++) pool.speedUp();
  expect(working()).toEqual([0, 1, 2, 3]);
});

test.each([3, 100, 2000])("the listing of %i types keeps to its budget", (count) => {
  const types = Array.from({ length: count }, (_, n) => ({
    name: `t${n}`,
    description: "é\n".repeat(900),
    source: "",
  }));
  const listing = listTypes(types, 6000);
  expect(Buffer.byteLength(listing)).toBeLessThanOrEqual(6000);
  expect(listing).toMatch(count > 100 ? /\d+ more: see list_agents/ : `- t${count - 1}`);
});
