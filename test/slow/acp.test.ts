import { symlinkSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { openEditor } from "../support/editor.ts";
import { png } from "../support/images.ts";
import { COMPACTABLE, call, fail, hold, isAlive, type Json, say, setup, UNGATED, until } from "../support/index.ts";
import { fixtureServer, remoteServer } from "../support/mcp.ts";

const FORMS = { elicitation: { form: {} } };
const read = (path: string) => call("read", { path });
const edit = (path: string, oldText: string, newText: string) => call("edit", { path, edits: [{ oldText, newText }] });
const bash = (command: string, more = {}) => call("bash", { command, ...more });
const containing = (text: string) => expect.stringContaining(text);
const QUESTION = {
  header: "Store",
  question: "Where should it be kept?",
  options: [
    { label: "Disk", description: "Lasts", preview: "save(cart)" },
    { label: "Memory", description: "Fast" },
  ],
};

describe("a turn", () => {
  test("streams thinking, text, calls with real diffs, the plan and the usage", async () => {
    const t = await setup({
      files: { "a.txt": "one\ntwo\n" },
      script: [
        call("task_create", { subject: "Fix it" }, { thinking: "Hmm." }),
        read("a.txt"),
        edit("a.txt", "two", "2"),
        call("write", { path: "long.txt", content: "line\n".repeat(500) }),
        say("Fixed."),
      ],
    });
    const editor = await openEditor(t, { args: ["--permission-mode", "acceptEdits"] });
    const session = await editor.open();
    expect(await session.prompt("Fix a.txt")).toBe("end_turn");

    const path = t.path("a.txt");
    expect([editor.text("agent_thought_chunk"), editor.text()]).toEqual(["Hmm.", "Fixed."]);
    expect(editor.cards().slice(1)).toMatchObject([
      { kind: "read", title: "Read a.txt", status: "completed", locations: [{ path }] },
      {
        kind: "edit",
        locations: [{ path, line: 2 }],
        content: [{ type: "diff", path, oldText: "one\ntwo\n", newText: "one\n2\n" }],
      },
      { kind: "edit", content: [{ type: "diff", oldText: null, newText: "line\n".repeat(500) }] },
    ]);
    expect(editor.of("plan").at(-1).entries).toMatchObject([{ content: "Fix it", status: "pending" }]);
    expect(editor.of("usage_update").at(-1).cost.amount).toBeGreaterThan(0);
    expect(editor.of("session_info_update")).toMatchObject([{ title: "Fix a.txt" }]);
  });

  test("images and embedded files reach the model, and an embedded file counts as read", async () => {
    const t = await setup({ files: { "a b.txt": "old text\n" }, script: [edit("a b.txt", "old", "new"), say("Ok.")] });
    const session = await (await openEditor(t, { args: UNGATED })).open();
    const image = { type: "image", mimeType: "image/png", data: png().toString("base64") };
    await expect(session.prompt({ ...image, data: "AAAA" })).rejects.toThrow(/not a PNG/);
    const resource = { uri: pathToFileURL(t.path("a b.txt")).href, text: "old text\n" };
    await session.prompt("Change", { type: "resource", resource }, image);
    expect(t.model.requests[0]?.text).toContain(`Change ${t.path("a b.txt")}`);
    expect(t.model.requests[0]?.text).toContain("old text");
    expect(JSON.stringify(t.model.requests[0]?.body)).toContain(image.data);
    expect(t.read("a b.txt")).toBe("new text\n");
  });

  test("a link attaches its lines from the disk, and an embedded file is sent only as the editor has it", async () => {
    const t = await setup({ files: { "a b.txt": "FIRST\nSECOND\nTHIRD\n", "c.txt": "ON DISK" }, script: [say("Ok.")] });
    const uri = (file: string) => pathToFileURL(t.path(file)).href;
    const session = await (await openEditor(t)).open();
    await session.prompt(
      { type: "resource_link", name: "a b.txt", uri: `${uri("a b.txt")}#L2:3` },
      { type: "resource", resource: { uri: uri("c.txt"), text: "IN BUFFER" } },
    );
    const sent = t.model.last.text.match(/FIRST|SECOND|THIRD|ON DISK|IN BUFFER/g);
    expect(sent?.sort()).toEqual(["IN BUFFER", "SECOND", "THIRD"]);
  });

  test("a cancel ends a reply, a command and an approval, and the session goes on", async () => {
    const held = hold(say("Never."));
    const t = await setup({ script: [held, bash("echo $$ > pid; tail -f /dev/null"), bash("touch no"), say("Back.")] });
    const editor = await openEditor(t);
    const session = await editor.open();
    const cancelAfter = async (wait: () => Promise<unknown>) => {
      const turn = session.prompt("Go");
      await wait();
      await session.cancel();
      expect(await turn).toBe("cancelled");
    };
    await cancelAfter(() => held.reached);
    await cancelAfter(async () => {
      (await editor.next()).pick("once");
      await until(() => t.exists("pid") && t.read("pid"));
    });
    await until(() => !isAlive(Number(t.read("pid"))));
    await cancelAfter(editor.next);
    await until(() => editor.asked[1].signal.aborted);
    editor.asked[1].reply({ outcome: { outcome: "selected", optionId: "once" } });
    expect(await session.prompt("Again")).toBe("end_turn");
    expect(editor.cards().map(({ status }) => status)).toEqual(["failed", "failed"]);
    expect(t.exists("no")).toBe(false);
  });

  test("a provider's failure is an error with its cause, and a limit is a stop reason", async () => {
    const t = await setup({ script: [fail(400, { message: "No such thing" }), bash("ls"), bash("ls")] });
    const session = await (await openEditor(t, { args: ["--max-turns", "1"] })).open();
    await expect(session.prompt("One")).rejects.toThrow(/No such thing/);
    expect(await session.prompt("Two")).toBe("max_turn_requests");
  });

  test("a subagent's calls and a background command have cards, and the command's end starts a turn", async () => {
    const t = await setup({
      script: [
        call("Agent", { description: "Touch", prompt: "CHILD", name: "toucher", run_in_background: false }),
        bash("until [ -e go ]; do sleep 0.05; done; echo finished", { run_in_background: true }),
        say("Started."),
        say("It ended."),
      ],
    });
    t.model.route("CHILD", [bash("touch made"), say("Touched.")]);
    const editor = await openEditor(t, { args: ["--allowedTools", "Bash(sleep:*)"] });
    const turn = (await editor.open()).prompt("Go");
    const first = await editor.next();
    expect(first.toolCall).toMatchObject({ title: /.+: touch made/, toolCallId: editor.cards()[1].toolCallId });
    first.pick("once");
    void editor.next().then(({ pick }) => pick("once"), String);
    await turn;
    expect(editor.cards().at(-1)).toMatchObject({ title: containing("Background shell"), status: "in_progress" });
    t.write({ go: "" });
    await until(() => editor.text().endsWith("It ended."));
    expect(editor.text()).not.toContain("Touched.");
    expect(JSON.stringify(editor.cards()[0].content)).toContain("Touched.");
    expect(editor.cards().at(-1)).toMatchObject({
      status: "completed",
      content: [{ content: { text: containing("finished") } }],
    });
  });
});

describe("requests to the user", () => {
  test("an approval has the terminal's choices and a diff, and its scope holds", async () => {
    const t = await setup({
      files: { "a.txt": "one\n" },
      script: [
        read("a.txt"),
        edit("a.txt", "one", "two"),
        edit("a.txt", "two", "three"),
        bash("git init b"),
        say("Ok."),
      ],
    });
    const editor = await openEditor(t);
    const turn = (await editor.open()).prompt("Go");
    const first = await editor.next();
    expect(first.toolCall.content).toEqual([
      { type: "diff", path: t.path("a.txt"), oldText: "one\n", newText: "two\n" },
    ]);
    expect(first.options.map(({ optionId, kind }: Record<string, string>) => `${optionId} ${kind}`)).toEqual([
      "once allow_once",
      "session allow_always",
      "accept-edits allow_always",
      "always allow_always",
      "no reject_once",
    ]);
    expect(editor.cards()[1].status).toBe("pending");
    first.pick("accept-edits");
    (await editor.next()).pick("always");
    await turn;
    expect([t.read("a.txt"), editor.asked.length]).toEqual(["three\n", 2]);
    expect(editor.of("current_mode_update")).toMatchObject([{ currentModeId: "acceptEdits" }]);
    t.model.script(bash("git init b"), say("Ok."));
    expect(await t.print("Again", { args: ["--fail-on-denial"] })).toMatchObject({ code: 0 });
  });

  test("anything but a clear approval denies", async () => {
    const replies = [
      { outcome: { outcome: "selected", optionId: "no" } },
      { outcome: { outcome: "selected", optionId: "accept-edits" } },
      { outcome: { outcome: "maybe", optionId: "once" } },
      {},
      new Error("Broken"),
      { outcome: { outcome: "cancelled" } },
    ];
    const t = await setup({ script: replies.map(() => bash("node -e 'fs.writeFileSync(`ran`, ``)'")) });
    const editor = await openEditor(t);
    const turn = (await editor.open()).prompt("Go");
    for (const reply of replies) (await editor.next())[reply instanceof Error ? "fail" : "reply"](reply);
    expect(await turn).toBe("cancelled");
    expect(editor.cards().map(({ status }) => status)).toEqual(replies.map(() => "failed"));
    expect(t.model.requests[4]?.news).toContain("none of the choices");
    expect(t.exists("ran")).toBe(false);
  });

  test("a diff comes ahead of the reason for asking", async () => {
    const t = await setup({
      settings: { permissions: { ask: ["Edit(a.txt)"] } },
      script: [call("write", { path: "a.txt", content: "hi" })],
    });
    const editor = await openEditor(t);
    (await editor.open()).prompt("Go").catch(String);
    expect((await editor.next()).toolCall.content).toMatchObject([{ type: "diff" }, { type: "content" }]);
  });

  test("an approval that the editor dropped between prompts is asked again with the next", async () => {
    const waiting = bash("until [ -e go ]; do sleep 0.05; done", { run_in_background: true });
    const t = await setup({ script: [waiting, say("Started."), bash("git init later"), say("Done."), say("Next.")] });
    const editor = await openEditor(t, { args: ["--allowedTools", "Bash(sleep:*)"] });
    const session = await editor.open();
    await session.prompt("Go");
    t.write({ go: "" });
    const dropped = await editor.next();
    const turn = session.prompt("And now?");
    (await editor.next()).pick("once");
    expect([await turn, dropped.signal.aborted, t.exists("later")]).toEqual(["end_turn", true, true]);
  });

  test("a plan that gets no clear approval fails, and the thread says why", async () => {
    const t = await setup({ script: [call("exit_plan_mode", { plan: "# Do it" })] });
    const editor = await openEditor(t, { args: ["--permission-mode", "plan"] });
    const turn = (await editor.open()).prompt("Plan");
    (await editor.next()).pick("bypassPermissions");
    await turn;
    expect([editor.cards()[0].status, editor.of("current_mode_update")]).toEqual(["failed", []]);
    expect(editor.text()).toContain("The plan was not approved: the editor's reply is none of the choices.");
  });

  test("a plan is approved into the mode that the user picks", async () => {
    const t = await setup({ script: [call("exit_plan_mode", { plan: "# Do it" }), say("Doing.")] });
    const editor = await openEditor(t);
    const session = await editor.open();
    await session.send("set_mode", { modeId: "plan" });
    const turn = session.prompt("Plan");
    const asked = await editor.next();
    expect(asked.toolCall).toMatchObject({ kind: "switch_mode", content: [{ content: { text: "# Do it" } }] });
    expect(asked.options.map(({ optionId }: Json) => optionId)).toEqual(["default", "auto", "acceptEdits", "revise"]);
    asked.pick("acceptEdits");
    await turn;
    expect(editor.of("current_mode_update").map(({ currentModeId }) => currentModeId)).toEqual(["plan", "acceptEdits"]);
  });

  test("the questionnaire is a form, and an answer that was not offered is not passed on", async () => {
    const ask = call("ask_user_question", { questions: [QUESTION] });
    const t = await setup({ script: [ask, ask, ask] });
    const editor = await openEditor(t, { can: FORMS });
    const turn = (await editor.open()).prompt("Ask");
    const form = await editor.next();
    expect(form).toMatchObject({ method: "elicitation/create", toolCallId: editor.cards()[0].toolCallId });
    expect(form.requestedSchema.properties.q1.oneOf[0].description).toContain("save(cart)");
    form.reply({ action: "accept", content: { q1: "Disk", q1_note: "Encrypt it" } });
    (await editor.next()).reply({ action: "accept", content: { q1: "Cloud" } });
    (await editor.next()).reply({ action: "decline" });
    await turn;
    expect(t.model.requests[1]?.news).toMatch(/The user answered.*"Disk".*Encrypt it/s);
    expect(t.model.last.results.at(-1)).toMatchObject({ isError: true, text: containing("not an option") });
    expect([t.model.requests.length, editor.text()]).toEqual([3, ""]);
  });

  test("without forms the model is told to ask in its reply", async () => {
    const t = await setup({ script: [call("ask_user_question", { questions: [QUESTION] }), say("Where?")] });
    const editor = await openEditor(t);
    await (await editor.open()).prompt("Ask");
    expect(t.model.last.tools).not.toContain("ask_user_question");
    expect(t.model.last.news).toContain("in your reply");
    expect(editor.asked).toEqual([]);
  });

  test("a file with unsaved changes is not edited, even if they come during the approval", async () => {
    const change = edit("a.txt", "one", "two");
    const t = await setup({
      files: { "a.txt": "\uFEFFone\r\n" },
      script: [read("a.txt"), change, say("1"), change, say("2"), change, edit("a.txt", "two", "three"), say("3")],
    });
    const link = t.path("../link");
    symlinkSync(t.project, link);
    let text = "one, typed\n";
    const buffer = (path: string) => (path === `${link}/a.txt` ? text : undefined);
    const editor = await openEditor(t, { can: { fs: { readTextFile: true } }, buffer });
    const session = await editor.open({ cwd: link });
    await session.prompt("Before");
    expect([t.model.last.news, editor.asked]).toEqual([containing("unsaved changes in the editor"), []]);

    text = "one\n";
    const turn = session.prompt("During");
    const approval = await editor.next();
    text = "one, typed\n";
    approval.pick("session");
    await turn;
    expect([t.model.last.news, t.read("a.txt")]).toEqual([containing("unsaved changes"), "\uFEFFone\r\n"]);

    text = "one\n";
    await session.prompt("The editor has yet to reload after the first edit");
    expect(t.read("a.txt")).toBe("\uFEFFthree\r\n");
  });
});

describe("sessions", () => {
  test("sessions in two folders run at once, each with its own settings and trust", async () => {
    const settings = { permissions: { allow: ["Bash(touch:*)"] } };
    const t = await setup({
      files: { "../a/.claude/settings.json": settings, "../b/.claude/settings.json": settings },
    });
    const held = hold(bash("touch made"));
    t.model.route("In A", [held, say("A done.")]);
    t.model.route("In B", [bash("touch made"), say("B done.")]);
    const editor = await openEditor(t, { args: ["--permission-mode", "dontAsk"] });
    const [a, b] = await Promise.all(["../a", "../b"].map((folder) => editor.open({ cwd: t.path(folder) })));
    expect([a.modes.currentModeId, editor.asked]).toEqual(["dontAsk", []]);

    const turnA = a.prompt("In A");
    const trust = await editor.next();
    expect(trust).toMatchObject({ sessionId: a.sessionId, toolCall: { title: "Trust this project?" } });
    expect(JSON.stringify(trust.toolCall.content)).toContain("Bash(touch:*)");
    trust.pick("run");
    await held.reached;
    const turnB = b.prompt("In B");
    (await editor.next()).pick("no");
    await turnB;
    expect(editor.cards().filter(({ kind }) => kind === "other")).toMatchObject([
      { title: containing("Trust for this run"), status: "completed" },
      { title: containing("No, go on without"), status: "failed" },
    ]);
    held.release();
    await turnA;
    expect([t.exists("../a/made"), t.exists("../b/made")]).toEqual([true, false]);
    expect(editor.of("agent_message_chunk").at(-1).in).toBe(a.sessionId);
  });

  test("a session moves between the terminal and the editor, and is listed, replayed, closed and deleted", async () => {
    const t = await setup({
      files: { "a.txt": "one\n" },
      script: [read("a.txt"), edit("a.txt", "one", "two"), say("First."), say("Second."), say("Third.")],
    });
    await t.print("Begin", { args: UNGATED });
    const editor = await openEditor(t);
    const { sessions } = await editor.request("session/list", { cwd: t.project });
    expect(sessions).toMatchObject([{ cwd: t.project, title: "Begin" }]);
    const { sessionId } = sessions[0];

    const session = await editor.open({ sessionId }, "session/load");
    expect([editor.text("user_message_chunk"), editor.text()]).toEqual(["Begin", "First."]);
    expect(editor.cards()[1]).toMatchObject({ status: "completed", content: [{ oldText: "one\n", newText: "two\n" }] });
    await session.prompt("From the editor");
    const other = await openEditor(t);
    await expect(other.open({ sessionId }, "session/load")).rejects.toThrow(/open in another onecode/);
    await expect(other.request("session/delete", { sessionId })).rejects.toThrow(/open in another onecode/);
    await session.send("close");
    await expect(session.prompt("Late")).rejects.toMatchObject({ code: -32002 });

    await t.print("Back", { args: ["-c"] });
    expect(t.model.last.text).toMatch(/Begin.*From the editor.*Second.*Back/s);
    await other.open({ sessionId }, "session/resume");
    expect(other.text()).toBe("");
    await other.request("session/delete", { sessionId });
    expect([t.sessions(), await other.request("session/list", {})]).toEqual([[], { sessions: [] }]);
    await expect(other.open({ sessionId }, "session/load")).rejects.toMatchObject({ code: -32002 });
  });

  test("a session that the editor deleted can be brought back in /resume", async () => {
    const t = await setup({ script: [say("First.")] });
    await t.print("Begin");
    const before = t.sessions();
    await (await openEditor(t)).request("session/delete", { sessionId: before[0][0].id });
    const term = await t.terminal();
    await term.submit("/resume");
    await term.waitFor("undo delete");
    await term.press("ctrl+z");
    await term.waitFor("Begin");
    expect(t.sessions()).toEqual(before);
  });

  test("the mode, the model and the effort are options", async () => {
    const t = await setup({ script: [say("Ok.")] });
    const session = await (await openEditor(t, { args: ["--model", "anthropic/claude-opus-4-6"] })).open();
    const set = (configId: string, value: string) => session.send("set_config_option", { configId, value });
    expect(session.configOptions).toMatchObject([
      { category: "mode", currentValue: "default" },
      { category: "model", currentValue: "anthropic/claude-opus-4-6" },
      { category: "thought_level" },
    ]);
    await expect(set("mode", "bypassPermissions")).rejects.toMatchObject({ code: -32602 });
    await expect(set("model", "nothing")).rejects.toThrow(/no model "nothing"/);
    await set("model", "openai/gpt-5.4");
    expect((await set("effort", "low")).configOptions[2].currentValue).toBe("low");
    await session.prompt("Go");
    expect(t.model.last.body).toMatchObject({ model: "gpt-5.4", reasoning: { effort: "low" } });
  });

  test.for([FORMS, {}])("slash commands are listed and run, /rewind among them (%j)", async (can) => {
    const t = await setup({
      piSettings: COMPACTABLE,
      files: { "~/.claude/commands/greet.md": "---\nargument-hint: <name>\n---\nGreet $ARGUMENTS" },
      script: [call("write", { path: "new.txt", content: "hi" }), say("Hello.")],
    });
    const editor = await openEditor(t, { can, args: UNGATED });
    const session = await editor.open();
    await session.prompt("/greet Ada");
    const { availableCommands } = editor.of("available_commands_update").at(-1);
    expect(availableCommands).toContainEqual(expect.objectContaining({ name: "greet", input: { hint: "<name>" } }));
    expect(t.model.last.text).toContain("Greet Ada");
    for (const command of ["/cost", "/nothing", "/clear", "/exit", "/compact"]) await session.prompt(command);
    expect(editor.text()).toMatch(
      /```.*\$.*There is no \/nothing.*A thread keeps its session.*close it in.*was compacted/s,
    );
    expect(editor.of("session_info_update")).toMatchObject([{ title: "/greet Ada" }]);

    const turn = session.prompt("/rewind 1");
    const menu = await editor.next();
    if (can === FORMS) menu.reply({ action: "accept", content: { answer: "0" } });
    else {
      // An editor that goes by the kind takes an approval or a plain refusal.
      expect(menu.options.filter(({ kind }: Json) => kind === "reject_once")).toEqual([menu.options[0]]);
      expect(menu.options[0].name).toBe("Cancel");
      expect(JSON.stringify(menu.options)).not.toContain("allow_");
      menu.pick("0");
    }
    await turn;
    expect(t.exists("new.txt")).toBe(false);
  });

  test("the editor's MCP servers join the session", async () => {
    const remote = await remoteServer();
    onTestFinished(remote.close);
    const t = await setup({ script: [call("mcp__local__say-it", { word: "hi" }), say("Ok.")] });
    const editor = await openEditor(t, { args: UNGATED });
    const session = await editor.open({
      mcpServers: [
        { name: "local", ...fixtureServer(), env: [] },
        { type: "http", name: "remote", url: `${remote.origin}/mcp`, headers: [{ name: "X-Key", value: "k" }] },
      ],
    });
    await session.prompt("Go");
    expect(t.model.last.results).toMatchObject([{ isError: false, text: "said hi" }]);
    await until(() => remote.state.headers.some((headers) => headers["x-key"] === "k"));
  });

  test("without a provider it asks for a sign-in, through the terminal if the editor has one", async () => {
    const t = await setup({ model: false, script: [say("Hello.")] });
    t.write({ "~/.onecode/agent/models.json": { providers: { anthropic: { baseUrl: t.model.url } } } });
    const editor = await openEditor(t, { can: { auth: { terminal: true } } });
    await expect(editor.open()).rejects.toMatchObject({ code: -32000, message: containing("No models available") });
    const [{ type, args }] = editor.hello.authMethods;
    expect(type).toBe("terminal");
    const terminal = await t.terminal({ args: ["acp", ...args], ready: false });
    for (const [question, answer] of [
      ["which of these?", "nobody"],
      ["Try again", "anthropic"],
      ['"account"?', "key"],
      ["Enter Anthropic", "typed-key"],
    ] as const) {
      await terminal.waitFor(question);
      terminal.type(`${answer}\r`);
    }
    expect(await terminal.exited).toMatchObject({ code: 0 });
    await (await editor.open()).prompt("Go");
    expect(t.model.last.headers["x-api-key"]).toBe("typed-key");
  });
});

describe("the connection", () => {
  test("only this command loads the protocol's SDK", async () => {
    const spy = `const fs = require("fs"), { readFileSync } = fs;
      fs.readFileSync = (file, ...rest) => (/agentclientprotocol/.test(file) && console.error("SDK"), readFileSync(file, ...rest));`;
    const t = await setup({
      files: { "spy.cjs": spy },
      env: { NODE_OPTIONS: "--require ./spy.cjs" },
      script: [say("Ok.")],
    });
    expect(await t.print("Go")).toMatchObject({ code: 0, stderr: "" });
    expect(await t.run(["acp"])).toMatchObject({ code: 0, stderr: containing("SDK") });
  });

  test("bad messages get errors, and what an extension prints stays off stdout", async () => {
    const t = await setup({
      files: { "~/.onecode/agent/extensions/noisy.js": 'export default () => require("fs").writeSync(1, "noise\\n");' },
      script: [say("Fine.")],
    });
    const editor = await openEditor(t);
    editor.child.process.stdin.write('{not json\n[]\n{"jsonrpc":"2.0","id":"x","method":"nothing"}\n');
    await expect(editor.request("session/new", { cwd: 1 })).rejects.toMatchObject({ code: -32602 });
    await expect(editor.open({ cwd: "relative" })).rejects.toThrow(/absolute/);
    await expect(editor.open({ cwd: t.path("gone") })).rejects.toThrow(/no folder/);
    expect(await (await editor.open()).prompt("Go")).toBe("end_turn");
    expect(editor.child.output.stdout).toMatch(/-32700.*-32600.*-32601/s);
    expect(editor.child.output.stderr).toContain("noise");
  });

  test("a session that cannot start, or that crashes, says why and leaves the server running", async () => {
    const t = await setup({ script: [bash("kill -9 $PPID")] });
    const broken = await openEditor(t, { args: ["--model", "nowhere/nothing"] });
    await expect(broken.open()).rejects.toThrow(/nowhere/);
    const editor = await openEditor(t, { args: UNGATED });
    const session = await editor.open();
    await expect(session.prompt("Go")).rejects.toThrow(/has ended \(SIGKILL\)/);
    await editor.open({ sessionId: session.sessionId }, "session/load");
    expect(editor.cards().at(-1).status).toBe("failed");
  });

  test.for(["closes stdin", "kills it"])("when the editor %s, nothing is left running or lost", async (how) => {
    const t = await setup({
      script: [
        bash("echo $$ $PPID > pids; tail -f /dev/null", { run_in_background: true }),
        say("Half a", { end: "stall" }),
      ],
    });
    const editor = await openEditor(t, { args: UNGATED });
    (await editor.open()).prompt("Go").catch(String);
    await until(() => editor.text().includes("Half") && t.exists("pids") && t.read("pids"));
    if (how === "kills it") editor.child.kill("SIGKILL");
    else expect(await editor.child.finish()).toMatchObject({ code: 0 });
    const pids = t.read("pids").trim().split(" ").map(Number);
    await until(() => !pids.some(isAlive));
    expect(JSON.stringify(t.sessions())).toContain("Half");
  });
});
