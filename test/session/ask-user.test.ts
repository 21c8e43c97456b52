import { readFileSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { COMPACTABLE, call, calls, fail, type Json, type Rpc, say, setup, UNGATED, until } from "../support/index.ts";

const STORE = {
  question: "Which store?",
  header: "Storage",
  options: [
    { label: "Postgres", description: "Row locks", preview: "CREATE TABLE secret_preview" },
    { label: "SQLite" },
  ],
};
const CHECKS = { question: "Which checks?", header: "Checks", multiSelect: true, options: ["Unit", "Lint, types"] };
const ask = (...questions: object[]) => call("ask_user_question", { questions });

async function reply(rpc: Rpc, method: string, answer: object): Promise<Json> {
  const dialog = await rpc.dialog();
  expect(dialog.method).toBe(method);
  dialog.answer(answer);
  return dialog;
}

test("with nobody to answer the tool is not offered, and a stray call is told what to do", async () => {
  const t = await setup({ script: [ask(STORE), say("Assuming SQLite.")] });
  expect(await t.print("Go")).toMatchObject({ code: 0 });
  expect(t.model.last.tools).not.toContain("ask_user_question");
  expect(t.model.last.results).toMatchObject([
    { isError: true, text: expect.stringMatching(/in your reply.*assumption/) },
  ]);
});

describe("an RPC host", () => {
  test("answers through its own dialogs, other extensions hear of it, and the answers outlive a compaction", async () => {
    const listener = `import { appendFileSync } from "node:fs";
      export default (pi) => { for (const name of ["prompt", "blocked"])
        pi.events.on("onecode:ask-user:" + name, (data) => appendFileSync("events", JSON.stringify(data) + "\\n")); };`;
    const t = await setup({
      files: { "~/.onecode/agent/extensions/listener.js": listener },
      piSettings: COMPACTABLE,
      script: [
        call("ask_user_question", { questions: [STORE, CHECKS], answers: { Storage: "Postgres" } }),
        say("Ok."),
        say("Ok."),
      ],
    });
    const rpc = t.rpc();
    const turn = rpc.prompt("Go");
    expect(await reply(rpc, "select", { value: "2. SQLite" })).toMatchObject({
      title: expect.stringContaining("secret_preview"),
      options: ["1. Postgres — Row locks", "2. SQLite", "Type something.", "Skip this question", "Chat about this"],
    });
    await reply(rpc, "confirm", { confirmed: true });
    await reply(rpc, "confirm", { confirmed: true });
    await reply(rpc, "select", { value: "Type something." });
    await reply(rpc, "input", { value: "Fuzzing" });
    await reply(rpc, "input", { value: "Keep it small" });
    await turn;

    const text = `The user answered:
1. Which store?
   chose: "SQLite"
2. Which checks?
   chose: "Unit", "Lint, types"
   typed: "Fuzzing"
Note on the whole set, which can override the answers above: "Keep it small"`;
    expect(t.model.last.results).toMatchObject([{ text, isError: false }]);
    expect((await rpc.next("tool_execution_end")).result.details).toMatchObject({
      status: "submitted",
      answeredBy: "user",
      note: "Keep it small",
      answers: [
        { index: 0, selected: ["SQLite"] },
        { index: 1, selected: ["Unit", "Lint, types"], custom: "Fuzzing" },
      ],
    });
    const [prompt = "", ...blocked] = t.read("events").trim().split("\n");
    expect(JSON.parse(prompt).questions[0].options[0]).toEqual({ label: "Postgres", description: "Row locks" });
    expect(blocked).toEqual(['{"active":true}', '{"active":false}']);

    await rpc.compact();
    await rpc.prompt("Go on");
    expect(t.model.last.results).toEqual([]);
    expect(t.model.last.text).toContain(text);
  });

  test("can chat, cancel or abort, and is not offered text again after cancelling it", async () => {
    const write = call("bash", { command: "touch ran" });
    const t = await setup({
      args: UNGATED,
      script: [
        ask({ ...STORE, options: ["One"] }),
        ask({ ...STORE, allowSkip: false }),
        say("Let's talk."),
        calls(ask(STORE), write),
        ask(STORE),
        say("Ok."),
      ],
    });
    const rpc = t.rpc();
    let turn = rpc.prompt("Go");
    await reply(rpc, "select", { value: "Type something." });
    await reply(rpc, "input", { cancelled: true });
    const again = await reply(rpc, "select", { value: "Chat about this" });
    expect(again.options).toEqual(["1. Postgres — Row locks", "2. SQLite", "Chat about this"]);
    await turn;
    expect(t.model.last.results.map(({ text }) => text)).toEqual([
      expect.stringContaining("needs at least 2 options"),
      expect.stringMatching(/talk this over.*NOT submitted/),
    ]);

    turn = rpc.prompt("Again");
    await reply(rpc, "select", { cancelled: true });
    await turn;
    expect(t.model.requests).toHaveLength(4);
    expect(t.exists("ran")).toBe(false);

    turn = rpc.prompt("Once more");
    await rpc.dialog();
    await rpc.send("abort");
    await turn;
    await rpc.prompt("Hello");
    expect(t.model.last.text).toMatch(/The user cancelled the questions.*neither an answer nor a refusal/s);
  });

  test("has an answer of more than 2,000 lines put in a file that only its owner can read", async () => {
    const t = await setup({ script: [ask(STORE), say("Ok.")] });
    const rpc = t.rpc();
    const turn = rpc.prompt("Go");
    const long = "a line\n".repeat(2100).trim();
    await reply(rpc, "select", { value: long });
    await turn;
    const file = /is in (\S+):/.exec(t.model.last.results[0]?.text ?? "")?.[1] ?? "";
    expect(readFileSync(file, "utf8")).toContain(long);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });
});

test("a user's extension with the same tool gets one warning, and onecode starts", async () => {
  const theirs = `export default (pi) => pi.registerTool({ name: "ask_user_question", label: "Theirs",
    description: "Their own dialog", parameters: { type: "object", properties: {} }, execute: async () => ({ content: [] }) });`;
  const t = await setup({ files: { "~/.onecode/agent/extensions/theirs.js": theirs }, script: [say("Hi.")] });
  const rpc = t.rpc();
  await rpc.prompt("Hello");
  expect(rpc.notifications()).toEqual([expect.stringContaining("Another extension registers ask_user_question")]);
  expect(t.model.last.raw).toContain("Their own dialog");
});

test("/answer extracts with the first usable model, falls back to JSON, and sends only what was answered", async () => {
  const extractionModels = [
    { provider: "mistral", id: "mistral-large-latest" },
    { provider: "anthropic", id: "claude-haiku-4-5:nonsense" },
    { provider: "anthropic", id: "claude-haiku-4-5:low" },
  ];
  const t = await setup({
    settings: { answer: { extractionModels, systemPrompt: "MY EXTRACTOR" } },
    script: [say("Which port? And which colour?"), say("Thanks.")],
  });
  const questions = [
    { question: "Which port?", context: "8080 is taken" },
    { question: " " },
    { question: "Which colour?", options: ["Red", ""] },
  ];
  const extractor = t.model.route("MY EXTRACTOR", [
    call("report_questions", { questions: [] }),
    fail(400),
    say(`Here they are:\n\`\`\`json\n${JSON.stringify({ questions })}\n\`\`\``),
  ]);
  const rpc = t.rpc();
  await rpc.command("/answer");
  await rpc.prompt("Go");
  await rpc.command("/answer");
  expect(rpc.notifications()).toEqual([
    expect.stringContaining("no completed reply"),
    expect.stringContaining("asks no questions"),
  ]);
  const before = await rpc.send("get_state");

  const command = rpc.command("/answer");
  expect((await reply(rpc, "input", { value: "9090" })).title).toContain("8080 is taken");
  const colour = await reply(rpc, "select", { value: "Skip this question" });
  expect(colour.options).toEqual(["1. Red", "Type something.", "Skip this question", "Chat about this"]);
  await reply(rpc, "input", { value: "" });
  await command;
  expect((await t.model.request(1)).news).toBe('The user answered:\n1. Which port?\n   typed: "9090"');
  expect(extractor.requests.map(({ model, tools, body }) => [model, tools, body.thinking?.type])).toEqual([
    ["claude-haiku-4-5", ["report_questions"], "enabled"],
    ["claude-haiku-4-5", ["report_questions"], "enabled"],
    ["claude-haiku-4-5", [], "enabled"],
  ]);
  expect(await rpc.send("get_state")).toMatchObject({ model: before.model, thinkingLevel: before.thinkingLevel });
});

test("an SDK host is asked through can_use_tool, and a bare allow is no answer", async () => {
  const t = await setup({ script: [ask(STORE), ask(STORE), say("Ok.")] });
  const formats = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
  const child = t.start(["-p", ...formats, "--permission-prompt-tool", "stdio"]);
  const send = (message: object) => child.process.stdin.write(`${JSON.stringify(message)}\n`);
  send({ type: "user", message: { role: "user", content: "Go" } });
  for (const [index, more] of [{}, { answers: { "Which store?": "SQLite" } }].entries()) {
    const line = await until(() => child.output.stdout.match(/^.*can_use_tool.*\n/gm)?.[index]);
    const { request_id, request } = JSON.parse(line);
    const response = { behavior: "allow", updatedInput: { ...request.input, ...more } };
    send({ type: "control_response", response: { subtype: "success", request_id, response } });
  }
  expect((await t.model.request(2)).results).toMatchObject([
    { isError: true, text: expect.stringContaining("gave no answers") },
    { isError: false, text: expect.stringMatching(/^The program .* answered:.*chose: "SQLite"/s) },
  ]);
});
