import { appendFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { COMPACTABLE, call, say, setup, UNGATED } from "../support/index.ts";

/** Each test file says `MARK-name`; this gives the names that a text holds, in order. */
const marks = (text = "") => [...text.matchAll(/MARK-([\w-]+)/g)].map(([, name]) => name);
const memoryOf = (project: string) => `~/.claude/projects/${project.replace(/[^a-zA-Z0-9]/g, "-")}/memory`;

test("the hierarchy is sent once, in order, outside the system prompt, and to children", async () => {
  const t = await setup({
    git: true,
    files: {
      "~/.claude/CLAUDE.md": "MARK-user @~/mine.md",
      "~/mine.md": "MARK-mine",
      "~/.claude/rules/a.md": "MARK-user-rule",
      "~/.onecode/ONECODE.md": "MARK-own-user",
      "~/.claude/settings.json": { claudeMdExcludes: ["**/rules/excluded.md"] },
      "../CLAUDE.md": "MARK-ancestor",
      "ONECODE.md": "MARK-own",
      "CLAUDE.md": "\ufeffMARK-root\r\n<!-- MARK-comment -->\r\nSee @docs/1.md. `@docs/code.md` @missing.md",
      "AGENTS.md": "MARK-shadowed",
      ".claude/CLAUDE.md": "MARK-dot @../docs/1.md",
      ".claude/rules/deep/b.md": "---\nglobs: x\n---\nMARK-rule",
      ".claude/rules/excluded.md": "MARK-excluded",
      "CLAUDE.local.md": "MARK-local",
      "app/AGENTS.md": "MARK-agents",
      "docs/code.md": "MARK-code",
      ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`docs/${n}.md`, `MARK-${n} @${n + 1}.md @../CLAUDE.md`])),
    },
    script: [call("Agent", { description: "Look", prompt: "Child task" }), say("Done."), say("Done.")],
  });
  const child = t.model.route("Child task", [say("Seen.")]);
  await t.print("Go", { cwd: t.path("app") });
  const expected = "user mine user-rule ancestor root 1 2 3 4 dot rule local agents own-user own".split(" ");
  expect(marks(t.model.last.text)).toEqual(expected);
  expect(marks(child.last.text)).toEqual(expected);
  expect(marks(t.model.last.system + child.last.system)).toEqual([]);
  expect(t.model.last.text).toMatch(/Today is \w{3} \d{4}-\d\d-\d\d/);

  await t.print("Go", { args: ["--no-context-files"] });
  expect(marks(t.model.last.text + t.model.last.system)).toEqual([]);
  const { stdout } = await t.run(["doctor"]);
  expect(stdout).toMatch(/^ +AGENTS.md +ignored: there is a CLAUDE.md/m);
  expect(stdout).toMatch(/app\/AGENTS.md +used when its folder is touched/);
  expect(stdout).toMatch(/docs\/5.md +refused: imports go only 4 deep/);
  expect(stdout).toMatch(/settings.json claudeMdExcludes +used/);
});

test("nested files and scoped rules arrive once, survive compaction, and follow changes on resume", async () => {
  const t = await setup({
    args: UNGATED,
    piSettings: COMPACTABLE,
    files: {
      "CLAUDE.md": "MARK-root",
      "CLAUDE.local.md": "MARK-local",
      ".claude/rules/ts.md": "---\npaths: src/**/*.{ts,tsx}, other/*\n---\nMARK-ts",
      ".claude/rules/py.md": '---\npaths:\n  - "*.py"\n---\nMARK-py',
      "src/CLAUDE.md": "MARK-src",
      "src/a/x.tsx": "x",
      "lib/CLAUDE.local.md": "MARK-lib",
      "lib/y": "y",
    },
    script: [
      call("read", { path: "src/a/x.tsx" }),
      call("write", { path: "src/b.ts", content: "" }),
      call("bash", { command: "cd lib && cat y" }),
      ...["1", "2", "3", "4", "5"].map((text) => say(text)),
    ],
  });
  const rpc = t.rpc();
  await rpc.prompt("One");
  expect(t.model.requests.map(({ news }) => marks(news))).toEqual([["root", "local"], ["src", "ts"], [], ["lib"]]);
  await rpc.prompt("Two");
  await rpc.compact();
  await rpc.prompt("Three");
  expect(marks(t.model.last.text).sort()).toEqual(["lib", "local", "root", "src", "ts"]);
  expect(t.model.last.news).toContain("Today is");
  await rpc.finish();

  await t.print("Four", { args: ["--continue"] });
  expect(t.model.last.news).not.toContain("system-reminder");
  t.write({ "CLAUDE.md": "MARK-root2", "src/CLAUDE.md": "MARK-src2", "ONECODE.md": "MARK-new" });
  rmSync(t.path("CLAUDE.local.md"));
  await t.print("Five", { args: ["--continue"] });
  expect(marks(t.model.last.news)).toEqual(["root2", "src2", "new"]);
  expect(t.model.last.news).toContain(`${t.path("CLAUDE.local.md")}" kind="withdrawn"`);
});

test("nothing comes from outside the project unapproved, and nothing that Read rules deny", async () => {
  const t = await setup({
    files: {
      "~/.claude/settings.json": { permissions: { deny: ["Read(.env)"] }, model: "opus" },
      "CLAUDE.md": `@~/outside.md @link.md @.env @alias.md ${"long ".repeat(9000)}`,
      ".claude/rules/keep": "",
      ".env": "MARK-secret",
      "~/outside.md": "MARK-outside",
      "~/linked.md": "MARK-linked",
      "~/rules/r.md": "MARK-rule",
      "sub/CLAUDE.md": "@~/deeper.md",
      "~/deeper.md": "MARK-deeper",
    },
    script: [say("1"), call("read", { path: "sub/CLAUDE.md" }), say("Second."), say("Third."), say("4")],
  });
  symlinkSync(t.path("~/linked.md"), t.path("link.md"));
  symlinkSync(t.path("~/rules"), t.path(".claude/rules/shared"));
  symlinkSync(".env", t.path("alias.md"));
  symlinkSync(".env", t.path("CLAUDE.local.md"));
  const { stderr } = await t.print("Go");
  expect(marks(t.model.last.text)).toEqual([]);
  expect(stderr).toMatch(/outside.md are not used.*--approve[\s\S]*Past 40,000/);

  const terminal = await t.terminal({ ready: "Trust this project?", columns: 120, rows: 30 });
  expect(terminal.screen()).toContain(t.path("~/linked.md"));
  await terminal.press("2");
  await terminal.waitForGone("Trust this project?");
  await terminal.submit("Go");
  expect(marks((await t.model.request(1)).text)).toEqual(["outside", "linked", "rule"]);
  await terminal.waitFor("Second.");
  expect(marks(t.model.last.news)).toEqual([]);
  await terminal.submit("/permissions trust");
  await terminal.waitFor("in sub/CLAUDE.md");
  await terminal.press("2");
  await terminal.waitForGone("Trust this project?");
  await terminal.submit("Again");
  expect(marks((await t.model.request(3)).news)).toEqual(["deeper"]);

  t.write({ "~/.claude.json": { projects: { [t.project]: { hasClaudeMdExternalIncludesApproved: true } } } });
  await t.print("Go");
  expect(marks(t.model.last.text)).toEqual(["outside", "linked", "rule"]);
});

test("memory and scratch need no approval, and the git snapshot runs none of the repository's programs", async () => {
  const t = await setup({
    git: true,
    files: { "a.txt": "a", ".gitattributes": "* filter=x", "../bin/spy": "#!/bin/sh\ntouch ~/ran; cat" },
  });
  const memory = memoryOf(t.project);
  t.write({
    [`${memory}/MEMORY.md`]: Array.from({ length: 300 }, (_, n) => `MARK-${n + 1}`).join("\n"),
    "new.txt": "",
  });
  appendFileSync(t.path(".git/config"), '[filter "x"]\nclean = spy\nrequired = true\n[core]\nfsmonitor = spy\n');
  utimesSync(t.path("a.txt"), 1, 1);
  t.model.script(
    call("write", { path: `${memory}/note.md`, content: "kept" }),
    ({ text }) => call("bash", { command: `echo x > ${/temporary files in (\S+),/.exec(text)?.[1]}/x` }),
    // A loaded machine may hand the snapshot over with a later notice.
    ...Array.from(
      { length: 50 },
      () =>
        ({ text }: { text: string }) =>
          text.includes("Git snapshot") ? say("Done.") : call("bash", { command: "ls" }),
    ),
  );
  await t.print("Go");
  expect(t.model.last.results.filter(({ isError }) => isError)).toEqual([]);
  expect(marks(t.model.last.text).at(-1)).toBe("200");
  expect(t.model.last.text).toContain(t.path(memory));
  expect(t.model.last.text).toMatch(/Branch: \w+\nChanges:\n\?\? new.txt\nLatest commits:\n\w+ /);
  expect([t.exists(`${memory}/note.md`), t.exists("~/ran")]).toEqual([true, false]);
});

test("/init asks for a CLAUDE.md, and an edit through /memory reaches the model", async () => {
  const t = await setup({
    args: UNGATED,
    env: { EDITOR: "append MARK-edited" },
    files: { "../bin/append": '#!/bin/sh\necho "$1" >> "$2"' },
    script: [
      call("write", { path: "CLAUDE.md", content: "\tMARK-first\n" }),
      say("Written."),
      say("One."),
      say("Two."),
    ],
  });
  expect(await t.print("/init in French")).toMatchObject({ code: 0, stdout: "Written.\n" });
  expect(t.model.last.text).toMatch(/Write a CLAUDE.md[\s\S]*in French/);
  const terminal = await t.terminal();
  await terminal.submit("Go");
  await terminal.waitFor("One.");
  await terminal.submit("/memory");
  await terminal.waitFor("memory: MEMORY.md (new)");
  await terminal.press("enter");
  await terminal.waitFor("Changes to");
  await terminal.submit("Again");
  await terminal.waitFor("Two.");
  expect(t.read("CLAUDE.md")).toBe("\tMARK-first\nMARK-edited\n");
  expect(marks(t.model.last.news)).toEqual(["first", "edited"]);
});
