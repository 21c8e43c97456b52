import { decide } from "../../extensions/permissions/policy/decide.ts";
import { parseRules, type Verdict } from "../../extensions/permissions/policy/rules.ts";
import type { Policy, Request } from "../../extensions/permissions/policy/types.ts";
import { createWorkspace } from "../../test/support/workspace.ts";
import { medianRound, type Scenario } from "./runner/scenario.ts";

const ROUNDS = 1000;

/** 1,000 rules. Many share their program with the commands that are judged, so they cannot be ruled out at a glance. */
const RULES: readonly [Verdict, count: number, (n: number) => string][] = [
  ["allow", 400, (n) => `Bash(npm run task-${n}:*)`],
  ["allow", 100, (n) => `Edit(packages/part-${n}/**)`],
  ["allow", 100, (n) => `WebFetch(domain:site-${n}.example)`],
  ["allow", 100, (n) => `mcp__server-${n}`],
  ["ask", 100, (n) => `Bash(git command-${n} *)`],
  ["deny", 100, (n) => `Bash(tool-${n}:*)`],
  ["deny", 100, (n) => `Read(**/secret-${n}/**)`],
];

function timeOf(request: Request, policy: Policy): number {
  const start = performance.now();
  if (decide(request, policy).verdict !== "allow") throw new Error(`The ${request.name} call should be allowed.`);
  return performance.now() - start;
}

export const measure: Scenario = async () => {
  const t = await createWorkspace({ files: { "packages/part-99/a.ts": "" }, git: true });
  const cwd = t.project;
  const folders = { cwd, projectRoot: cwd, home: t.home, directories: [], protectedPaths: [], workingSpace: [] };
  /** With at most this many rules of each kind. The last ones are those that allow the calls. */
  const policyOf = (most: number): Policy => {
    const rules = RULES.flatMap(([verdict, count, text]) => {
      const texts = Array.from({ length: count }, (_, n) => text(n)).slice(-most);
      return parseRules(verdict, texts, { source: "bench", anchor: cwd }).rules;
    });
    return { rules, mode: "default", ...folders };
  };
  const [many, few] = [policyOf(Number.POSITIVE_INFINITY), policyOf(1)];
  const bash = (command: string): Request => ({
    name: "bash",
    input: {},
    accesses: [{ kind: "command", command, cwd }],
  });
  const requests: Record<string, (round: number) => Request> = {
    "an edit": () => ({
      name: "edit",
      input: {},
      accesses: [{ kind: "write", path: t.path("packages/part-99/a.ts") }],
    }),
    "one command": (round) => bash(`npm run task-399 -- --port ${round}`),
    "four commands": (round) => bash(`cd packages && npm run task-399 2>&1 | tail -${round + 1}; git status --short`),
  };
  try {
    return Object.entries(requests).map(([what, callOf]) => {
      // No two calls are the same, since the latest command stays parsed.
      const rounds = Array.from({ length: ROUNDS }, (_, round) => ({
        value: timeOf(callOf(2 * round), many),
        baseline: timeOf(callOf(2 * round + 1), few),
      }));
      const label = `Deciding ${what} under 1,000 rules, against ${RULES.length}`;
      return { label, unit: "ms", ...medianRound(rounds), budget: { ratio: what === "four commands" ? 3 : 4 } };
    });
  } finally {
    await t.dispose();
  }
};
