import { describe, expect, test } from "vitest";
import { diffTexts } from "../../../extensions/files/diff.ts";
import { applySplices, toDocument } from "../../../extensions/files/document.ts";
import { matchEdits } from "../../../extensions/files/match.ts";
import { findPlaceholder } from "../../../extensions/files/placeholders.ts";

function edited(text: string, oldText: string, newText: string) {
  const document = toDocument(Buffer.from(text));
  return document && applySplices(document, matchEdits(text, [{ oldText, newText }]).splices).toString();
}

const GO = "func f() {\n\tif a {\n\t\tb()\n\t}\n}\n";
const PY = "class A:\n    def f(self):\n        a()\n        b()\n";

test.each([
  [
    "four spaces for tabs",
    GO,
    "    if a {\n        b()",
    "    if a {\n        b()\n        c()",
    GO.replace("b()", "b()\n\t\tc()"),
  ],
  ["two spaces for tabs", GO, "    b()", "    for {\n      b()\n    }", GO.replace("b()", "for {\n\t\t\tb()\n\t\t}")],
  ["spaces for tabs, dedented", GO, "if a {\n  b()\n}", "if z {\n  b()\n}", GO.replace("if a", "if z")],
  [
    "spaces for tabs, from mid-line",
    GO,
    "if a {\n        b()",
    "if z {\n        c()",
    GO.replace("a {\n\t\tb", "z {\n\t\tc"),
  ],
  ["tabs for spaces", PY, "\t\ta()\n", "\t\tif x:\n\t\t\ta()\n", PY.replace("a()", "if x:\n            a()")],
  ["a dedented block", PY, "a()\nb()", "if x:\n    a()\n\nb()", PY.replace("a()", "if x:\n            a()\n")],
  ["a block indented too far", "a()\nb()\n", "  a()\n  b()", "  c()", "c()\n"],
  ["the numbers of cat -n", PY, "     3\t        a()", "     3\t        z()", PY.replace("a()", "z()")],
  [
    "numbers and arrows in the old text only",
    PY,
    "3→        a()\n4→        b()",
    "        z()",
    PY.replace("a()\n        b", "z"),
  ],
  ["the numbers of grep -n", PY, "3:        a()", "        y()\n        z()", PY.replace("a()", "y()\n        z()")],
  ["the numbers of Codex's reader", PY, "L3:         a()", "        z()", PY.replace("a()", "z()")],
  ["numbers, a colon and a space", PY, "3:         a()", "        z()", PY.replace("a()", "z()")],
  [
    "doubled escapes",
    PY,
    "a()\\n        b()",
    'a(\\"\\\\n\\")\\n        c()',
    PY.replace("a()\n        b", 'a("\\n")\n        c'),
  ],
])("an edit with %s applies", (_name, text, oldText, newText, expected) => {
  expect(edited(text, oldText, newText)).toBe(expected);
});

test.each([
  ["matches two places once shifted", " a\n b\n  a\n  b\n", "a\nb", "c", "occurs 2 times"],
  ["is indented unevenly", PY, "def f(self):\n  a()", "def g(self):\n  a()", "cannot be shifted"],
  ["has new text that cannot move left", "a()\nb()\n", "  a()\n  b()", "c()\n  d()", "cannot be shifted"],
  ["numbers only some new lines", PY, "3\t        a()", "3\t        a()\nz()", "not found"],
  ["would break a string by unescaping", PY, "a()\\n        b()", 'a("x\\n")\\n        b()', "not found"],
  ["was applied", PY, "old_call()", "def f(self):", "already applied"],
  ["added a line and was applied", PY, "        a()", "        a()\n        b()", "already applied"],
  ["indented a block and was applied", PY, "    a()\n    b()", "        a()\n        b()", "already applied"],
])("an edit that %s is refused", (_name, text, oldText, newText, message) => {
  expect(() => edited(text, oldText, newText)).toThrow(message);
});

test("every bad edit of a call is listed", () => {
  const edits = ["absent", "class", "()", "missing"].map((oldText) => ({ oldText, newText: "x" }));
  expect(() => matchEdits(PY, edits)).toThrow(/edits\[0\].*not found.*edits\[2\].*2 times.*edits\[3\].*not found/s);
});

describe("a comment in place of code", () => {
  const around = (middle: string) => `first();\n${middle}\nlast();\n`;
  const body = "function f() {\n  return 1;\n}";

  test.each([
    "// ... existing code ...",
    "# ... rest of the file",
    "/* … other methods unchanged … */",
    "{/* ... existing JSX ... */}",
    "<!-- rest of the file unchanged -->",
    "// (previous code here)",
    "-- the helpers remain the same",
    "function f() { /* ... same as before ... */ }",
    "... existing code ...",
    "// ... more methods ...",
    "// rest of the function stays as is",
    '""" ... existing code ... """',
    "// ...",
  ])("is found in %s", (comment) => {
    expect(findPlaceholder(diffTexts(around(body), around(comment)), "a.js")?.line).toBe(comment);
  });

  test.each([
    ["no line vanishes", body, `${body}\n// ... existing code ...`],
    ["it was there before", `// ... existing code ...\n${body}`, "// ... existing code ..."],
    ["it is an ordinary comment", body, "// The existing code in g() covers this."],
    ["it is a spread", body, "...rest,"],
  ])("is let through when %s", (_name, before, after) => {
    expect(findPlaceholder(diffTexts(around(before), around(after)), "a.js")).toBeUndefined();
  });

  const python = "def f():\n    a()\n    b()\n    c()";
  test.each([
    ["a.js", body, "...", true],
    ["a.py", python, "def f():\n    ...", true],
    ["a.yml", "a:\n  b: 1\n  c: 2", "a:\n  ...", true],
    ["a.py", "def f():\n    pass", "def f():\n    ...", false],
    ["a.py", python, "@abstractmethod\ndef f():\n    ...", false],
    ["a.pyi", python, "def f():\n    ...", false],
    ["a.yml", "a: 1\nb: 2\nc: 3", "a: 1\n...", false],
  ])("a bare ... is refused where code vanishes, unless it is syntax: %s %j to %j", (path, before, after, isFound) => {
    expect(findPlaceholder(diffTexts(around(before), around(after)), path)?.line).toBe(isFound ? "..." : undefined);
  });
});
