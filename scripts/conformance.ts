/** `npm run conformance`: drives the built onecode with the official Claude Agent SDK, against the scripted model. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Json } from "../test/support/model/request.ts";
import { call, hold, type Step, say } from "../test/support/model/steps.ts";
import { createWorkspace, REPOSITORY, type Workspace } from "../test/support/workspace.ts";

const SDK = "@anthropic-ai/claude-agent-sdk";
const SDK_VERSION = process.argv[2] ?? "0.3.358";

/** Without its optional packages, which hold Claude Code itself. */
function installSdk(): string {
  const folder = join(REPOSITORY, "node_modules", ".cache", `claude-agent-sdk-${SDK_VERSION}`);
  const entry = join(folder, "node_modules", SDK, "sdk.mjs");
  if (existsSync(entry)) return entry;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), "{}");
  const flags = ["--omit=optional", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder];
  execFileSync("npm", ["install", ...flags, `${SDK}@${SDK_VERSION}`], { cwd: folder, stdio: "inherit" });
  return entry;
}

const sdk = await import(pathToFileURL(installSdk()).href);

function scenario(name: string, script: Step[], body: (t: Workspace) => Promise<void>): void {
  void test(name, { timeout: 120_000 }, async (context) => {
    const t = await createWorkspace({ script, files: { "a.txt": "hello\n" } });
    context.after(t.dispose);
    await body(t);
  });
}

function query(t: Workspace, prompt: unknown, options: object = {}): Json {
  const pathToClaudeCodeExecutable = join(REPOSITORY, "bin/onecode.cjs");
  return sdk.query({ prompt, options: { pathToClaudeCodeExecutable, cwd: t.project, env: t.env, ...options } });
}

async function collect(messages: AsyncIterable<Json>): Promise<Json[]> {
  const all: Json[] = [];
  for await (const message of messages) all.push(message);
  return all;
}

async function resultOf(messages: Json): Promise<Json> {
  return (await collect(messages)).findLast(({ type }) => type === "result");
}

scenario("a tool call", [call("read", { path: "a.txt" }), say("It says hello.")], async (t) => {
  const messages = await collect(query(t, "Read it", { model: "sonnet", maxTurns: 5, includePartialMessages: true }));
  const [init, use, outcome, , result] = messages.filter(({ type }) => type !== "stream_event");
  assert.equal(init.subtype, "init");
  assert.partialDeepStrictEqual(use.message.content, [{ name: "Read", input: { file_path: t.path("a.txt") } }]);
  assert.match(outcome.message.content[0].content, /hello/);
  assert.partialDeepStrictEqual(result, { subtype: "success", result: "It says hello.", num_turns: 2 });
});

scenario("a canUseTool denial", [call("bash", { command: "touch made" }), say("Fine.")], async (t) => {
  const canUseTool = async (name: string): Promise<object> => ({ behavior: "deny", message: `No ${name} today.` });
  const result = await resultOf(query(t, "Make it", { canUseTool }));
  assert.partialDeepStrictEqual(result.permission_denials, [{ tool_name: "Bash" }]);
  assert.partialDeepStrictEqual(t.model.last.results, [{ text: "No Bash today.", isError: true }]);
  assert.equal(t.exists("made"), false);
});

const questions = [{ question: "Which store?", header: "Store", options: [{ label: "Redis" }, { label: "SQLite" }] }];
scenario("an answered question", [call("ask_user_question", { questions }), say("Good.")], async (t) => {
  const canUseTool = async (_name: string, input: object): Promise<object> => ({
    behavior: "allow",
    updatedInput: { ...input, answers: { "Which store?": "SQLite" } },
  });
  assert.equal((await resultOf(query(t, "Choose", { canUseTool }))).result, "Good.");
  assert.match(t.model.last.results[0]?.text ?? "", /chose: "SQLite"/);
});

const held = hold();
scenario("an interrupt, then another model and mode", [held, say("Back.")], async (t) => {
  const interrupted = Promise.withResolvers<void>();
  const user = (content: string): object => ({ type: "user", message: { role: "user", content } });
  async function* prompts(): AsyncGenerator<object> {
    yield user("Take your time");
    await interrupted.promise;
    yield user("Go on");
  }
  const running = query(t, prompts());
  const messages = collect(running);
  await held.reached;
  await running.interrupt();
  await running.setModel("haiku");
  await running.setPermissionMode("acceptEdits");
  assert.deepEqual(await running.mcpServerStatus(), []);
  interrupted.resolve();
  const results = (await messages).filter(({ type }) => type === "result").map(({ subtype }) => subtype);
  assert.deepEqual(results, ["error_during_execution", "success"]);
  assert.match(t.model.last.model, /haiku/);
});

scenario("a resume", [say("Noted."), say("It was 7.")], async (t) => {
  const { session_id } = await resultOf(query(t, "Remember 7"));
  const result = await resultOf(query(t, "What was it?", { resume: session_id }));
  assert.partialDeepStrictEqual(result, { session_id, result: "It was 7." });
  assert.match(t.model.last.text, /Remember 7/);
});

scenario("a system prompt and structured output", [call("StructuredOutput", { n: 7 })], async (t) => {
  const outputFormat = { type: "json_schema", schema: { type: "object", properties: { n: { type: "number" } } } };
  const result = await resultOf(query(t, "Count", { outputFormat, systemPrompt: "You count.", settingSources: [] }));
  assert.deepEqual(result.structured_output, { n: 7 });
  assert.match(t.model.last.system, /You count\./);
});
