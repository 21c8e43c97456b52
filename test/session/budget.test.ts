import { expect, test } from "vitest";
import { createBudget, installBudget } from "../../extensions/budget/index.ts";
import { embed } from "../support/embedded.ts";
import { COMPACTABLE, call, calls, say, setup, UNGATED, until } from "../support/index.ts";

/** The default model's input costs $3 a million. */
const costing = (usd: number) => ({ usage: { input: (usd / 3) * 1e6, output: 0 } });
const agent = (prompt: string) => call("Agent", { description: "Work", prompt, run_in_background: false });

test("the lowest setting counts, 80% warns once, and spend survives a resume", async () => {
  const t = await setup({
    settings: { maxBudgetUsd: 0.3 },
    files: { ".onecode/settings.json": { maxBudgetUsd: 100 } },
    script: [call("ls", {}, costing(0.24)), say("One.", costing(0.03)), say("Two.", costing(0.06)), say("Three.")],
  });
  expect(await t.print("Go")).toMatchObject({
    code: 0,
    stderr: "onecode: 80% of the budget is spent: $0.24 of $0.30.\n",
  });
  const stopped = {
    code: 1,
    stderr: expect.stringContaining("Stopped at $0.33, the budget being $0.30. Raise maxBudgetUsd in"),
  };
  expect(await t.print("More", { args: ["--continue"] })).toMatchObject(stopped);
  expect(await t.print("More", { args: ["--continue"] })).toMatchObject(stopped);
  expect(t.model.all).toHaveLength(3);
  expect(await t.print("More", { args: ["--continue", "--max-budget-usd", "1"] })).toMatchObject({
    code: 0,
    stdout: "Three.\n",
  });
});

test("at the cap the terminal waits for a higher one, and then the held call runs", async () => {
  const t = await setup({
    args: UNGATED,
    script: [call("bash", { command: "echo once >> log" }, costing(0.3)), say("Finished.", costing(0))],
  });
  const tui = await t.terminal();
  await tui.submit("/budget 0.25");
  await tui.waitFor("budget $0.25");
  await tui.submit("Go");
  await tui.waitFor("has spent $0.30 of $0.25");
  await tui.press("2");
  await tui.waitFor("in dollars");
  await tui.submit("0.1");
  await tui.waitFor("must be a number above $0.30");
  expect([t.exists("log"), t.model.all.length]).toEqual([false, 1]);
  await tui.press("2");
  await tui.waitFor("in dollars");
  await tui.submit("$2");
  await tui.waitFor("Finished.");
  expect([t.read("log"), t.model.last.results[0]?.isError]).toEqual(["once\n", false]);
  expect((await t.print("/budget", { args: ["--continue"] })).stdout).toBe(
    "The budget is $2.00 (/budget): $0.30 is spent, and $1.70 is left.\n",
  );
});

test("one answer serves every agent, waiting is not idling, and a stopped child says why", async () => {
  const t = await setup({
    settings: { maxBudgetUsd: 0.25, subagents: { maxConcurrent: 1, idleTimeoutSeconds: 1 } },
    script: [calls(agent("First task"), agent("Second task")), say("Resumed.")],
  });
  const first = t.model.route("First task", [call("ls", {}, costing(0.3)), say("Report one", costing(0.3))]);
  const second = t.model.route("Second task", []);
  const rpc = t.rpc();
  const turn = rpc.prompt("Go");
  const raise = await rpc.dialog();
  const idleLimit = Date.now() + 1300;
  await until(() => Date.now() > idleLimit);
  expect([first.requests.length, second.requests.length]).toEqual([1, 0]);
  raise.answer({ value: raise.options[0] });
  (await rpc.dialog()).answer({ value: "Stop here" });
  await turn;
  expect([first.requests.length, second.requests.length, t.model.requests.length]).toEqual([2, 0, 1]);

  await rpc.command("/budget off");
  await rpc.prompt("Go on");
  expect(t.model.last.results).toMatchObject([
    { text: expect.stringContaining("Report one"), isError: false },
    { text: expect.stringContaining("the budget being"), isError: true },
  ]);
});

test("neither a side call nor a compaction starts at the cap, and bad amounts change nothing", async () => {
  const t = await setup({
    args: ["--max-budget-usd", "0.1"],
    piSettings: COMPACTABLE,
    files: { "~/.claude/settings.json": { hooks: { Stop: [{ hooks: [{ type: "prompt", prompt: "Judge this" }] }] } } },
    script: [say("Done.", costing(0.3))],
  });
  const rpc = t.rpc();
  await rpc.command("/budget lots");
  const turn = rpc.prompt("Go");
  (await rpc.dialog()).answer({ cancelled: true });
  await turn;
  const compaction = expect(rpc.compact()).rejects.toThrow(/cancelled/i);
  (await rpc.dialog()).answer({ cancelled: true });
  await compaction;
  expect(t.model.all).toHaveLength(1);
  expect(rpc.notifications().join("\n")).toMatch(/Give dollars above 0.*Stopped at \$0\.30/s);
});

test("pi's cache warming stops short of the cap", async () => {
  const t = await setup({ settings: { maxBudgetUsd: 1 } });
  const { session } = await embed(t, (core) => installBudget(core, createBudget(core.family), () => undefined));
  const decide = (warmCost: number) =>
    session.extensionRunner.emitCacheWarmingDecision({
      type: "cache_warming_decision",
      action: "warm",
      warmCost,
      missCost: 9,
      continuationProbability: 1,
    });
  expect([await decide(0.5), await decide(1)]).toEqual(["warm", "stop"]);
});

test("a model with no known price says so, once", async () => {
  const t = await setup({ script: [call("ls"), say("Done.")] });
  const { providers } = JSON.parse(t.read("~/.onecode/agent/models.json"));
  const local = { ...providers.groq, api: "openai-completions", models: [{ id: "free" }] };
  t.write({ "~/.onecode/agent/models.json": { providers: { local } } });
  const { stderr } = await t.print("Go", { args: ["--model", "local/free", "--max-budget-usd", "1"] });
  expect(stderr).toMatch(/^onecode: local\/free has no known price.*\n$/);
});
