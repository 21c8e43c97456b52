import { expect, test } from "vitest";
import { parseScript } from "../../../extensions/workflows/script.ts";

test("reads meta as people write it, and keeps every line in place", () => {
  const source = `// A note with export const meta = {}
/* and another */
export const meta = {
  name: 'it\\'s', // the name
  "description": \`a {brace}, \` + "and more\\u0021",
  phases: [{ title: "Find", detail: "http://x" }, 'Check',],
  retries: -1.5,
};
return await agent("}");`;
  const { meta, body } = parseScript(source);
  expect(meta).toEqual({ name: "it's", description: "a {brace}, and more!", phases: ["Find", "Check"] });
  expect(body).toBe(source.replace("\nexport", "\n      "));
});

test.each([
  ["return 1", "must begin with"],
  ["const a = 1; export const meta = {}", "must begin with"],
  ["export const meta = { name, description: 'd' }", "plain literal"],
  ["export const meta = { name: `${1}`, description: 'd' }", "plain literal"],
  ["export const meta = make()", "plain literal"],
  ["export const meta = { name: 'n' }", "a name and a description"],
  ["export const meta = { name: 'n', description: 'd', phases: [1] }", "meta.phases"],
  ["export const meta = { name: 'n', description: 'd' }\n\nconst a: string = 1", "syntax error on line 3"],
  ["export const meta = { name: 'n', description: 'd' }\nimport fs from 'fs'", "syntax error on line 2"],
  [" ".repeat(600_000), "512 KB"],
])("refuses a bad script (%#)", (source, problem) => {
  expect(() => parseScript(source)).toThrow(problem);
});
