/** The demo's project, and the changes that the tour can make to it. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const PROMPT = "Splitting a $100 bill three ways loses a cent. Fix it.";

export const SIGNATURE = "export function split(cents, people) {\n";
export const FAULTY_BODY = `  const share = Math.floor(cents / people);
  return Array(people).fill(share);
`;
export const HEAD_COUNT_CHECK = `  if (!Number.isInteger(people) || people < 1) {
    throw new RangeError("people must be 1 or more");
  }
`;
export const FIRST_TEST = "assert.deepEqual(split(9000, 3), [3000, 3000, 3000]);\n";
export const USAGE = "    node bill.js 100 3\n";

const FILES = {
  "package.json": '{ "name": "split-the-bill", "type": "module" }\n',
  "README.md": `# split-the-bill\n\nSays what each person owes.\n\n${USAGE}`,
  "split.js": `/** What each person pays, in cents. */\n${SIGNATURE}${FAULTY_BODY}}\n`,
  "bill.js": `import { split } from "./split.js";

const [dollars, people] = process.argv.slice(2).map(Number);
const shares = split(Math.round(dollars * 100), people);
const money = (cents) => "$" + (cents / 100).toFixed(2);
console.log(shares.map(money).join(" + "), "=", money(shares.reduce((a, b) => a + b)));
`,
  "test.js": `import assert from "node:assert";
import { split } from "./split.js";

${FIRST_TEST}console.log("tests passed");
`,
};

export interface Rule {
  readonly label: string;
  readonly description: string;
  readonly body: string;
  /** Of $100.01 among three. */
  readonly shares: readonly number[];
  readonly sentence: string;
}

export const RULES: readonly Rule[] = [
  {
    label: "Spread them (Recommended)",
    description: "Shares differ by a cent at most",
    body: `  const share = Math.floor(cents / people);
  const left = cents % people;
  return Array(people)
    .fill(share + 1, 0, left)
    .fill(share, left);
`,
    shares: [3334, 3334, 3333],
    sentence: "Leftover cents are spread, one to a person.",
  },
  {
    label: "The host pays",
    description: "The first person covers them",
    body: `  const share = Math.floor(cents / people);
  const shares = Array(people).fill(share);
  shares[0] += cents % people;
  return shares;
`,
    shares: [3335, 3333, 3333],
    sentence: "The first person pays the leftover cents.",
  },
  {
    label: "Round up",
    description: "Equal shares; the extra is a tip",
    body: `  const share = Math.ceil(cents / people);
  return Array(people).fill(share);
`,
    shares: [3334, 3334, 3334],
    sentence: "Shares are rounded up, and the extra is a tip.",
  },
];

export function writeSample(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);
}
