import { expect, test } from "vitest";
import { call, calls, MODELS, say, setup, UNGATED } from "../support/index.ts";

test.each(Object.entries(MODELS))("a tool loop runs on %s", async (_api, model) => {
  const t = await setup({
    model,
    args: UNGATED,
    files: { "a.txt": "alpha", "b.txt": "beta" },
    script: [
      calls(call("read", { path: "a.txt" }, { thinking: "Both.", text: "Reading." }), call("read", { path: "b.txt" })),
      say("Done.", { usage: { input: 7, output: 3, cacheRead: 5 } }),
    ],
  });
  const { code, stderr, events } = await t.json("Read them");
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(t.model.last.tools).toContain("read");
  expect(t.model.last.results.map(({ text }) => text)).toEqual([
    expect.stringContaining("alpha"),
    expect.stringContaining("beta"),
  ]);
  expect(events.findLast(({ type }) => type === "message_end").message).toMatchObject({
    content: [{ type: "text", text: "Done." }],
    usage: { input: 7, output: 3, cacheRead: 5 },
  });
});
