import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { setup } from "../support/index.ts";
import { openTerminal } from "../support/terminal.ts";

/** What is typed, and the line once Tab has completed it. */
const CASES = [
  ["onecode doc", "onecode doctor"],
  ["onecode --output-f", "onecode --output-format"],
  ["onecode -p --permission-mode acc", "onecode -p --permission-mode acceptEdits"],
  ["onecode --effort=xh", "onecode --effort=xhigh"],
  ["onecode permissions ex", "onecode permissions explain"],
  ["onecode permissions explain --js", "onecode permissions explain --json"],
  ["onecode completion z", "onecode completion zsh"],
  ["onecode --settings some-f", "onecode --settings some-file.json"],
  ["onecode --add-dir some-", "onecode --add-dir some-dir/"],
] as const;

const START = {
  bash: { argv: ["bash", "--norc", "-i"], load: "PS1='> '; source ./script" },
  zsh: { argv: ["zsh", "-f"], load: "PS1='> '; autoload compinit; compinit -D -u; source ./script" },
};

async function workspace(shell: string, skip: (note: string) => void) {
  if (spawnSync(shell, ["--version"]).error) skip(`${shell} is not installed`);
  const t = await setup({ files: { "some-file.json": "", "some-dir/a": "", "../bin/onecode": "#!/bin/sh\n" } });
  t.write({ script: (await t.run(["completion", shell])).stdout });
  return t;
}

test.for(["bash", "zsh"] as const)("Tab completes in %s", async (shell, { skip, onTestFinished }) => {
  const t = await workspace(shell, skip);
  const terminal = openTerminal({ ...t.launch([]), argv: START[shell].argv }, { columns: 120, rows: 40 });
  onTestFinished(() => terminal.kill("SIGKILL"));
  terminal.submit(`${START[shell].load}; echo loaded-$?`);
  await terminal.waitFor(/loaded-0\n>/);
  for (const [typed, completed] of CASES) {
    terminal.type(`\x15${typed}\t`);
    await terminal.waitUntil((screen) => screen.endsWith(`> ${completed}`), completed);
  }
});

test("fish completes", async ({ skip }) => {
  const t = await workspace("fish", skip);
  const { cwd, env } = t.launch([]);
  const asks = CASES.map(([typed]) => `echo (complete -C '${typed}' | string split -f1 \\t)`).join("; ");
  const offered = execFileSync("fish", ["--no-config", "-c", `source script; ${asks}`], { cwd, env, encoding: "utf8" });
  expect(offered.trim().split("\n")).toEqual(CASES.map(([, completed]) => completed.split(" ").at(-1)));
});

test("another shell is a usage error", async () => {
  const t = await setup();
  expect(await t.run(["completion", "csh"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("bash, zsh, fish"),
  });
});
