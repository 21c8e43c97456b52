import { expect, test } from "vitest";
import { say, setup } from "../support/index.ts";

test("/effort sets the level by slider or by name, through /clear, and saves no default", async () => {
  const t = await setup({ args: ["--effort", "medium"], script: [say("Thought.")] });
  const terminal = await t.terminal();
  terminal.submit("/effort fast");
  await terminal.waitFor('There is no effort "fast"');
  terminal.type("/effort ultra");
  await terminal.waitFor("→ ultracode");
  terminal.type("code");
  await terminal.waitForGone("→ ultracode");
  await terminal.press("enter");
  await terminal.waitFor("Effort for this run: ultracode");
  terminal.submit("/effort medium");
  await terminal.waitFor("Effort for this run: medium");
  terminal.submit("/effort");
  await terminal.waitFor("medium For everyday work.");
  await terminal.press("left");
  await terminal.waitFor("low For small");
  await terminal.press("enter");
  await terminal.waitFor("Effort for this run: low.");
  terminal.submit("/clear");
  await terminal.waitForGone("Effort for this run");
  terminal.submit("Go");
  await terminal.waitFor("Thought.");
  expect(t.model.last.raw).toContain('"effort":"low"');
  expect(t.read("~/.onecode/agent/settings.json")).not.toContain('"low"');
});
