/** What `doctor --live` asks of a model. Each request has the shape of one that a session sends. */

import type { Api, AssistantMessage, Message, Model, Tool, UserMessage } from "@earendil-works/pi-ai";
import { Type } from "typebox";
import { serverKindOf } from "#core/local-servers";
import { resultFor } from "#core/open-calls";
import { plainLine } from "#core/safe-text";
import { textOf } from "#core/tool";

export type Outcome =
  | { readonly status: "pass" | "skip"; readonly detail?: string }
  | { readonly status: "fail" | "warn"; readonly detail: string; readonly fix: string };

/** Sends one request. Throws the provider's error. */
export type Send = (messages: Message[], model?: Model<Api>) => Promise<AssistantMessage>;

/** Runs a trial under that name, and says whether it passed. `fix` is for an error that has no better one. */
export type Try = (name: string, fix: string, trial: () => Outcome | Promise<Outcome>) => Promise<boolean>;

const PASS: Outcome = { status: "pass" };
const SYSTEM = "This is a test of a connection. Do exactly as asked, in as few words as possible.";
/** 64 by 64 pixels. */
const GREEN_PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAEAAAABACAIAAAAlC+aJAAAATElEQVR42u3PQQkAAAgAseufymhG8C0MVmA1/SYgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgcFknvwC1Y7EW9AAAAABJRU5ErkJggg==";
/** Providers cache no prompt under 1,024 to 4,096 tokens. A line has about twelve. */
const CACHE_LINES = 420;
const CACHE_WINDOW = 16_000;
const ANOTHER_MODEL = "Choose a model that is trained to call tools.";
const TOOL_FIXES: Readonly<Record<string, string>> = {
  "llama-server": "Start llama-server with --jinja and a chat template that has tools, or choose another model.",
  vllm: "Start vLLM with --enable-auto-tool-choice and the model's --tool-call-parser.",
};

const LOOKUP: Tool = {
  name: "lookup",
  description: "Gives the word that is stored under a key.",
  parameters: Type.Object({ key: Type.String() }),
};
/** With the kinds of bounds that real tools have, which some servers refuse. */
const CONFIRM: Tool = {
  name: "confirm",
  description: "Confirms a word.",
  parameters: Type.Object({ word: Type.String({ pattern: "\\S", maxLength: 10_000 }) }),
};

const system = (content: string, toolsAdded?: Tool[]): Message => ({
  role: "system",
  content,
  toolsAdded,
  timestamp: Date.now(),
});
const user = (content: UserMessage["content"]): Message => ({ role: "user", content, timestamp: Date.now() });
const said = (reply: AssistantMessage): string => `"${plainLine(textOf(reply.content)).trim().slice(0, 80)}"`;
const callsIn = ({ content }: AssistantMessage) => content.filter((block) => block.type === "toolCall");
const says = (reply: AssistantMessage, word: string): boolean => textOf(reply.content).toLowerCase().includes(word);

export async function tryReply(send: Send, model?: Model<Api>): Promise<Outcome> {
  const reply = await send([system(SYSTEM), user("Say ok.")], model);
  if (textOf(reply.content).trim()) return PASS;
  return {
    status: "fail",
    detail: "the reply has no text",
    fix: "Check the server's chat template, or choose another model.",
  };
}

/** One call, which is then answered in three ways. */
export async function tryTools(attempt: Try, send: Send, { provider }: Model<Api>): Promise<void> {
  const toolFix = TOOL_FIXES[serverKindOf(provider) ?? ""] ?? ANOTHER_MODEL;
  const opening = [
    system(SYSTEM, [LOOKUP]),
    user('Call lookup with the key "animal". Then say the word that it gives.'),
  ];
  let called: AssistantMessage | undefined;
  await attempt("Tool call", toolFix, async () => {
    const reply = await send(opening);
    if (!callsIn(reply).some(({ name }) => name === LOOKUP.name)) {
      return { status: "fail", detail: `it called no tool, and said ${said(reply)}`, fix: toolFix };
    }
    called = reply;
    return PASS;
  });

  async function goOn(result: string, more: Message[], judge: (reply: AssistantMessage) => Outcome): Promise<Outcome> {
    if (!called) return { status: "skip", detail: "it needs a tool call" };
    const results = callsIn(called).map((call) => resultFor(call, result));
    return judge(await send([...opening, called, ...results, ...more]));
  }
  const missed = (status: "fail" | "warn", what: string, reply: AssistantMessage, fix: string): Outcome => ({
    status,
    detail: `it did not ${what}, and said ${said(reply)}`,
    fix,
  });
  const passOn = "If a gateway or a chat template is in the way, see that it passes on every message.";

  await attempt("Tool result", toolFix, () =>
    goOn("heron", [], (reply) => (says(reply, "heron") ? PASS : missed("fail", "repeat the result", reply, toolFix))),
  );
  const notice = user(
    "<system-reminder>\nThe stored word has just changed to otter. Say the new word.\n</system-reminder>",
  );
  await attempt("Notice", passOn, () =>
    goOn("heron", [notice], (reply) =>
      says(reply, "otter") ? PASS : missed("warn", "follow the notice", reply, passOn),
    ),
  );
  await attempt("Deferred load", toolFix, () =>
    goOn("heron. The tool confirm is now loaded: call it with that word first.", [system("", [CONFIRM])], (reply) =>
      callsIn(reply).some(({ name }) => name === CONFIRM.name)
        ? PASS
        : missed("warn", "call the new tool", reply, ANOTHER_MODEL),
    ),
  );
}

export const IMAGE_FIX = 'If the model takes only text, set "input": ["text"] for it in models.json.';

export async function tryImage(send: Send, model: Model<Api>): Promise<Outcome> {
  if (!model.input.includes("image")) return { status: "skip", detail: "the model takes only text" };
  const question = user([
    { type: "text", text: "Name the colour of this picture, in one English word." },
    { type: "image", data: GREEN_PNG, mimeType: "image/png" },
  ]);
  const reply = await send([system(SYSTEM), question]);
  return says(reply, "green")
    ? PASS
    : { status: "fail", detail: `of a green picture it said ${said(reply)}`, fix: IMAGE_FIX };
}

export const CACHE_FIX =
  "Long sessions cost more without it. If a gateway is in the way, see that it passes on the cache's fields.";

export async function tryCache(send: Send, model: Model<Api>): Promise<Outcome> {
  if (model.contextWindow < CACHE_WINDOW) return { status: "skip", detail: "the context window is too small" };
  const kind = serverKindOf(model.provider);
  if (kind === "ollama" || kind === "lmstudio")
    return { status: "skip", detail: "this server does not report its cache" };
  const filler = Array.from({ length: CACHE_LINES }, (_, line) => `${line}. Pay no heed to it, it is a pad.`);
  const messages = [system([SYSTEM, ...filler].join("\n")), user("Say ok.")];
  await send(messages);
  // Some providers take a moment to store a prompt.
  for (const _ of ["second", "third"]) {
    const { cacheRead } = (await send(messages)).usage;
    if (cacheRead > 0) return { status: "pass", detail: `${cacheRead} tokens were read from it` };
  }
  return { status: "warn", detail: "a repeated prompt was not read from a cache", fix: CACHE_FIX };
}
