import { expect, test } from "vitest";
import { modelAlias, resolveAlias } from "#core/models";
import { requestedDelay } from "#core/retry-after";

test.each([
  [
    ["claude-3-7-sonnet-20250219", "claude-sonnet-4-20250514", "claude-sonnet-4-5", "claude-opus-5"],
    "claude-sonnet-4-5",
  ],
  [["claude-sonnet-4-10-20270101", "claude-sonnet-4-9", "claude-sonnet-4-10"], "claude-sonnet-4-10"],
  [["anthropic/claude-sonnet-4.6", "anthropic/claude-sonnet-5"], "anthropic/claude-sonnet-5"],
  [["us.anthropic.claude-sonnet-4-20250514-v1:0", "us.anthropic.claude-sonnet-4-6"], "us.anthropic.claude-sonnet-4-6"],
  [["gpt-5.4", "sonnet-poet-7b"], undefined],
])("sonnet among %j is %s", (ids, expected) => {
  const models = [...ids.map((id) => ({ id, provider: "here" })), { id: "claude-sonnet-9", provider: "elsewhere" }];
  expect(resolveAlias("sonnet", "here", models)?.id).toBe(expected);
});

test("aliases", () => {
  expect(["Opus", "sonnet[1m]", "claude-haiku-4-5"].map(modelAlias)).toEqual(["opus", "sonnet", undefined]);
});

test.each([
  [{ "retry-after": "20" }, 20_000],
  [{ "retry-after": "20", "retry-after-ms": "150" }, 150],
  [{ "retry-after": "Thu, 01 Jan 1970 00:01:00 GMT" }, 59_000],
  [{ "retry-after": "soon" }, undefined],
  [{}, undefined],
])("the headers %j ask for %s ms", (headers, delay) => expect(requestedDelay(headers, 1000)).toBe(delay));
