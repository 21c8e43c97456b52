import { expect, test } from "vitest";
import { parseLoop } from "../../../extensions/background/loop-command.ts";

test.each([
  ["5m check CI", { kind: "start", task: "check CI", intervalMs: 300_000 }],
  ["every 2 Hours /review", { kind: "start", task: "/review", intervalMs: 7_200_000 }],
  ["1h30m ping", { kind: "start", task: "ping", intervalMs: 5_400_000 }],
  ["5 more tests", { kind: "start", task: "5 more tests" }],
  ["stop flaky tests", { kind: "start", task: "stop flaky tests" }],
  [" status ", { kind: "status" }],
  ["stop", { kind: "stop" }],
  ["stop timer-1", { kind: "stop", id: "timer-1" }],
  ["", { kind: "invalid", problem: expect.stringContaining("Usage") }],
  ["5m", { kind: "invalid", problem: expect.stringContaining("Usage") }],
  ["0s spin", { kind: "invalid", problem: expect.stringContaining("between") }],
  ["9d later", { kind: "invalid", problem: expect.stringContaining("between") }],
  ["1s /loop 1s x", { kind: "invalid", problem: expect.stringContaining("cannot") }],
])("/loop %s", (args, expected) => {
  expect(parseLoop(args)).toEqual(expected);
});
