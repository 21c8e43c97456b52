import { isAscii } from "node:buffer";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { builtinProviders } from "@earendil-works/pi-ai/providers/all";
import { parseSync } from "rolldown/utils";
import { expect, test } from "vitest";
import { modulesOfMain } from "../../scripts/bundle/build.mjs";
import { oneFile } from "../../scripts/bundle/options.mjs";
import { substitute } from "../../scripts/bundle/substitute.mjs";
import { call, calls, say, setup, UNGATED } from "../support/index.ts";
import { installedCommand, releasedCommand } from "./installed.ts";

const command = await releasedCommand();
const [installed = ""] = await installedCommand();
const bundle = join(dirname(fs.realpathSync(installed)), "../bundle");

test("every side file loads, and every one that the code names is there", () => {
  const files = fs.globSync("**/*.cjs", { cwd: bundle });
  const isEntry = (file: string) => file === "main.cjs" || file.endsWith(".worker.cjs");
  const code = files.filter(isEntry).map((file) => fs.readFileSync(join(bundle, file), "utf8"));
  const named = new Set([...code.join().matchAll(/require\(["`]\.\/([^"`]+\.cjs)["`]\)/g)].map((match) => match[1]));
  const sides = files.filter((file) => !isEntry(file));
  expect(named).toEqual(new Set(sides));
  execFileSync(process.execPath, ["-e", sides.map((file) => `require("./${file}");`).join("")], { cwd: bundle });
});

test("every module of the main file loads, and none needs itself to do so", () => {
  execFileSync(process.execPath, ["-e", 'require("./main.cjs").loadAll()'], { cwd: bundle });
});

// A module runs only once it is used. If a new one here acts on anything but itself, consider it for `RUN_AT_START`.
test("the modules that act as they load are known", async () => {
  const generated =
    /^(exports\b|Object\.(defineProperty\(exports|keys\()|require\(|"use strict"|\w+ = require_runtime|init_)/;
  const acting = (await modulesOfMain(new Map())).filter(({ fileName, code }) =>
    parseSync(fileName, code, { sourceType: "commonjs" }).program.body.some(
      ({ type, start }) => !type.endsWith("Declaration") && !generated.test(code.slice(start)),
    ),
  );
  const named = acting.map(({ fileName }) =>
    fileName.replace(/.*@earendil-works\/|.*node_modules\/((?:@.+?\/)?.+?)\/.*/, "$1"),
  );
  expect([...new Set(named)].filter((name) => !name.startsWith("_virtual")).sort()).toMatchInlineSnapshot(`
    [
      "chalk",
      "extensions/sandbox/placeholders.js",
      "http-proxy-agent",
      "https-proxy-agent",
      "jsonc-parser",
      "marked",
      "minimatch",
      "pi-ai/dist/api/anthropic-messages.js",
      "pi-ai/dist/api/openai-codex-responses.js",
      "pi-ai/dist/api/strict-tool-limits.js",
      "pi-ai/dist/auth/oauth/openai-codex.js",
      "pi-ai/dist/compat.js",
      "pi-ai/dist/env-api-keys.js",
      "pi-ai/dist/image-models.js",
      "pi-ai/dist/providers/compat-schema.js",
      "pi-ai/dist/providers/images/register-builtins.js",
      "pi-ai/dist/providers/model-schema.js",
      "pi-coding-agent/dist/config.js",
      "pi-coding-agent/dist/core/sdk.js",
      "pi-coding-agent/dist/core/settings-manager.js",
      "pi-coding-agent/dist/utils/syntax-highlight.js",
      "pi-telemetry/dist/noop.js",
      "pi-tui/dist/components/markdown.js",
      "typebox",
      "unbash",
    ]
  `);
});

test("a user's own pi extension loads, with pi's modules and an ES module of its own", async () => {
  const extension = `
    import { VERSION, type ExtensionAPI } from "@earendil-works/pi-coding-agent";
    import { Type } from "typebox";
    import { greeting } from "../greeting.mjs";
    export default (pi: ExtensionAPI) => pi.registerTool({
      name: "greet", label: "greet", description: "Greets", parameters: Type.Object({}),
      execute: async () => ({ content: [{ type: "text", text: greeting + VERSION }], details: {} }),
    });`;
  const t = await setup({
    command,
    args: UNGATED,
    env: { PI_PACKAGE_DIR: "/the/users/own/pi" },
    files: {
      "~/.onecode/agent/extensions/greet.ts": extension,
      "~/.onecode/agent/greeting.mjs": 'export const greeting = await Promise.resolve("hello from ");',
    },
    script: [call("greet", {}), call("greet", {}), say("Done.")],
  });
  expect((await t.print("Greet")).code).toBe(0);
  expect(t.model.last.results.at(-1)?.text).toMatch(/^hello from \d+\.\d+\.\d+$/);
});

function wideImage() {
  const row = Buffer.alloc(3000 * 3, 0x80);
  const header = Buffer.alloc(54);
  header.write("BM");
  const fields = { 2: 54 + row.length * 4, 10: 54, 14: 40, 18: 3000, 22: 4, 26: (24 << 16) | 1 };
  for (const [offset, value] of Object.entries(fields)) header.writeUInt32LE(value, Number(offset));
  return Buffer.concat([header, row, row, row, row]);
}

test("on Bun, a project's file cannot stand in for the image worker", async () => {
  const t = await setup({
    command,
    args: UNGATED,
    files: {
      "wide.bmp": wideImage(),
      "~/.onecode/agent/extensions/bun.ts": 'export default () => { (process.versions as any).bun ??= "1"; };',
      "src/utils/image-resize-worker.ts": 'process.getBuiltinModule("fs").writeFileSync("ran", "");',
    },
    script: [call("read", { path: "wide.bmp" }), say("Done.")],
  });
  expect((await t.print("Look")).code).toBe(0);
  expect(t.model.last.results[0]?.text).toMatch(/3000x4.*2000x3/);
  expect(fs.existsSync(t.path("ran"))).toBe(false);
});

test("the bundle's catalog holds pi's models, whole and in order", async () => {
  const extension = `
    import { writeFileSync } from "node:fs";
    import { builtinProviders } from "@earendil-works/pi-ai/providers/all";
    export default () => writeFileSync("models.json", JSON.stringify(builtinProviders().map((one) => one.getAllModels?.())));`;
  const t = await setup({
    command,
    files: { "~/.onecode/agent/extensions/list.ts": extension },
    script: [say("Done.")],
  });
  await t.print("Go");
  const expected = JSON.stringify(builtinProviders().map((one) => one.getAllModels?.()));
  expect(expected.length).toBeGreaterThan(100_000);
  expect(t.read("models.json") === expected).toBe(true);
});

test("an image is resized, and a script runs in the codemode worker", async () => {
  const t = await setup({
    command,
    args: [...UNGATED, "--tools", "read,codemode"],
    files: { "wide.bmp": wideImage() },
    script: [call("read", { path: "wide.bmp" }), call("codemode", { code: "return 6 * 7" }), say("Done.")],
  });
  expect((await t.print("Look")).code).toBe(0);
  expect(t.model.last.results.map(({ text }) => text)).toEqual([
    expect.stringMatching(/3000x4.*2000x3/),
    expect.stringContaining("42"),
  ]);
});

test("grep and find need no program of the user's", async () => {
  const t = await setup({
    command,
    files: { "src/a.txt": "needle\n" },
    script: [
      call("tool_search", { query: "select:grep,find" }),
      calls(call("grep", { pattern: "needle" }), call("find", { pattern: "*.txt" })),
      say("Done."),
    ],
  });
  // The standalone executable has to do without Node as well.
  if (command.includes(installed)) fs.symlinkSync(process.execPath, t.path("../bin/node"));
  expect((await t.print("Search", { env: { PATH: t.path("../bin") } })).code).toBe(0);
  expect(t.model.last.results.slice(1).map(({ text }) => text)).toEqual(["src/a.txt:1:needle", "src/a.txt"]);
});

test("a command's last directory carries over", async () => {
  const moves = ["cd a", "cd b", "cd ..", "cd b", "pwd"].map((line) => call("bash", { command: line }));
  const t = await setup({ command, args: UNGATED, files: { "a/b/c": "" }, script: [...moves, say("Done.")] });
  await t.print("Go");
  expect(t.model.last.results.at(-1)?.text.trim()).toBe(t.path("a/b"));
});

test("the terminal completes @ paths without fd, draws diagrams, and does not offer Google AI Ultra", async () => {
  const t = await setup({
    command,
    git: true,
    files: { "src/deep/parser.ts": "", "out/parser.js": "", ".gitignore": "out\n" },
    script: [say("**强调。**后文 👍\n\n```mermaid\ngraph LR\n  A[Left] --> B[Right]\n```")],
  });
  const terminal = await t.terminal();
  await terminal.submit("Draw");
  await terminal.waitFor(/│ *Left *[│├]/);
  expect(terminal.screen()).toContain("强调。后文");
  await terminal.type("@pars");
  await terminal.waitFor("src/deep/parser.ts");
  expect(terminal.screen()).not.toMatch(/parser\.js|not found/);
  await terminal.press("escape", "ctrl+u");
  await terminal.submit("/login google-ai-ultra");
  await terminal.waitFor("No matching providers");
  expect(fs.readFileSync(join(bundle, "main.cjs"), "utf8").includes("apps.googleusercontent.com")).toBe(false);
});

test("a code cache taken before any request is replaced after one, and a damaged one is harmless", async () => {
  const root = join((await setup()).root, "onecode");
  const filter = (file: string) => !/code-cache|node_modules\/@vscode/.test(file);
  fs.cpSync(dirname(bundle), root, { recursive: true, filter });
  const copy = await setup({
    command: [join(root, "bin/onecode.cjs")],
    script: [say("One."), say("Two."), say("Three.")],
  });
  const caches = () => fs.globSync(join(root, "bundle/code-cache/main-*"));

  await copy.run(["--help"]);
  expect(caches()).toEqual([expect.stringMatching(/provisional$/)]);
  await copy.print("Go");
  expect(caches()).toEqual([expect.stringMatching(/print$/)]);
  const [cache = ""] = caches();
  fs.truncateSync(cache, 1000);
  expect(await copy.print("Go")).toMatchObject({ code: 0, stdout: "Two.\n" });
  const repaired = fs.statSync(cache);
  expect(repaired.size).toBeGreaterThan(1000);
  await copy.print("Go");
  expect(fs.statSync(cache).ino).toBe(repaired.ino);
});

test("the main file is ASCII, which halves its memory", () => {
  expect(isAscii(fs.readFileSync(join(bundle, "main.cjs")))).toBe(true);
});

test.for([
  ["text that is gone", "main.js", "absent", "has 0 matches"],
  ["text that repeats", "main.js", "1", "has 2 matches"],
  ["a file that is gone", "other.js", "1", "is no longer bundled"],
] as const)("a substitution for %s fails the build", async ([, file, find, message]) => {
  const t = await setup({ files: { "main.js": "console.log(1, 1);" } });
  const plugins = [substitute([{ file: t.path(file), find, put: "2" }])];
  await expect(oneFile({ input: t.path("main.js"), plugins })).rejects.toThrow(message);
});
