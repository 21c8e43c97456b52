/** Behaviours of pi that onecode leans on and that pi does not promise. Run these first when upgrading pi. */
import { readFileSync } from "node:fs";
import { Type } from "typebox";
import { expect, test } from "vitest";
import { embedPi } from "../support/embedded.ts";
import { COMPACTABLE, call, calls, fail, hold, MODELS, say, setup, until } from "../support/index.ts";

async function start(install, options = {}) {
  const t = await setup({ script: [call("probe"), say("Done.")], ...options });
  const log: string[] = [];
  const tool = (name: string, more = {}) => ({
    name,
    label: name,
    description: name,
    parameters: Type.Object({ word: Type.Optional(Type.String()) }),
    async execute(_id, input) {
      log.push(`run ${input.word ?? name}`);
      return { content: [{ type: "text", text: "ran" }], details: {} };
    },
    ...more,
  });
  const factory = (pi) => {
    pi.registerTool(tool("probe"));
    pi.registerTool(tool("lazy", { exposure: "deferred" }));
    install(pi, log, tool);
  };
  const embedded = await embedPi(t, factory);
  return { t, log, factory, ...embedded, go: () => embedded.session.prompt("Go") };
}
const throwing = () => Promise.reject(new Error("oops"));

test("a throw in session_start is only logged, and tools then run", async () => {
  const { go, log, errors } = await start((pi) => pi.on("session_start", throwing));
  await go();
  expect({ log, errors }).toEqual({ log: ["run probe"], errors: ["oops"] });
});

test("a throw in tool_call blocks the call", async () => {
  const { go, log, t } = await start((pi) => pi.on("tool_call", throwing));
  await go();
  expect({ log, results: t.model.last.results }).toMatchObject({ log: [], results: [{ isError: true }] });
});

test("the event's input object is what runs, unvalidated, and what tool_result sees", async () => {
  const inputs = new Set();
  const { go, log } = await start((pi, log) => {
    pi.on("tool_call", ({ input }) => void inputs.add(Object.assign(input, { word: ["invalid"] })));
    pi.on("tool_result", ({ input }) => void log.push(`same ${inputs.has(input)}`));
  });
  await go();
  expect(log).toEqual(["run invalid", "same true"]);
});

test("sibling calls are all gated before any runs", async () => {
  const script = [calls(call("probe", { word: "a" }), call("probe", { word: "b" })), say("Done.")];
  const { go, log } = await start((pi, log) => pi.on("tool_call", ({ input }) => void log.push(`gate ${input.word}`)), {
    script,
  });
  await go();
  expect(log).toEqual(["gate a", "gate b", "run a", "run b"]);
});

test("with one sequential tool among them, each is gated only after the one before it has run", async () => {
  const script = [calls(call("probe", { word: "a" }), call("ordered", { word: "b" })), say("Done.")];
  const install = (pi, log, tool) => {
    pi.registerTool(tool("ordered", { executionMode: "sequential" }));
    pi.on("tool_call", ({ input }) => void log.push(`gate ${input.word}`));
  };
  const { go, log } = await start(install, { script });
  await go();
  expect(log).toEqual(["gate a", "run a", "gate b", "run b"]);
});

test("an abort at the end of a blocked call keeps its reason, and no sibling or request follows", async () => {
  const script = [calls(call("probe", { word: "a" }), call("probe", { word: "b" }))];
  const install = (pi) => {
    pi.on("tool_call", ({ input }) => (input.word === "b" ? { block: true, reason: "our reason" } : undefined));
    pi.on("tool_execution_end", (_event, ctx) => ctx.abort());
  };
  const { go, log, t, session } = await start(install, { script });
  await go();
  expect(JSON.stringify(session.messages)).toContain("our reason");
  expect([log, t.model.requests.length]).toEqual([[], 1]);
});

test("prepareArguments runs before validation, and the registry hands back a tool's very parameters", async () => {
  const install = (pi, log, tool) => {
    const renamed = tool("renamed", { prepareArguments: ({ word }) => ({ word: word.text }) });
    pi.registerTool(renamed);
    pi.on("session_start", () => {
      log.push(`same ${pi.getAllTools().some(({ parameters }) => parameters === renamed.parameters)}`);
    });
  };
  const { go, log } = await start(install, { script: [call("renamed", { word: { text: "a" } }), say("Done.")] });
  await go();
  expect(log).toEqual(["same true", "run a"]);
});

test("a result replaced in message_end is what the model gets, and a loaded tool is recorded in the branch", async () => {
  const install = (pi) =>
    pi.on("message_end", ({ message }) => {
      if (message.role !== "toolResult") return undefined;
      pi.setActiveTools([...pi.getActiveTools(), "lazy"]);
      return { message: { ...message, content: [{ type: "text", text: "replaced" }] } };
    });
  const { go, t, session } = await start(install);
  await go();
  expect(t.model.last.results).toMatchObject([{ text: "replaced" }]);
  const added = session.sessionManager.getBranch().flatMap((entry) => entry.message?.toolsAdded ?? []);
  expect(added.map(({ name }) => name)).toContain("lazy");
});

test("a message sent during shutdown is stored", async () => {
  const { go, close, session } = await start((pi) =>
    pi.on("session_shutdown", () => pi.sendMessage({ customType: "x", content: "last words" }, { triggerTurn: false })),
  );
  await go();
  await close();
  expect(readFileSync(session.sessionFile, "utf8")).toContain("last words");
});

test.each([
  ["has reached a short rate limit (429).", false, 2],
  ["Quota exceeded: 429", false, 1],
  ["Quota exceeded: 429", true, 2],
])("an error reworded to %j, with a steering message: %s, makes %i requests", async (errorMessage, steers, count) => {
  const install = (pi) =>
    pi.on("message_end", ({ message }) => {
      if (message.stopReason !== "error") return undefined;
      if (steers) pi.sendMessage({ customType: "x", content: "go on" }, { deliverAs: "steer" });
      return { message: { ...message, errorMessage } };
    });
  const { go, t } = await start(install, {
    script: [fail(400), say("Done.")],
    piSettings: { retry: { baseDelayMs: 1 } },
  });
  await go();
  expect(t.model.requests).toHaveLength(count);
});

test("a tool's own call to another passes through tool_call, even to an unloaded one", async () => {
  const install = (pi, log, tool) => {
    pi.registerTool(tool("outer", { execute: async (...args) => (await args[4].executeTool("lazy", {})).result }));
    pi.on("tool_call", ({ toolName }) => void log.push(`gate ${toolName}`));
  };
  const { go, log } = await start(install, { script: [call("outer"), say("Done.")] });
  await go();
  expect(log).toEqual(["gate outer", "gate lazy", "run lazy"]);
});

test("an unloaded tool is not named to the model, and a call to it skips tool_call with these words", async () => {
  const { go, log, t } = await start((pi, log) => pi.on("tool_call", () => void log.push("gate")), {
    script: [call("lazy"), say("Done.")],
  });
  await go();
  expect(t.model.requests[0].raw).not.toContain("lazy");
  expect([...log, t.model.last.news]).toEqual(["Tool lazy not found"]);
});

test.each([
  [MODELS.anthropic, false],
  [MODELS.anthropicLatest, true],
])("on %s a tool activated in message_end is in the next request (tool list kept: %s)", async (model, kept) => {
  const install = (pi) =>
    pi.on("message_end", ({ message }) => {
      if (message.role === "toolResult") pi.setActiveTools([...pi.getActiveTools(), "lazy"]);
    });
  const { go, t } = await start(install, { model });
  await go();
  const [before, after] = t.model.requests;
  expect(after.tools).toEqual([...before.tools, "lazy"]);
  expect(after.body.tools.length === before.body.tools.length).toBe(kept);
});

test("a message sent without a turn lands after the turn under way: in the next request, or after the answer", async () => {
  const install = (pi) =>
    pi.on("message_end", ({ message }) => {
      if (message.role === "assistant") pi.sendMessage({ customType: "x", content: "note" }, { triggerTurn: false });
    });
  const { go, t, session } = await start(install);
  await go();
  expect(t.model.last.news).toBe("ran\nnote");
  expect(session.messages.at(-1).role).toBe("custom");
});

test("a turn started by a message fires before_agent_start, and agent_settled tells of an interrupt", async () => {
  const answer = hold();
  const install = (pi, log) => {
    pi.on("before_agent_start", () => void log.push("start"));
    pi.on("agent_settled", ({ aborted }) => void log.push(`aborted ${aborted}`));
  };
  const { session, log } = await start(install, { script: [answer] });
  void session.sendCustomMessage({ customType: "x", content: "wake", display: false }, { triggerTurn: true });
  const request = await answer.reached;
  await session.abort();
  expect(log).toEqual(["start", "aborted true"]);
  await until(() => request.aborted);
});

test("a mid-run compaction comes before turn_start, and a steering message then reaches the next request", async () => {
  const install = (pi, log) => {
    pi.on("turn_start", () => void log.push("turn"));
    pi.on("session_compact", () => {
      log.push("compact");
      pi.sendMessage({ customType: "x", content: "note" }, { deliverAs: "steer" });
    });
  };
  const script = [call("probe", {}, { usage: { input: 999_000 } }), say("Done.")];
  const { go, log, t } = await start(install, { script, piSettings: COMPACTABLE });
  await go();
  expect(log).toEqual(["turn", "run probe", "compact", "turn"]);
  expect(t.model.last.news).toContain("note");
});

test("resume restores the active tools, but forgets one that registers after the first prompt", async () => {
  const late = [];
  const first = await start((_pi, _log, tool) => late.push(tool("late", { exposure: "deferred" })), {
    script: [say("One."), say("Two."), say("Three.")],
  });
  await first.close();
  const open = async (resume) => {
    let api = null;
    const factory = (pi) => {
      api = pi;
      first.factory(pi);
    };
    return { ...(await embedPi(first.t, factory, { resume })), pi: api };
  };
  const original = await open(false);
  original.pi.registerTool(late[0]);
  original.pi.setActiveTools(["lazy", "late"]);
  await original.session.prompt("Go");
  await original.close();
  const resumed = await open(true);
  await resumed.session.prompt("Go");
  resumed.pi.registerTool(late[0]);
  expect(resumed.pi.getActiveTools()).toContain("lazy");
  expect(resumed.pi.getActiveTools()).not.toContain("late");
});

test("an inline factory reruns on reload", async () => {
  const { session, log } = await start((_pi, log) => log.push("factory"));
  await session.reload();
  expect(log).toEqual(["factory", "factory"]);
});

test("a session without a UI says so, and dispose fires no shutdown event", async () => {
  const { session, log } = await start((pi, log) => {
    pi.on("session_start", (_event, ctx) => void log.push(`ui ${ctx.hasUI}`));
    pi.on("session_shutdown", () => void log.push("shutdown"));
  });
  session.dispose();
  expect(log).toEqual(["ui false"]);
});

test("the shared model runtime is reachable through the registry", async () => {
  const seen = [];
  const { session } = await start((pi) =>
    pi.on("session_start", (_event, ctx) => void seen.push(ctx.modelRegistry.runtime)),
  );
  expect(seen[0]).toBeDefined();
  expect(seen[0]).toBe(session.modelRuntime);
});
