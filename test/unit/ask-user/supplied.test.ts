import { expect, test, vi } from "vitest";
import type { Tool } from "#core/tool";
import { installAskUser } from "../../../extensions/ask-user/index.ts";
import { NOBODY_TO_ASK } from "../../../extensions/ask-user/result.ts";

test("a program can answer one call where no dialog can, and that never counts as the user's word", async () => {
  const tools: Tool[] = [];
  const warn = vi.fn();
  const ignore = () => undefined;
  const askUser = installAskUser(
    {
      pi: {
        on: ignore,
        registerCommand: ignore,
        registerToolRenderer: ignore,
        registerEntryRenderer: ignore,
        getAllTools: () => [],
      },
      profile: { kind: "main" },
      host: { options: {} },
      family: { warn, folder: () => "", mainContext: ignore },
      can: { ask: () => false },
      ask: async () => ({ status: "unavailable" }),
      session: { onStart: (step: (ctx: object, event: object) => void) => step({ hasUI: false, mode: "print" }, {}) },
      tools: { get: ignore, add: (tool: Tool) => tools.push(tool) },
      notices: { standing: ignore },
    } as never,
    () => true,
  );
  askUser.offer?.({} as never, {} as never);
  const questions = [{ question: "Which?", header: "H", options: [{ label: "a" }, { label: "b" }] }];
  const run = async (answers?: object) => tools[0]?.execute({ input: { questions }, answers, ctx: {} } as never);

  const details = (await run({ answers: { H: "b" } }))?.details as object;
  expect(details).toMatchObject({ answeredBy: "hook", answers: [{ selected: ["b"] }] });
  await expect(run()).rejects.toThrow(NOBODY_TO_ASK);

  await expect(run({ answers: { Other: "b" } })).rejects.toThrow(NOBODY_TO_ASK);
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("hook were not used"));

  const own = { ...details, answeredBy: "user" };
  const branch = [details, own, { ...own, status: "chat" }].map((each) => ({
    type: "message",
    message: { role: "toolResult", toolName: "ask_user_question", details: each },
  }));
  expect(askUser.userAnswers({ sessionManager: { getBranch: () => branch } } as never)).toEqual([own]);
});
