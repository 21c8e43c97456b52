import { expect, test } from "vitest";
import { call, MODELS, say, setup } from "../support/index.ts";

/** The cache marker moves to the newest message by design, and pi wraps plain text in a part to carry it. */
function wire(value: unknown): string {
  return JSON.stringify(value, (key, inner) => {
    if (key === "cache_control") return undefined;
    return key === "content" && typeof inner === "string" ? [{ type: "text", text: inner }] : inner;
  });
}

test.each([
  [MODELS.anthropic, 1],
  [MODELS.anthropicLatest, 0],
  [MODELS.openaiChat, 1],
])("on %s each request extends the last, across notices, a tool load and resume", async (model, toolChanges) => {
  const t = await setup({
    model,
    files: { "a.txt": "one\n" },
    script: [
      call("read", { path: "a.txt" }, { thinking: "Look." }),
      say("Read."),
      call("tool_search", { query: "select:task_create" }),
      call("task_create", { subject: "Plan" }),
      say("Planned."),
      say("Cleared."),
      say("Resumed."),
    ],
  });
  const rpc = t.rpc();
  await rpc.prompt("Read");
  t.write({ "a.txt": "two\n" });
  await rpc.prompt("Plan");
  await rpc.command("/tasks clear");
  await rpc.prompt("Next");
  expect(t.model.last.news).toContain("cleared the task list");
  await rpc.finish();
  await t.rpc({ args: ["-c"] }).prompt("Resume");

  const bodies = t.model.requests.map(({ body }) => body);
  expect(bodies).toHaveLength(7);
  for (const [index, next] of bodies.slice(1).entries()) {
    const { system, messages, tools } = bodies[index];
    expect(wire(next.system)).toBe(wire(system));
    expect(wire(next.messages.slice(0, messages.length))).toBe(wire(messages));
    expect(wire(next.tools.slice(0, tools.length))).toBe(wire(tools));
  }
  expect(new Set(bodies.map(({ tools }) => wire(tools))).size).toBe(1 + toolChanges);
});
