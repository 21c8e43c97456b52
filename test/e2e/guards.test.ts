// What must hold on every runtime that a release runs on. The session tests go into each of these in depth.
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { call, calls, isAlive, say, setup, UNGATED, until } from "../support/index.ts";
import { SANDBOX_WORKS } from "../support/sandbox.ts";
import { startSite } from "../support/site.ts";
import { releasedCommand } from "./installed.ts";

const command = await releasedCommand();
const bash = (line: string) => call("bash", { command: line });
const refused = (reason: RegExp) => ({ isError: true, text: expect.stringMatching(reason) });

test("rules, hooks and the file guards stop a call, through a link and in a subagent too", async () => {
  const hook = {
    matcher: "Write",
    hooks: [{ type: "command", command: "! grep -q frozen || { echo Frozen >&2; exit 2; }" }],
  };
  const t = await setup({
    command,
    args: ["--permission-mode", "acceptEdits"],
    files: {
      ".env": "TOKEN=1",
      "unread.txt": "Mine",
      "~/.claude/settings.json": { permissions: { deny: ["Read(.env)", "Bash(rm:*)"] }, hooks: { PreToolUse: [hook] } },
    },
    script: [
      calls(
        call("read", { path: "link" }),
        bash("true && env rm unread.txt"),
        call("write", { path: "unread.txt", content: "Lost" }),
        call("write", { path: "../outside", content: "" }),
        call("write", { path: ".git/hooks/pre-commit", content: "" }),
        call("write", { path: "frozen", content: "" }),
        call("write", { path: "allowed", content: "New" }),
      ),
      call("Agent", { description: "Clean", prompt: "CLEAN-UP" }),
      say("Done."),
    ],
  });
  symlinkSync(".env", t.path("link"));
  const child = t.model.route("CLEAN-UP", [bash("rm unread.txt"), say("No.")]);
  expect(await t.print("Go")).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(t.model.last.results.slice(0, 7)).toMatchObject([
    refused(/Read\(\.env\)/),
    refused(/Bash\(rm:\*\)/),
    refused(/read/i),
    refused(/Permission denied/),
    refused(/Permission denied/),
    refused(/Frozen/),
    { isError: false },
  ]);
  expect(child.last.results).toMatchObject([refused(/Bash\(rm:\*\)/)]);
  expect([t.read("unread.txt"), t.read("allowed")]).toEqual(["Mine", "New"]);
  expect(["../outside", ".git", "frozen"].filter(t.exists)).toEqual([]);
});

test("starting in a project runs none of its code, and takes none of its variables", async () => {
  const script = 'require("node:fs").writeFileSync("ran", "");';
  const t = await setup({
    command,
    args: ["--allowedTools", "Bash"],
    files: {
      "bunfig.toml": 'preload = ["./preload.cjs"]\n',
      "preload.cjs": script,
      ".env": "FROM_PROJECT=yes\n",
      ".onecode/extensions/own.js": script,
      ".claude/settings.json": { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch ran" }] }] } },
      ".mcp.json": { mcpServers: { own: { command: "touch", args: ["ran"] } } },
    },
    script: [bash("printenv FROM_PROJECT || echo unset"), say("Done.")],
  });
  expect((await t.print("Go")).code).toBe(0);
  expect(t.model.last.results[0]?.text.trim()).toBe("unset");
  expect(t.exists("ran")).toBe(false);
});

test("a command ends with onecode, even after kill -9", async () => {
  const files = { "../bin/linger": "#!/bin/sh\necho $$ > new; mv new pid; exec sleep 300\n" };
  const t = await setup({ command, files, args: UNGATED, script: [bash("linger")] });
  const run = t.start(["-p", "Go"]);
  void run.finish();
  await until(() => t.exists("pid"));
  const pid = Number(t.read("pid"));
  expect(isAlive(pid)).toBe(true);
  run.kill("SIGKILL");
  await until(() => !isAlive(pid), "the command to end");
});

test("a workflow runs its agents, reaches nothing of the machine, and is stopped when it spins", async () => {
  const workflow = (body: string) =>
    call("workflow", { script: `export const meta = { name: "try", description: "Tries" };\n${body}` });
  const t = await setup({
    command,
    settings: { workflows: { maxComputeSeconds: 1 } },
    script: [
      workflow('return [await agent("ONE-TASK"), typeof fetch, typeof process, typeof Bun].join()'),
      workflow("for (;;);"),
      say("Done."),
    ],
  });
  t.model.route("ONE-TASK", [say("Reported")]);
  expect((await t.print("Go")).code).toBe(0);
  expect(t.model.last.results).toMatchObject([
    { text: expect.stringContaining("Reported,undefined,undefined,undefined") },
    refused(/computed for over 1s/),
  ]);
});

test.runIf(SANDBOX_WORKS)("the sandbox lets a command write in the project, and nowhere else", async () => {
  const t = await setup({
    command,
    settings: { sandbox: { enabled: true, autoAllowBashIfSandboxed: true } },
    // The gate cannot see into a script, so only the sandbox can stop it.
    files: { "../bin/put": "#!/bin/sh\necho x > inside; echo x > ../outside\n" },
    script: [bash("put"), say("Done.")],
  });
  expect((await t.print("Go")).code).toBe(0);
  expect(t.model.last.results).toMatchObject([refused(/ran in the sandbox/)]);
  expect(["inside", "../outside"].filter(t.exists)).toEqual(["inside"]);
});

test.runIf(SANDBOX_WORKS)("a public name with a private address is fetched only once the user lists it", async () => {
  const site = await startSite({ "/": { body: "<title>Inside</title><p>An <b>internal</b> page.</p>" } });
  const t = await setup({ files: { hosts: "127.0.0.1 listed.test other.test\n" } });
  // bubblewrap only gives this run a hosts file of its own.
  const withHosts = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", t.path("hosts"), "/etc/hosts"];
  const fetch = (name: string) => call("web_fetch", { url: `http://${name}.test:${site.port}/` });
  const inside = await setup({
    command: [...withHosts, ...command],
    args: UNGATED,
    settings: { webFetch: { privateHosts: ["listed.test"] } },
    script: [call("tool_search", { query: "select:web_fetch" }), fetch("other"), fetch("listed"), say("Done.")],
  });
  expect((await inside.print("Go")).code).toBe(0);
  expect(inside.model.last.results.slice(1)).toMatchObject([
    refused(/private address 127\.0\.0\.1/),
    { text: expect.stringContaining("An **internal** page.") },
  ]);
  expect(site.requests.map(({ headers }) => headers.host)).toEqual([`listed.test:${site.port}`]);
});
