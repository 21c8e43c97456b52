import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parseMarkdown } from "#core/config/frontmatter";
import { loadMarkdown } from "#core/config/markdown";
import { entriesFor, parseToolList } from "#core/config/tool-list";

const front = (lines: string) => parseMarkdown(`---\n${lines}\n---\nBody`).frontmatter;

function folder(files: Record<string, string | Buffer>) {
  const root = mkdtempSync(join(tmpdir(), "onecode-markdown-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

test.each([
  ["Use when: tests fail, as in #12", "Use when: tests fail, as in #12"],
  ['"Say \\"hi\\"\\nnow" # why', 'Say "hi"\nnow'],
  ['"caf\\xE9 \\U0001F600 in C:\\src, wr\\\n  apped\\\n  \\ here"', "café 😀 in C:\\src, wrapped here"],
  ["'It''s fine'", "It's fine"],
  ['"Quoted" at the start', '"Quoted" at the start'],
  [">-\n  one\n  two\n\n  three", "one two\nthree"],
  ["|\n  one\n    model: two", "one\n  model: two"],
  ["\n  one\n  two", "one two"],
  ["See\nExamples:\n<example>\nuser: hi\n</example>", "See Examples: <example> user: hi </example>"],
  ["See\ncontext: a user asks\ncontext: fork", "See context: a user asks"],
  ["[a] [b]", "[a] [b]"],
  ["null", undefined],
])("reads the description %j and keeps the limit after it", (written, text) => {
  const frontmatter = front(`description: ${written}\nTools: Read\ncolor: red`);
  expect([frontmatter.text("description"), frontmatter.words("tools")]).toEqual([text, ["Read"]]);
});

test.each([
  ["Read, Grep,Glob", ["Read", "Grep", "Glob"]],
  ["Read Grep # the safe ones", ["Read", "Grep"]],
  ['"Read, Grep"', ["Read", "Grep"]],
  ["[\"Read\", 'Bash(git add:*)',\n  Grep]", ["Read", "Bash(git add:*)", "Grep"]],
  ["\n  - Read # why\n  # - Write\n  - Agent(a, b)", ["Read", "Agent(a, b)"]],
  ["\n- Read\n- Grep", ["Read", "Grep"]],
  [">\n  Read,\n  Grep", ["Read", "Grep"]],
  ["Agent(a, b), Bash(echo it's), Read", ["Agent(a, b)", "Bash(echo it's)", "Read"]],
  [">Read", [">Read"]],
  ["*", ["*"]],
  ["[]", []],
  ["", undefined],
  ["null", undefined],
])("reads the tool list %j", (written, words) => {
  expect(front(`allowed-tools: ${written}\nname: x`).words("allowedTools")).toEqual(words);
});

test("reads flags, quoted text, globs and nested values", () => {
  const frontmatter = front("a: True\nb: '3' # why\npaths: src/*.{ts,js}, my docs/**\nhooks:\n  Stop:\n    - x: 1");
  expect([frontmatter.flag("a"), frontmatter.text("b"), frontmatter.text("c")]).toEqual([true, "3", undefined]);
  expect(frontmatter.list("paths")).toEqual(["src/*.{ts,js}", "my docs/**"]);
  expect(frontmatter.nested("hooks")).toBe("\n  Stop:\n    - x: 1");
});

test("understands old tool names, servers and wildcards", () => {
  const grants = (words: string[], tool: string) =>
    entriesFor(parseToolList(words), { name: tool }, "grant").length > 0;
  expect(parseToolList(["MultiEdit", "Task(a, b)"])).toEqual([{ name: "edit" }, { name: "Agent", specifier: "a, b" }]);
  const retired = { TodoWrite: "task_update", LS: "ls", BashOutput: "task_output", KillShell: "task_stop" };
  for (const [name, tool] of Object.entries(retired)) expect(grants([name], tool)).toBe(true);
  expect(grants(["All", "tools"], "bash")).toBe(true);
  expect(grants(["mcp__my-db"], "mcp__my_db__query")).toBe(true);
  expect(grants(["mcp__my"], "mcp__my_db__query")).toBe(false);
  expect(grants(["Unknown"], "bash")).toBe(false);
});

test("walks folders and links once, and names what it cannot use", () => {
  const root = folder({
    "a.md": "\ufeff---\r\nname: a\r\n---\r\nOne\r\n",
    "deep/b.MD": Buffer.from("\ufeff---\nname: b\n---\nTwo", "utf16le"),
    "open.md": "---\ntools: Read\nNo end",
    "plain.md": "Three\n\n---\n\nFour",
    "notes.txt": "",
  });
  symlinkSync(root, join(root, "deep/loop"));
  symlinkSync(join(root, "nowhere"), join(root, "gone.md"));
  const { resources, findings } = loadMarkdown(root, { area: "agents" });
  expect(resources.map(({ segments, frontmatter, body }) => [segments, frontmatter.text("name"), body])).toEqual([
    [["a"], "a", "One"],
    [["deep", "b"], "b", "Two"],
    [["plain"], undefined, "Three\n\n---\n\nFour"],
  ]);
  expect(findings.map(({ message }) => message.slice(root.length))).toEqual([
    "/gone.md is not used: it is a link that leads nowhere.",
    '/open.md is not used: its frontmatter has no closing "---" line.',
  ]);
  expect(loadMarkdown(join(root, "a.md/missing"), { area: "agents" })).toEqual({ resources: [], findings: [] });
});

test("finds one named file in each folder", () => {
  const root = folder({ "a/SKILL.md": "", "a/ref/SKILL.md": "", "a/more.md": "", "group/b/skill.md": "", "x.md": "" });
  const { resources } = loadMarkdown(root, { area: "skills", fileName: "SKILL.md" });
  expect(resources.map(({ segments }) => segments.join("/"))).toEqual(["a/SKILL", "group/b/skill"]);
});
