import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { parseMarkdown } from "#core/config/frontmatter";
import { holds, textOf } from "./holds.ts";

const PIECES = ["word", "Use when: ", "user: ", "é", " ", "\n", "\n  ", ..."\"'#:,-*|>[]{}\\`<"];
const tools = fc.array(fc.constantFrom("Read", "Bash(git add:*)", "Agent(a, b)", "mcp__x__*", "Bash(echo it's)", "*"));
const squeezed = (text = "") => text.replace(/\s+/g, " ").trim();

test("what a YAML library writes, in any style, is read as that library reads it", () => {
  const style = fc.record({
    defaultStringType: fc.constantFrom("PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE", "BLOCK_LITERAL", "BLOCK_FOLDED"),
    defaultKeyType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE"),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(0, 30, 80),
  });
  const description = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 30, size: "max" });
  return holds(
    fc.property(description, tools, style, (description, tools, options) => {
      const yaml = stringify({ description, tools }, options);
      const { frontmatter, body } = parseMarkdown(`---\n${yaml}---\nBody`);
      expect(squeezed(frontmatter.text("description"))).toBe(squeezed(parse(yaml).description));
      expect([frontmatter.words("tools"), body]).toEqual([tools, "Body"]);
    }),
  );
});

test("no description, however far from YAML, costs the limit before or after it", () => {
  const written = fc.constantFrom<(names: string[]) => string>(
    (names) => names.join(", "),
    (names) => names.join(" "),
    (names) => `[${names.join(", ")}]`,
    (names) => names.map((name) => `\n  - ${name}`).join(""),
  );
  const description = textOf(...PIECES).filter((text) => !/^\s?---/m.test(text));
  const some = tools.filter(({ length }) => length > 0);
  return holds(
    fc.property(description, some, written, fc.boolean(), (description, tools, write, isFirst) => {
      const lines = [`description: ${description}`, `tools: ${write(tools)}`];
      const { frontmatter } = parseMarkdown(`---\n${(isFirst ? lines.reverse() : lines).join("\n")}\n---\n`);
      expect(frontmatter.words("tools")).toEqual(tools);
    }),
  );
});

test("any text is read, or refused for want of a closing line, and keeps its body", () =>
  holds(
    fc.property(textOf("---\n", "\ntools:", "\\u00", "\t", ...PIECES), (text) => {
      let document: ReturnType<typeof parseMarkdown>;
      try {
        document = parseMarkdown(`---\n${text}\nThe end`);
      } catch (error) {
        return void expect(String(error)).toContain("no closing");
      }
      for (const read of Object.values(document.frontmatter)) read("tools");
      expect(document.body).toMatch(/The end$/);
    }),
  ));
