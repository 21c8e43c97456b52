import { join } from "node:path";
import { expect, test } from "vitest";
import { isSuspended } from "../../../../extensions/permissions/policy/auto.ts";
import { decide } from "../../../../extensions/permissions/policy/decide.ts";
import { parseRules } from "../../../../extensions/permissions/policy/rules.ts";
import { createWorld } from "./world.ts";

const { policy, request, home, project } = createWorld();
const suspended = (text: string, granted = false) =>
  parseRules("allow", [text], { source: "test", anchor: "/", granted }).rules.some(isSuspended);

test("broad allow rules and grants are suspended, and narrow ones stay", () => {
  const broad = [
    "Bash",
    "Bash(*)",
    "Bash(python:*)",
    "Bash(python3*)",
    "Bash(/usr/bin/node -e *)",
    "Bash(npm run *)",
    "Bash(npx:*)",
    "Bash(* --help)",
    "Bash(uv run python *)",
    "Bash(sudo *)",
    "Agent",
    "Agent(Explore)",
    "Workflow",
    "Edit",
  ];
  const narrow = [
    "Bash(npm test:*)",
    "Bash(python -m pytest *)",
    "Bash(node build.js)",
    "Bash(npm run lint:*)",
    "Bash(shellcheck *)",
    "Edit(src/**)",
    "WebFetch(domain:docs.invalid)",
    "mcp__db__query",
  ];
  expect([broad.filter((text) => !suspended(text)), narrow.filter((text) => suspended(text))]).toEqual([[], []]);
  expect(suspended("Bash(npm test:*)", true)).toBe(true);
});

test.each([
  ...[
    "@read src/app.ts",
    "@edit src/app.ts",
    "@write .env.example",
    "git status && ls",
    "mkdir x",
    "cat .claude/settings.json",
    "@write ~/state/scratch/a",
  ].map((text) => [text, "free"]),
  ...[
    "make",
    "rm -rf src",
    "@read .env",
    "cat env-link",
    "@write key.pem",
    "@edit package.json",
    "@write .github/workflows/ci.yml",
    "@write .git/hooks/x",
    "@write ../outside/a",
    "@agent Explore",
    "@mcp__db__query",
    "make -C .claude/worktrees/a",
    "node ~/state/scratch/a.js",
    "node -e 'Math.pi'",
  ].map((text) => [text, "classifier"]),
  ...[
    "@write .claude/settings.json",
    "@edit .onecode/extensions/a.ts",
    "@write .mcp.json",
    "@write ~/state/settings.json",
    "rm -r .claude",
    "cp a .cl''aude/x",
    "python3 fix.py $HOME/state/settings.json",
    "cd .claude && make",
    "make -C .claude/worktrees/../",
    "node x ~/state/scratch/../settings.json",
  ].map((text) => [text, "user"]),
])("in auto mode, %s is for: %s", (text, expected) => {
  const { verdict, cause } = decide(request(text), policy({ mode: "auto", allow: ["Bash", "Agent"] }));
  expect(verdict === "allow" ? "free" : cause === "gate-config" ? "user" : "classifier").toBe(expected);
});

test.each([
  ["seq 3 | tee n", ".claude/worktrees/a", false],
  ["node check.js ./.claude-plugin/plugin.json", ".", false],
  ["node fix.js .claude/settings.json", ".claude/worktrees/a", true],
])("the floor for %s in %s: %s", (command, folder, holds) => {
  const cwd = join(project, folder);
  const call = { ...request(command), accesses: [{ kind: "command", command, cwd } as const] };
  const { cause } = decide(call, policy({ mode: "auto", cwd, protectedPaths: [`${home}/.claude`] }));
  expect(cause === "gate-config").toBe(holds);
});

test("the floor holds against an allow rule and a hook, for a server's tool too", () => {
  const call = { ...request("@mcp__fs__write"), input: { path: `${home}/state/settings.json` } };
  const decision = decide({ ...call, opinion: { verdict: "allow" } }, policy({ mode: "auto", allow: ["mcp__fs"] }));
  expect(decision).toMatchObject({ verdict: "ask", cause: "gate-config" });
});
