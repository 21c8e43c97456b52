import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";

const root = join(import.meta.dirname, "../..");
const pages = globSync(["*.md", "docs/*.md", "test/support/*.md"], { cwd: root });

const prose = (file) => readFileSync(file, "utf8").replace(/^ *```[\s\S]*?^ *```/gm, "");
const links = (file) =>
  [
    ...prose(file)
      .replace(/`[^`\n]*`/g, "code")
      .matchAll(/\]\((?!https?:)([^)]+)\)/g),
  ].map(([, target]) => target);
const anchors = (file) =>
  [...prose(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the manual leads to a file, and to a heading in it", () => {
  const broken = pages.flatMap((page) =>
    links(join(root, page))
      .filter((link) => {
        const [path, anchor] = link.split("#");
        const file = path ? resolve(root, dirname(page), path) : join(root, page);
        return !existsSync(file) || (anchor && !anchors(file).includes(anchor));
      })
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  const manual = pages.filter((page) => page.startsWith("docs/"));
  expect(manual).not.toEqual([]);
  expect(links(join(root, "README.md"))).toEqual(expect.arrayContaining(manual));
});
