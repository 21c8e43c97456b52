import { expect, test } from "vitest";
import {
  acceptClaudeArguments,
  claudeToolNames,
  fromClaudeInput,
  ownToolName,
  toClaudeInput,
} from "#core/claude-names";

test("tool names map both ways", () => {
  const names = ["Glob", "MULTIEDIT", "Task", "bash", "mcp__a__b", "constructor"];
  expect(names.map(ownToolName)).toEqual(["find", "edit", "Agent", "bash", undefined, undefined]);
  expect(["edit", "constructor"].map(claudeToolNames)).toEqual([["Edit", "MultiEdit"], ["constructor"]]);
});

test.each([
  ["read", { file_path: "a" }, { path: "a" }],
  ["read", { file_path: "a", path: "b" }, { path: "b" }],
  ["grep", { "-i": true, head_limit: 3 }, { ignoreCase: true, limit: 3 }],
  ["bash", { timeout: 5 }, { timeout: 5 }],
  ["edit", { old_string: "x", new_string: "" }, { edits: [{ oldText: "x", newText: "" }] }],
  ["edit", { edits: [{ old_string: "x", replace_all: true }, 7] }, { edits: [{ oldText: "x", replaceAll: true }, 7] }],
  ["mcp__a__b", { file_path: "a" }, { file_path: "a" }],
])("the model may give %s %j", (tool, given, ours) => {
  expect(acceptClaudeArguments(tool, given)).toEqual(ours);
});

const edit = (oldText: string) => ({ oldText, newText: "new", replaceAll: false });

test.each([
  ["bash", { command: "ls", timeout: 1.5 }, { timeout: 1500 }],
  ["write", { path: "/a", content: "" }, { file_path: "/a" }],
  ["edit", { path: "/a", edits: [edit("x")] }, { file_path: "/a", old_string: "x" }],
  ["edit", { path: "/a", edits: [edit("x"), edit("y")] }, { old_string: "x", edits: [{}, { old_string: "y" }] }],
])("a hook sees %s %j in Claude Code's form, and can hand it back", (tool, ours, theirs) => {
  expect(toClaudeInput(tool, ours)).toMatchObject(theirs);
  expect(fromClaudeInput(tool, toClaudeInput(tool, ours))).toEqual(ours);
});
