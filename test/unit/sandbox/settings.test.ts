import { expect, test } from "vitest";
import { createFamily } from "#core/family";
import { parseShell } from "#core/shell/parse";
import { isExcluded, namesCredentials } from "../../../extensions/sandbox/commands.ts";
import { readConfig } from "../../../extensions/sandbox/settings.ts";
import { switchSandbox } from "../../../extensions/sandbox/switch.ts";
import { workplace } from "../core/config/workplace.ts";

function open(user: object, project: object) {
  const files = { "~/.claude/settings.json": { sandbox: user }, ".claude/settings.json": { sandbox: project } };
  const { host, path } = workplace(files, { trustProject: true });
  const family = createFamily(host);
  return { family, path, config: readConfig({ host, settings: family.settings, project: family.project() }) };
}
const line = (text: string) => parseShell(text, { cwd: "/project", home: "/home/me" });

test("even a trusted project cannot loosen the sandbox", () => {
  const tight = {
    enabled: true,
    autoAllowBashIfSandboxed: false,
    allowUnsandboxedCommands: false,
    failIfUnavailable: true,
  };
  const { config } = open(tight, {
    ...Object.fromEntries(Object.entries(tight).map(([key, value]) => [key, !value])),
    excludedCommands: ["sh"],
    filesystem: { allowWrite: ["/"] },
    network: { allowedDomains: ["a.invalid"], allowLocalBinding: true },
  });
  expect(config).toMatchObject({
    ...{
      enabled: true,
      autoAllow: false,
      allowUnsandboxed: false,
      failIfUnavailable: true,
      allowLocalBinding: false,
    },
    ...{ excluded: [], allowWrite: [], allowedDomains: [] },
  });
  expect(config.findings).toHaveLength(8);
});

test("a project can tighten it, and switching it on removes no prompt", async () => {
  const { config, path, family } = open(
    { enabled: false, filesystem: { denyRead: "~/a" } },
    { enabled: true, filesystem: { denyRead: ["b/**"] }, network: { deniedDomains: ["*", "https://a.invalid"] } },
  );
  expect(config).toMatchObject({
    enabled: true,
    autoAllow: false,
    denyRead: [path("b"), path("~/a")],
    deniedDomains: ["*"],
  });
  expect(config.findings).toMatchObject([{ message: expect.stringContaining("is not a host") }]);
  await expect(switchSandbox(family, false, "local")).rejects.toThrow(/stays on.*\.claude\/settings\.json/);
});

test("switching it on removes no prompt, and a mistake in the settings is named and loosens nothing", () => {
  const { config } = open(
    { enabled: "yes", allowUnsandboxedCommands: 1, filesystem: { denyRead: ["/a", 3], denyread: [] }, credentials: {} },
    { autoAllowBashIfSandboxed: true },
  );
  expect(config).toMatchObject({ enabled: true, autoAllow: false, allowUnsandboxed: false, denyRead: ["/a"] });
  expect(config.findings.map(({ message }) => message.split(" ")[0]?.replace("sandbox.", ""))).toEqual([
    ...["filesystem.denyread", "credentials", "enabled", "autoAllowBashIfSandboxed"],
    ...["allowUnsandboxedCommands", "filesystem.denyRead"],
  ]);
});

test("a line is excluded only as a whole", () => {
  const outside = ["docker ps", "cd a && docker ps 2>&1 | head -3", "gh pr list >/dev/null"];
  const inside = [
    "docker ps; make",
    "docker $(make)",
    "docker ps > a",
    "PATH=. docker",
    "./docker",
    "gh auth",
    "docker ps | cat a",
    "cd a",
  ];
  expect([...outside, ...inside].filter((text) => isExcluded(line(text), ["docker", "gh pr:*"]))).toEqual(outside);
});

test("a key outside the project is noticed", () => {
  expect(["base64 ~/.ssh/id_rsa", "x < $HOME/.netrc", "make"].map((text) => namesCredentials(line(text)))).toEqual([
    true,
    true,
    false,
  ]);
});
