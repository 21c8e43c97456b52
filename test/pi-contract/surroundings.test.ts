/** What onecode leans on in pi outside a session's turn: trust, child sessions, dialogs and scripts. */
import { CodemodeSandbox } from "@earendil-works/pi-codemode";
import { hasTrustRequiringProjectResources, SettingsManager } from "@earendil-works/pi-coding-agent";
import { expect, onTestFinished, test } from "vitest";
import { embedPi } from "../support/embedded.ts";
import { say, setup, until } from "../support/index.ts";

test("pi asks for no trust over .claude and .mcp.json, and a child's settings start trusted", async () => {
  const t = await setup({ files: { ".claude/settings.json": { hooks: {} }, ".mcp.json": { mcpServers: {} } } });
  expect(hasTrustRequiringProjectResources(t.project)).toBe(false);
  expect(SettingsManager.create(t.project, t.path("~/.onecode/agent")).isProjectTrusted()).toBe(true);
  t.write({ ".pi/settings.json": {} });
  expect(hasTrustRequiringProjectResources(t.project)).toBe(true);
});

test("usage that an extension appends counts in the session's totals", async () => {
  const t = await setup({ script: [say("Done.", { usage: { input: 0, output: 0 } })] });
  const cost = { input: 2, output: 0, cacheRead: 0, cacheWrite: 0, total: 2 };
  const usage = { input: 7, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 7, cost };
  const { session, errors } = await embedPi(t, (pi) => {
    pi.on("agent_end", () => void pi.appendUsage({ kind: "child", provider: "anthropic", model: "any", usage }));
  });
  await session.prompt("Go");
  expect(errors).toEqual([]);
  expect(session.getSessionStats()).toMatchObject({ cost: 2, tokens: { input: 7 } });
});

test("dialogs stack with the newest on top, and RPC has a UI but no custom dialogs", async () => {
  const extension = `export default (pi) => {
    pi.registerCommand("custom", { handler: async (_args, { ui, hasUI }) => ui.notify(hasUI + " " + (await ui.custom(() => ({})))) });
    const open = (ui, name) => ui
      .custom((_tui, _theme, _keys, done) => ({ render: () => [name + " is open"], invalidate() {}, handleInput: done }))
      .then((key) => ui.notify(name + " got " + key));
    pi.registerCommand("stack", { handler: async (_args, { ui }) => void [open(ui, "old"), open(ui, "new")] });
  };`;
  const t = await setup({ files: { "../dialogs.js": extension }, args: ["-e", "../dialogs.js"] });
  const rpc = t.rpc();
  const terminal = await t.terminal();
  terminal.submit("/stack");
  await terminal.waitFor("new is open");
  await terminal.press("a");
  await terminal.waitFor(/new got a.*old is open/s);
  await rpc.command("/custom");
  expect(await until(() => rpc.notifications().at(-1))).toBe("true undefined");
});

test("a script's host calls run side by side, export is a syntax error, and an endless loop is stopped", async () => {
  const all = Promise.withResolvers<void>();
  let waiting = 0;
  const meet = { name: "meet", execute: () => (++waiting === 64 ? all.resolve() : all.promise) };
  const sandbox = new CodemodeSandbox({ globals: [meet] });
  onTestFinished(() => sandbox.close());
  const gather = "return (await Promise.all(Array.from({ length: 64 }, () => meet()))).length";
  expect(await sandbox.execute(gather)).toMatchObject({ ok: true, value: 64 });
  expect(await sandbox.execute("export const a = 1")).toMatchObject({ ok: false, error: { name: "SyntaxError" } });
  expect(await sandbox.execute("for (;;);", { timeoutMs: 50 })).toMatchObject({
    ok: false,
    error: { kind: "timeout" },
  });
});
