import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { trespass } from "../../../extensions/worktrees/guard.ts";
import { checkName, worktreeNamed } from "../../../extensions/worktrees/location.ts";

const top = realpathSync(mkdtempSync(join(tmpdir(), "worktree-")));
const root = join(top, "main");
const worktree = worktreeNamed(root, "w");
for (const checkout of [root, worktree.path, join(top, "linked")])
  mkdirSync(join(checkout, ".git"), { recursive: true });
symlinkSync(root, join(worktree.path, "link"));
afterAll(() => rmSync(top, { recursive: true }));

const bounds = { worktree, home: top, exempt: [join(root, ".onecode"), top] };
const judge = (command: string) => trespass({ kind: "command", command, cwd: worktree.path }, bounds);

test.each([
  "git status && git commit -am x",
  "cd sub && git -C .. log main",
  "git worktree list",
  "git init ~/fresh",
  "cat ../../../a.txt > a.txt",
  "cp ~/main/.env .",
  "echo git -C ~/main",
])("allows %s", (command) => {
  expect(judge(command)).toBeUndefined();
});

test.each([
  ["git -C ~/main status", "aimed at another checkout"],
  ["cd ../../.. && git reset --hard", "aimed at another checkout"],
  ["git -C ../sibling stash", "aimed at another checkout"],
  ["git -C ~/linked commit", "aimed at another checkout"],
  ["git -C link commit", "aimed at another checkout"],
  ["bash -c 'cd ~/main; timeout 5 git add .'", "aimed at another checkout"],
  ["git --git-dir=../../../.git status", "its own repository"],
  ["git --work-tree ~/main checkout .", "its own repository"],
  ["git -c core.worktree=/x checkout .", "its own repository"],
  ["GIT_DIR=x git commit", "its own repository"],
  ["env GIT_WORK_TREE=x git commit", "its own repository"],
  ["export GIT_DIR=x; git commit", "its own repository"],
  ['git -C "$ELSEWHERE" commit', "cannot be told"],
  ["git worktree remove ../sibling", "removes or moves"],
  ["echo x > ~/main/a.txt", "belongs to another checkout"],
  ["rm ../../../a.txt", "belongs to another checkout"],
])("refuses %s", (command, problem) => {
  expect(judge(command)).toContain(problem);
});

test("a write to the main checkout is pointed to the worktree's copy, and onecode's own folder is exempt", () => {
  const write = (path: string) => trespass({ kind: "write", path }, bounds);
  expect(write(join(worktree.path, "link/src/a.ts"))).toContain(`Its own copy is ${worktree.path}/src/a.ts.`);
  expect(write(join(root, ".onecode/plan.md"))).toBeUndefined();
});

test.each(["", "../x", "a/b", "-f", "a..b", "a.lock", "a b", "x".repeat(65)])("%j is no name", (name) => {
  expect(() => checkName(name)).toThrow("cannot name a worktree");
});
