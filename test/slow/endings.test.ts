import { expect, test } from "vitest";
import { call, calls, isAlive, say, setup, UNGATED, until } from "../support/index.ts";

const OPEN = "This session is already open";

test("a session that is open elsewhere is offered as a copy, until its holder ends", async () => {
  const t = await setup({ script: [say("One."), say("Copied."), say("Scripted."), say("Back.")] });
  const first = await t.terminal({ args: ["--session-id", "held"] });
  first.submit("Start");
  await first.waitFor("Worked for");
  const original = () =>
    JSON.stringify(t.sessions().find((entries) => JSON.stringify(entries).includes('"id":"held"')));
  const before = original();

  const second = await t.terminal({ args: ["-c"], ready: OPEN });
  await second.press("enter");
  await second.waitFor("One.");
  second.submit("In the copy");
  await second.waitFor("Copied.");
  second.submit("/resume");
  await second.waitFor(/Resume/);
  second.type("held");
  await second.settled();
  await second.press("enter");
  await second.waitFor("Stay in this session");
  await second.press("1");
  await second.waitForGone("Copied.");
  expect(t.sessions()).toHaveLength(3);

  const script = await t.print("From a script", { args: ["-r", "held"] });
  expect(script).toMatchObject({ code: 0, stderr: expect.stringMatching(`process ${first.pid}.*in a copy`) });
  expect(t.model.last.text).toContain("Start");
  expect(original()).toBe(before);

  first.kill("SIGKILL");
  await first.exited;
  expect(await t.print("Mine now", { args: ["-r", "held"] })).toMatchObject({ code: 0, stderr: "" });
  expect(original()).toContain("Mine now");
});

test("after a kill the model is told which calls had started, in later runs too", async () => {
  const slow = call("bash", { command: "./slow" });
  const t = await setup({
    files: { slow: "#!/bin/sh\ntouch started; exec sleep 300" },
    script: [slow, calls(slow, call("bash", { command: "touch other" })), say("One."), say("Two.")],
  });
  const running = t.start(["-p", "Go", ...UNGATED]);
  running.finish();
  await until(() => t.exists("started"));
  running.kill("SIGKILL");
  await running.exited;

  const terminal = await t.terminal({ args: ["-c"] });
  terminal.submit("Again");
  await terminal.waitFor("1-4 choose");
  terminal.kill("SIGKILL");
  await terminal.exited;

  for (const prompt of ["And now?", "And then?"]) {
    await t.print(prompt, { args: ["-c"] });
    const told = t.model.last.results.map(
      ({ text }) => /(?:after|before) this call had started/.exec(text)?.[0].split(" ")[0],
    );
    expect(told).toEqual(["after", "before", "before"]);
  }
});

test("after a kill the model is told that it may repeat a call which only reads", async () => {
  const t = await setup({ files: { "~/far.txt": "" }, script: [call("read", { path: "~/far.txt" }), say("Done.")] });
  const terminal = await t.terminal();
  terminal.submit("Go");
  await terminal.waitFor("choose");
  terminal.kill("SIGKILL");
  await terminal.exited;
  await t.print("And now?", { args: ["-c"] });
  expect(t.model.last.results.at(-1)?.text).toContain("It changes nothing, so repeat it");
});

test("leaving asks first while a job runs or a worktree has changes", async () => {
  const serve = call("bash", { command: "echo $$ > pid; exec sleep 300", run_in_background: true });
  const t = await setup({
    git: true,
    files: { "a.txt": "" },
    args: UNGATED,
    script: [serve, say("Serving."), say("Noted.")],
  });
  const terminal = await t.terminal({ args: ["-w", "w"], ready: "worktree w" });
  terminal.submit("Go");
  await terminal.waitFor("Worked for");
  const file = ".claude/worktrees/w/pid";
  const pid = Number(await until(() => t.exists(file) && t.read(file)));
  for (const keys of ["/exit\r", "/quit\r", "\x04"]) {
    terminal.type(keys);
    expect(await terminal.waitFor("Stop it and exit")).toMatch(/Exiting stops:.*shell-.*1\s+uncommitted\s+change/s);
    await terminal.press("enter");
    await terminal.waitForGone("Stop it and exit");
  }
  expect(isAlive(pid)).toBe(true);

  process.kill(pid);
  await terminal.waitFor("Noted.");
  terminal.submit("/exit");
  await terminal.waitFor("Leave this work?");
  await terminal.press("1");
  expect([(await terminal.exited).code, t.exists(file)]).toEqual([0, true]);
});
