import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { call, say, setup, UNGATED } from "../support/index.ts";
import { fixtureServer, referenceServer } from "../support/mcp.ts";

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

test("a resumed conversation names the calls of MCP servers that have not connected yet", async () => {
  const mcpServers = { db: fixtureServer("gate=go"), all: referenceServer("everything") };
  const t = await setup({
    args: UNGATED,
    files: { go: "", "~/.claude.json": { mcpServers } },
    script: [
      call("tool_search", { query: "select:mcp__db__say-it,list_mcp_resources,mcp__all__echo" }),
      call("list_mcp_resources", { server: "all" }),
      call("mcp__db__say-it", { word: "hi" }),
      say("Done."),
    ],
  });
  await t.print("Look around");
  rmSync(t.path("go"));
  const rows = /● ListMcpResources\(all\).*● db:say-it\(.*hi/s;
  const terminal = await t.terminal({ args: ["--continue"], rows: 40 });
  expect(await terminal.waitFor("Done.")).toMatch(rows);
  terminal.submit("/clear");
  await terminal.waitForGone("Done.");
  await terminal.waitFor(/\$0\.00$/);
  terminal.submit("/resume");
  await terminal.waitFor("Look around");
  await terminal.press("enter");
  expect(await terminal.waitFor("Done.")).toMatch(rows);
});
