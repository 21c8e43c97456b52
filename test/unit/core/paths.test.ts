import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { displayPath, findProjectRoot, followLinks, isInside, resolveToolPath } from "#core/paths";
import { setup } from "../../support/index.ts";

test.each([
  ["a/../b", "/p/b"],
  ["~", "/h"],
  ["~/a", "/h/a"],
  ["~other", "/p/~other"],
  ["@src/a", "/p/src/a"],
  ["file:///x/a%20b", "/x/a b"],
])("%s resolves to %s", (path, resolved) => {
  expect(resolveToolPath(path, "/p", "/h")).toBe(resolved);
});

test("a sibling with the same prefix is outside", () => {
  expect([isInside("/p", "/p"), isInside("/p/a", "/"), isInside("/pq", "/p")]).toEqual([true, true, false]);
  expect(["/p", "/p/a", "/h/a", "/hq"].map((path) => displayPath(path, "/p", "/h"))).toEqual([".", "a", "~/a", "/hq"]);
});

test("real folders: scopes, links that dangle, climb or loop, and the project root", async () => {
  const t = await setup({ files: { "@scope/a": "", ".git/HEAD": "" } });
  mkdirSync(t.path("~/deep"));
  const links = { out: t.path("~/deep"), dangling: "../home/new", climbing: "out/../missing", loop: "loop" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, t.path(name));
  expect(["out/a/b", "dangling", "climbing", "loop"].map((name) => followLinks(t.path(name)))).toEqual(
    ["~/deep/a/b", "~/new", "~/missing", "loop"].map(t.path),
  );
  expect(resolveToolPath("@scope/b", t.project, t.home)).toBe(t.path("@scope/b"));
  expect(findProjectRoot(t.path("@scope"))).toBe(t.project);
});
