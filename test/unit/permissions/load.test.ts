import { describe, expect, test } from "vitest";
import { openSettings } from "#core/config/settings";
import { TRUST_SOURCES } from "../../../extensions/features.ts";
import { checkPermissions } from "../../../extensions/permissions/doctor.ts";
import { loadPolicy } from "../../../extensions/permissions/load.ts";
import { nextMode } from "../../../extensions/permissions/modes.ts";
import { decide } from "../../../extensions/permissions/policy/decide.ts";
import { workplace } from "../core/config/workplace.ts";

const USER = "~/.claude/settings.json";
const PROJECT = ".claude/settings.json";
const MANAGED = "../managed/managed-settings.json";
const rules = (permissions: unknown) => ({ permissions });

async function load(...given: Parameters<typeof workplace>) {
  const w = workplace(...given);
  const { policy, findings } = await loadPolicy(w.host);
  const verdict = (command: string) =>
    decide({ name: "bash", input: { command }, accesses: [{ kind: "command", command, cwd: policy.cwd }] }, policy)
      .verdict;
  return { ...w, policy, verdict, said: findings.map(({ message }) => message).join("\n") };
}

describe("rules", () => {
  test("of every file and flag are pooled, and an untrusted project only tightens", async () => {
    const { verdict, policy, path } = await load(
      {
        [USER]: rules({ allow: ["Bash(one)", "Bash(two)"], additionalDirectories: ["~/a", "../b"] }),
        [PROJECT]: rules({ allow: ["Bash(three)"], deny: ["Bash(two)"], additionalDirectories: ["/"] }),
      },
      { allowedTools: ["Bash(four), Bash(five)"], disallowedTools: ["Bash(five)"], addDirs: ["../c"] },
    );
    expect(["one", "two", "three", "four", "five"].map(verdict)).toEqual(["allow", "deny", "ask", "allow", "deny"]);
    expect(policy.directories).toEqual([path("../c"), path("~/a"), path("../b")]);
  });

  test("can be limited to the administrator's", async () => {
    const { verdict } = await load(
      {
        [MANAGED]: { allowManagedPermissionRulesOnly: true, ...rules({ allow: ["Bash(one)"] }) },
        [USER]: rules({ allow: ["Bash(two)"], deny: ["Bash(ls)"] }),
      },
      { allowedTools: ["Bash(three)"] },
    );
    expect(["one", "two", "three", "ls"].map(verdict)).toEqual(["allow", "ask", "ask", "deny"]);
  });

  test.each([
    ["deny as a string", rules({ deny: "Bash(ls)" }), "deny", /^$/],
    ["a deny rule with no bracket", rules({ deny: ["Bash(x)", "Bash(rm"] }), "ask", /settings\.json:5: /],
    ["a truncated file", '{\n"permissions": {"deny": ["Ba', "ask", /settings\.json cannot be read: line 2/],
    ["a key given twice", '{"permissions": {"deny": [],\n"deny": ["Bash(ls)"]}}', "deny", /:2: "deny" is given twice/],
    ["deny as an object", rules({ deny: { Bash: "ls" } }), "ask", /settings\.json:3 cannot be read as rules/],
    ["permissions as a list", rules(["Bash(ls)"]), "ask", /settings\.json:2 cannot be read as rules/],
    ["a bad allow rule", rules({ allow: ["Bash(x", 5], deny: ["Bash(ls)"] }), "deny", /:5: 5 is not a rule[\s\S]*:4: /],
    ["an unknown mode", rules({ defaultMode: "yolo", deny: ["Bash(ls)"] }), "deny", /"yolo" in .*:3 is ignored/],
    ["a key of the wrong type", rules({ additionalDirectories: 5, deny: ["Bash(ls)"] }), "deny", /:3 is ignored/],
  ])("%s", async (_name, content, expected, message) => {
    const { verdict, said } = await load({ [USER]: content });
    expect([verdict("ls"), said]).toEqual([expected, expect.stringMatching(message)]);
  });
});

const mode = (defaultMode: string) => rules({ defaultMode });
const NO_BYPASS = rules({ disableBypassPermissionsMode: "disable" });

test.each([
  [{}, {}, "default"],
  [{ [USER]: mode("bypassPermissions") }, {}, "bypassPermissions"],
  [{ [USER]: mode("acceptEdits") }, { permissionMode: "plan" }, "plan"],
  [{ [USER]: mode("acceptEdits"), [PROJECT]: mode("manual") }, {}, "default"],
  [{ [USER]: mode("plan"), [PROJECT]: mode("default") }, {}, "plan"],
  [{ [PROJECT]: mode("acceptEdits") }, {}, "default"],
  [{ [PROJECT]: mode("acceptEdits") }, { trustProject: true }, "acceptEdits"],
  [{ [PROJECT]: mode("bypassPermissions") }, { trustProject: true }, "default"],
  [{ [PROJECT]: NO_BYPASS }, { skipPermissions: true }, "default"],
  [{ [MANAGED]: NO_BYPASS }, { permissionMode: "bypassPermissions", settingSources: [] }, "default"],
  [{}, { permissionMode: "auto" }, "auto"],
] as const)("%j with %j starts in %s", async (files, options, expected) => {
  expect((await load(files, options)).policy.mode).toBe(expected);
});

test("the cycle reaches auto and bypass only when they are offered", () => {
  const next = [
    nextMode("plan", false, false),
    nextMode("plan", true, false),
    nextMode("bypassPermissions", true, true),
    nextMode("dontAsk", true, true),
    nextMode("plan", true, true),
    nextMode("auto", false, true),
  ];
  expect(next).toEqual(["default", "bypassPermissions", "default", "default", "auto", "default"]);
});

test("the doctor counts the rules and names what waits for trust", async () => {
  const { host, project } = workplace({ [PROJECT]: rules({ allow: ["Bash(x)"], deny: ["Bash(y)"] }) });
  expect(
    await checkPermissions({ host, project, settings: await openSettings(host, project) }, TRUST_SOURCES),
  ).toMatchObject({
    rows: expect.arrayContaining([["Rules", "0 allow, 0 ask, 1 deny"]]),
    findings: [{ message: "permissions.allow in .claude/settings.json is not trusted, and is ignored." }],
  });
});
