import { expect, test } from "vitest";
import { append, askStore, backgroundOf } from "../support/inbox.ts";
import { call, calls, say, setup, UNGATED, until } from "../support/index.ts";

/** A command that runs until the file `go` exists. */
const SLOW = call("bash", { command: "echo began >> log; while [ ! -e go ]; do sleep 0.05; done; echo ended >> log" });

async function workspace(options) {
  const t = await setup(options);
  return { t, bg: backgroundOf(t), attach: (id, ready) => t.terminal({ args: ["attach", id], ready }) };
}

test("attach shows the approval that was waiting, and the model is not asked again", async () => {
  const { t, bg, attach } = await workspace({ script: [append("ran"), say("Done.")] });
  const id = await bg.start("go");
  await bg.waiting("approval");
  const term = await attach(id, "1. Yes");
  term.type("1");
  await term.waitFor("Done.");
  expect(t.read("log")).toBe("ran\n");
  expect(t.model.requests.map(({ results }) => results.map(({ isError }) => isError))).toEqual([[], [false]]);
  await until(async () => (await bg.sessions())[0].status === "done");
});

test("attach in the middle of a reply's calls runs each of them once", async () => {
  const { t, bg, attach } = await workspace({
    script: [calls(append("first"), askStore(), append("last")), say("Done.")],
  });
  const id = await bg.start("go", ...UNGATED);
  await bg.waiting("questions");
  const term = await attach(id, "Which store?");
  term.type("2");
  await term.waitFor("Done.");
  expect([t.read("log"), t.model.requests.length]).toEqual(["first\nlast\n", 2]);
  expect(t.model.last.text).toContain("SQLite");
});

test("attach waits for a running call", async () => {
  const { t, bg, attach } = await workspace({ script: [SLOW, say("Done.")] });
  const id = await bg.start("go", ...UNGATED);
  await until(() => t.exists("log"));
  const term = await attach(id, "Attaching");
  t.write({ go: "" });
  await term.waitFor("Done.");
  expect([t.read("log"), t.model.requests.length]).toEqual(["began\nended\n", 2]);
});

test("attach names the jobs that cannot come along, and leaves them running unless told", async () => {
  const server = call("bash", { command: "tail -f /dev/null", run_in_background: true });
  const { bg, attach } = await workspace({ script: [server, askStore()] });
  const id = await bg.start("go", ...UNGATED);
  await bg.waiting("questions");
  const term = await attach(id, /cannot come along.*tail -f/s);
  await term.press("enter");
  await term.exited;
  expect(await bg.sessions()).toMatchObject([{ status: "waiting", attached: false }]);
});

test("a session that was killed is interrupted, and attaching reopens its question", async () => {
  const { t, bg, attach } = await workspace({ script: [askStore(), say("Done.")] });
  const id = await bg.start("go");
  await bg.waiting("questions");
  process.kill((await bg.sessions())[0].pid, "SIGKILL");
  expect(await bg.ended(id)).toMatchObject({ status: "interrupted" });
  expect(await bg.requests()).toEqual([]);
  const term = await attach(id, "Which store?");
  term.type("1");
  await term.waitFor("Done.");
  expect(t.model.last.news).toContain("Redis");
});

test("a session that waits for trust starts in the terminal when attached", async () => {
  const files = { ".claude/settings.json": { permissions: { allow: ["Bash(make)"] } } };
  const { t, bg, attach } = await workspace({ files, script: [say("Done.")] });
  const term = await attach(await bg.start("the task"), "Bash(make)");
  await term.press("escape");
  await term.waitFor("Done.");
  expect(t.model.last.text).toContain("the task");
});

test("/detach lets the running call end, and goes on in the background under the same flags", async () => {
  const { t, bg } = await workspace({ script: [SLOW, append("denied"), askStore(), say("Done.")] });
  const term = await t.terminal({ args: [...UNGATED, "--disallowedTools", "Bash(echo denied:*)"] });
  await term.submit("go");
  await until(() => t.exists("log"));
  await term.submit("/detach");
  await term.waitFor("detaching");
  t.write({ go: "" });
  expect(await term.exited).toMatchObject({ code: 0 });
  const request = await bg.waiting("questions");
  expect(term.raw()).toContain(`onecode attach ${request.session_id}`);
  await t.run(["inbox", "answer", request.id, "--answers", '{"Store": "Redis"}']);
  expect(await bg.ended(request.session_id)).toMatchObject({ status: "done" });
  expect([t.read("log"), t.sessions().length]).toEqual(["began\nended\n", 1]);
});

test("approvals for this session move with /detach and attach", async () => {
  const make = (name) => call("bash", { command: `git init -q ${name}` });
  const script = [make("a"), askStore(), make("a"), append("asked"), make("a"), say("Done.")];
  const { t, bg, attach } = await workspace({ script });
  const term = await t.terminal();
  await term.submit("go");
  await term.waitFor("1. Yes");
  term.type(/(\d)\. Yes.*this session/.exec(term.screen())[1]);
  await term.waitFor("Which store?");
  await term.submit("/detach");
  await term.exited;
  const { id, session_id } = await bg.waiting("questions");
  await t.run(["inbox", "answer", id, "--answers", '{"Store": "Redis"}']);
  expect(JSON.stringify(await bg.waiting("approval"))).toContain("asked");
  const back = await attach(session_id, "1. Yes");
  back.type("1");
  await back.waitFor("Done.");
});

test("/detach at an approval leaves no word of an abort on the screen", async () => {
  const { t, bg } = await workspace({ script: [append("ran")] });
  const term = await t.terminal();
  await term.submit("the task");
  await term.waitFor("1. Yes");
  await term.submit("/detach");
  await term.exited;
  await bg.waiting("approval");
  expect(term.screen()).toMatch(/the task.*onecode attach/s);
  expect(term.screen()).not.toMatch(/abort|interrupt/i);
});

test("/detach with a prompt leaves that task behind", async () => {
  const { t, bg } = await workspace({ script: [say("Hello."), say("Done.")] });
  const term = await t.terminal();
  await term.submit("hi");
  await term.waitFor("Hello.");
  await term.submit("/detach now the tests");
  await term.exited;
  await bg.ended((await bg.sessions())[0].session_id);
  expect(t.model.last.text).toMatch(/Hello\..*now the tests/s);
});
