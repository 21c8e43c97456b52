import { setImmediate as nextTick } from "node:timers/promises";
import type { CallerControls } from "#core/caller";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { isObject, type JsonObject } from "#core/json";
import { warn } from "../exit.ts";
import type { Approvals } from "./approvals.ts";
import { linesOf, parseLine, promptOf } from "./input.ts";
import type { Output } from "./output.ts";
import { connectToPi, type Prompt } from "./pi-rpc.ts";
import { respond, type Setup } from "./requests.ts";
import { INTERRUPTED, type Turns } from "./turns.ts";

export interface ConversationParts {
  readonly turns: Turns;
  readonly output: Output;
  readonly approvals: Approvals;
  readonly replay: boolean;
}

/**
 * `--input-format stream-json`: user messages run one after another, each to its own result, and control messages are
 * answered at once. Returns the function that attaches it to each main session.
 */
export function startConversation(parts: ConversationParts): (core: Core, controls: CallerControls) => void {
  const { turns, output, approvals } = parts;
  const { stdin } = process;
  const pi = connectToPi((note) => (isBusy ? turns.note(note) : warn(note)));
  const setup: Setup = {};
  const queued = new Set<{ uuid: unknown; prompt: Prompt }>();
  let session: { core: Core; controls: CallerControls } | undefined;
  let work = Promise.resolve();
  let isBusy = false;

  async function runTurn(prompt: Prompt): Promise<void> {
    const turn = turns.begin();
    const reported = output.nextResult();
    isBusy = true;
    const goesToModel = await pi.prompt(prompt).catch((error) => output.failToStart(errorMessage(error)));
    await nextTick(); // A slash command may have sent a prompt of its own.
    if (!goesToModel && turn.state === "waiting") output.report();
    await reported;
    isBusy = false;
  }

  function interrupt(cancelQueued: boolean): string[] {
    if (cancelQueued) queued.clear();
    if (isBusy || turns.current().state === "running") {
      turns.fail(INTERRUPTED);
      const content = [{ type: "text", text: "[Request interrupted by user]" }];
      output.emit({ type: "user", message: { role: "user", content }, parent_tool_use_id: null });
    }
    return [...queued].flatMap(({ uuid }) => (typeof uuid === "string" ? [uuid] : []));
  }

  async function take(message: JsonObject): Promise<void> {
    if (message.type === "user") {
      const entry = { uuid: message.uuid, prompt: promptOf(message) };
      if (parts.replay) output.emit({ ...message, parent_tool_use_id: null, isReplay: true });
      queued.add(entry);
      work = work.then(() => (queued.delete(entry) ? runTurn(entry.prompt) : undefined));
    } else if (message.type === "control_response" && isObject(message.response)) {
      if (parts.replay) output.send(message);
      approvals.settle(message.response);
    } else if (message.type === "control_request") {
      const ctx = await turns.started();
      const response = session && (await respond(message, { ...session, ctx, setup, interrupt, emit: output.emit }));
      output.send({ type: "control_response", response });
      // The SDK sends its first prompt without waiting for this reply, and it must not run without its hooks.
      if (response?.subtype === "error" && isObject(message.request) && message.request.subtype === "initialize") {
        throw new Error(String(response.error));
      }
    } else if (message.type !== "keep_alive" && message.type !== "control_cancel_request") {
      throw new Error(`messages of type "${message.type}" are not supported`);
    }
  }

  async function read(): Promise<void> {
    await turns.started();
    let number = 0;
    let problem: string | undefined;
    try {
      for await (const line of linesOf(stdin)) {
        number++;
        if (line.trim()) await take(parseLine(line));
      }
    } catch (error) {
      problem = `Line ${number} of stdin: ${errorMessage(error)}`;
    }
    approvals.close();
    await work;
    if (turns.current().state === "running") await output.nextResult();
    if (problem) {
      turns.fail({ cause: "other", message: problem });
      output.report();
    }
    await output.flush();
    pi.end();
  }

  void read();
  return (core, controls) => {
    session = { core, controls };
    applySetup(core, setup);
  };
}

function applySetup({ pi }: Core, setup: Setup): void {
  pi.on("session_start", (_event, ctx) => {
    setup.model ??= ctx.model;
  });
  pi.on("before_agent_start", ({ systemPromptOptions: options }) => {
    if (setup.systemPrompt) options.customPrompt = setup.systemPrompt;
    if (setup.appendSystemPrompt)
      options.appendSystemPrompt = `${options.appendSystemPrompt}\n\n${setup.appendSystemPrompt}`.trim();
  });
}
