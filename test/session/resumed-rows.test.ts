import { expect, test } from "vitest";
import { call, say, setup } from "../support/index.ts";

test("/resume draws a question as it was first drawn, before its tool is registered", async () => {
  const questions = [{ question: "Which store?", header: "Storage", options: ["Postgres", "SQLite"] }];
  const t = await setup({ script: [call("ask_user_question", { questions }), say("Done.")] });
  const terminal = await t.terminal();
  terminal.submit("Pick a store");
  await terminal.waitFor("1-3 choose");
  await terminal.press("2");
  await terminal.waitFor("Worked for");
  terminal.submit("/clear");
  await terminal.waitForGone("Pick a store");
  await terminal.waitFor(/\$0\.00$/);
  terminal.submit("/resume");
  await terminal.waitFor("Pick a store");
  await terminal.press("enter");
  expect(await terminal.waitFor("Done.")).toMatch(/● Ask\(Storage\)\s+└ {2}Which store\? → SQLite/);
});
