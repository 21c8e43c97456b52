import { readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { toClaudeResponse } from "../../extensions/core/claude-response.ts";
import { call, calls, say, setup, UNGATED } from "../support/index.ts";

test("grep, find and ls take either product's arguments", async () => {
  const cases: [string, Record<string, unknown>, unknown][] = [
    ["grep", { pattern: "hit$" }, ".dot:1:hit\nsrc/a.ts:2:hit"],
    ["grep", { pattern: "hit", "-i": true, "-n": true, glob: "*.js" }, "src/b.js:1:HIT"],
    ["grep", { pattern: "hit", "-C": 1, path: "src/a.ts" }, "src/a.ts-1-one\nsrc/a.ts:2:hit\nsrc/a.ts-3---x("],
    ["grep", { pattern: "--x(", literal: true, output_mode: "files_with_matches", glob: "**/*" }, "src/a.ts"],
    ["grep", { pattern: "e.+hit", multiline: true, type: "ts", output_mode: "count" }, "src/a.ts:1"],
    ["grep", { pattern: "hit", head_limit: 1 }, expect.stringMatching(/^\.dot:1:hit\n\n.*offset=1/)],
    ["grep", { pattern: "(" }, expect.stringContaining("unclosed group")],
    ["find", { pattern: "*.{ts,js}" }, "src/a.ts\nsrc/b.js"],
    ["find", { pattern: "../*.js", path: "src/x" }, "src/b.js"],
    ["find", { pattern: "*.rs" }, "No files found."],
    ["ls", { path: "src" }, "a.ts\nb.js"],
  ];
  const t = await setup({
    args: UNGATED,
    files: {
      "src/a.ts": "one\r\nhit\r\n--x(\r\n",
      "src/b.js": "HIT",
      ".dot": "hit",
      "out/c.ts": "hit --x(",
      ".gitignore": "out",
    },
    script: [
      call("tool_search", { query: "select:grep,find,ls" }),
      calls(...cases.map(([name, input]) => call(name, input))),
      say("Done."),
    ],
  });
  await t.print("Go");
  expect(t.model.last.results.slice(1).map(({ text }) => text)).toEqual(cases.map(([, , expected]) => expected));
});

test("grep, find and ls leave out what a Read rule denies, also behind a link", async () => {
  const t = await setup({
    settings: { permissions: { deny: ["Read(./.env)", "Read(./src/private/**)"] } },
    files: { ".env": "key=1", "src/private/b.txt": "key=2", "src/a.txt": "key=3" },
    script: [
      call("tool_search", { query: "select:grep,find,ls" }),
      calls(
        call("grep", { pattern: "key" }),
        call("grep", { pattern: "key", path: "link", output_mode: "count" }),
        call("find", { pattern: "**/*" }),
        call("ls", {}),
        call("grep", { pattern: "key", path: ".env" }),
      ),
      say("Done."),
    ],
  });
  symlinkSync("src", t.path("link"));
  await t.print("Go");
  expect(t.model.last.results.slice(1).map(({ text }) => text)).toEqual([
    "src/a.txt:1:key=3",
    "link/a.txt:1",
    "src/a.txt",
    "link@\nsrc/",
    expect.stringContaining("Read(./.env)"),
  ]);
});

test("a notebook is read as cells and changed under the file guards", async () => {
  const sample = readFileSync(new URL("../fixtures/sample.ipynb", import.meta.url), "utf8");
  const change = () => call("notebook_edit", { notebook_path: "n.ipynb", cell_id: "intro", new_source: "# Tea\ntext" });
  const t = await setup({
    args: UNGATED,
    files: { "n.ipynb": sample },
    script: [
      call("tool_search", { query: "select:notebook_edit" }),
      calls(
        change(),
        call("read", { path: "n.ipynb" }),
        call("edit", { path: "n.ipynb", oldText: "text", newText: "" }),
        change(),
      ),
      say("Done."),
    ],
  });
  await t.print("Go");
  expect(t.model.last.results.slice(1).map(({ text }) => text)).toEqual(
    ["not been read", 'id="intro"', "with notebook_edit", "Updated"].map((text) => expect.stringContaining(text)),
  );
  expect(t.read("n.ipynb")).toBe(sample.replace("Café", "Tea"));
  const [diff] = t.sessions().flatMap((entries) => entries.flatMap(({ message }) => message?.details?.diff ?? []));
  expect(diff).toMatch(/^ 1 # %% \[markdown\] intro\n-2 # Café\n\+2 # Tea\n/);
});

test("results convert to Claude Code's responses", async () => {
  const inputs = {
    write: { path: "a", content: "1\n2\n" },
    read: { path: "a", limit: 1 },
    edit: { path: "a", edits: [{ oldText: "2", newText: "3" }] },
  };
  const script = [calls(...Object.entries(inputs).map(([name, input]) => call(name, input))), say("Done.")];
  const t = await setup({ args: UNGATED, script });
  const ends = (await t.json("Go")).events.filter(({ type }) => type === "tool_execution_end");
  const filePath = t.path("a");
  expect(ends.map(({ toolName, result }) => toClaudeResponse(toolName, inputs[toolName], result))).toMatchObject([
    { type: "create", filePath, content: "1\n2\n", originalFile: null, structuredPatch: [] },
    { type: "text", file: { filePath, content: "1", numLines: 1, startLine: 1, totalLines: 2 } },
    { filePath, oldString: "2", originalFile: "1\n2\n", structuredPatch: [{ oldStart: 1, lines: [" 1", "-2", "+3"] }] },
  ]);
});
