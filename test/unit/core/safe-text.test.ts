import * as fc from "fast-check";
import { expect, test } from "vitest";
import { plainLine, plainText, revealedText } from "#core/safe-text";

test.each([
  ["a\x1b[31mb\x1b[0m", "ab"],
  ["a\x1b]52;c;aGk=\x07b", "ab"],
  ["a\x1bPq\x1b\\b", "ab"],
  ["a\x9b2Jb\u202ec", "abc"],
  ["a\r\nb\rc\t👩‍💻", "a\nb\nc\t👩‍💻"],
])("%j reads as %j", (text, plain) => {
  expect(plainText(text)).toBe(plain);
});

test("an approval spells out what would be hidden", () => {
  expect(revealedText("a\r\x1b[2K\u202e\u200b")).toBe("a\\x0d\\x1b[2K<U+202E><U+200B>");
});

test("no control character survives", async () => {
  const unit = fc.constantFrom(..."\x1b\x07\x9b\x9d\x9c\r\n\b\u202e[]P\\;0ma ");
  const property = fc.property(fc.string({ unit }), (text) => {
    expect(plainText(text) + revealedText(text)).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
    expect(plainLine(text)).not.toMatch(/\p{Cc}/u);
  });
  await fc.assert(property, { seed: 1 });
});
