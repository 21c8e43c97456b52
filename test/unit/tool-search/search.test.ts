import { expect, test } from "vitest";
import { labelsIn, listNew } from "../../../extensions/tool-search/listing.ts";
import { findTools } from "../../../extensions/tool-search/query.ts";

const tools = Object.entries({
  read: "Read a file.",
  find: "List paths that match a pattern.",
  web_fetch: "Download a page.",
  mcp__team_chat__send: "Send a message.",
  mcp__team_chat__history: "Earlier messages.",
  mcp__mail__send: "Send a message, not to a chat.",
}).map(([name, description]) => ({
  name,
  description,
  parameters: {},
  exposure: name === "read" ? "direct" : "deferred",
}));

test.each([
  ["select:Glob, WebFetch,find", ["find", "web_fetch"]],
  ["SELECT: mcp__team-chat__send select:read", ["mcp__team_chat__send", "read"]],
  ["Glob", ["find"]],
  ["glob things", ["find"]],
  ["download", ["web_fetch"]],
  ["+chat send", ["mcp__team_chat__send", "mcp__team_chat__history"]],
  ["+page", ["web_fetch"]],
  ["+chat +absent", []],
  ["(.*[", []],
])("%s finds %j", (query, names) => {
  expect(findTools(tools, query).tools.map(({ name }) => name)).toEqual(names);
});

const many = (prefix: string, length: number) => Array.from({ length }, (_, n) => ({ name: `${prefix}${n}` }));

test("the largest server gives way first, and nothing is announced twice", () => {
  const all = [...many("mcp__big__tool", 500), ...many("mcp__small__tool", 2), { name: "grep" }];
  const labels = labelsIn(listNew(all, new Set()));
  expect(labels).toEqual(["grep", "mcp__big__*", "mcp__small__tool0", "mcp__small__tool1"]);
  expect(listNew(all, new Set(labels))).toBeUndefined();
});

test("servers that arrive one by one share the budget, and ungrouped tools are cut", () => {
  const announced = new Set<string>();
  let total = 0;
  for (const { name } of many("mcp__server", 10)) {
    const listing = listNew(many(`${name}__operation`, 100), announced);
    for (const label of labelsIn(listing)) announced.add(label);
    total += listing.length;
  }
  expect(total).toBeLessThan(4096);
  expect(listNew(many("tool", 2000), new Set())).toMatch(/^.{2900,3200}search by keyword\)$/);
});
