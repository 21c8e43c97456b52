import { compareWithEmpty, firstRequestMs } from "./runner/compare.ts";
import type { Scenario } from "./runner/scenario.ts";

const DESCRIPTION =
  "Use when the task concerns this part of the system: it knows the conventions and the usual mistakes.";
const BODY = "Follow the conventions of this part of the system, and check the result by running its tests.\n".repeat(
  20,
);

const times = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));
const markdown = (name: string): string => `---\nname: ${name}\ndescription: ${DESCRIPTION}\n---\n${BODY}`;

const definitions = Object.fromEntries([
  ...times(200, (n) => [`${n % 2 ? "~/" : ""}.claude/skills/skill-${n}/SKILL.md`, markdown(`skill-${n}`)]),
  ...times(100, (n) => [`${n % 2 ? "~/" : ""}.claude/agents/agent-${n}.md`, markdown(`agent-${n}`)]),
]);

/** "Rules" can mean two things, so both are measured. */
const RULES = {
  "permission rules": {
    "~/.claude/settings.json": {
      permissions: {
        allow: times(700, (n) => `Bash(tool-${n} run:*)`),
        deny: times(300, (n) => `Read(secrets-${n}/**)`),
      },
    },
  },
  "rule files": Object.fromEntries(
    times(1000, (n) => [
      `.claude/rules/area-${n % 20}/rule-${n}.md`,
      `---\npaths: src/part-${n}/**\n---\n${DESCRIPTION}\n`,
    ]),
  ),
};

export const measure: Scenario = async () => {
  const measurements = [];
  for (const [kind, rules] of Object.entries(RULES)) {
    const print = await compareWithEmpty({ rounds: 15, workspace: { files: { ...definitions, ...rules } } });
    const label = `200 skills, 100 agents, 1,000 ${kind}`;
    measurements.push(
      {
        label: `${label}: start, against none`,
        unit: "ms",
        ...print(firstRequestMs),
        budget: { ratio: 1.25 },
      },
      { label: `${label}: CPU time`, unit: "ms", ...print((run) => run.cpuMs) },
      {
        label: `${label}: first request`,
        unit: "KB",
        ...print((run) => run.firstRequestBytes / 1000),
        budget: { value: 20 },
      },
    );
  }
  return measurements;
};
