import { decide } from "../../extensions/permissions/policy/decide.ts";
import { parseRules, type Verdict } from "../../extensions/permissions/policy/rules.ts";
import type { Policy, Request } from "../../extensions/permissions/policy/types.ts";
import { createWorkspace } from "../../test/support/workspace.ts";
import { median, type Scenario } from "./runner/scenario.ts";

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

function medianMs(request: Request, policy: Policy): number {
  if (decide(request, policy).verdict !== "allow") throw new Error(`The ${request.name} call should be allowed.`);
  const times = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    decide(request, policy);
    return performance.now() - start;
  });
  return median(times);
}

export const measure: Scenario = async () => {
  const t = await createWorkspace({ files: { "packages/part-99/a.ts": "" }, git: true });
  const cwd = t.project;
  const rules = RULES.flatMap(([verdict, count, text]) => {
    const texts = Array.from({ length: count }, (_, n) => text(n));
    return parseRules(verdict, texts, { source: "bench", anchor: cwd }).rules;
  });
  const folders = { cwd, projectRoot: cwd, home: t.home, directories: [], protectedPaths: [], workingSpace: [] };
  const policy: Policy = { rules, mode: "default", ...folders };
  const bash = (command: string): Request => ({
    name: "bash",
    input: {},
    accesses: [{ kind: "command", command, cwd }],
  });
  const requests: Record<string, Request> = {
    "an edit": { name: "edit", input: {}, accesses: [{ kind: "write", path: t.path("packages/part-99/a.ts") }] },
    "one command": bash("npm run task-399 -- --watch"),
    "four commands": bash("cd packages && npm run task-399 2>&1 | tail -20; git status --short"),
  };
  try {
    return Object.entries(requests).map(([what, request]) => ({
      label: `Deciding ${what} under 1,000 rules`,
      unit: "ms",
      value: medianMs(request, policy),
      budget: { value: 1 },
    }));
  } finally {
    await t.dispose();
  }
};
