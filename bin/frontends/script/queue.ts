import { randomUUID } from "node:crypto";
import type { AgentSession } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import type { JsonObject } from "#core/json";
import { recordPromptIds } from "./line-ids.ts";
import type { Parts } from "./parts.ts";
import { type Prompt, sendPrompt } from "./prompt.ts";
import { INTERRUPTED } from "./turns.ts";

/** User messages run one after another, each to its own result. */
export interface Queue {
  follow(core: Core): void;
  /** `session` gives the one in use when the message's turn has come. */
  add(message: JsonObject, prompt: Prompt, session: () => AgentSession): void;
  /** Holds later messages until this has ended. It must not reject. */
  waitFor(work: Promise<void>): void;
  /** Returns the uuids of the messages that still wait. */
  interrupt(cancelQueued: boolean): string[];
  /** False if no message with that uuid waits. */
  cancel(uuid: unknown): boolean;
  /** Whether a user message is being worked on. */
  isBusy(): boolean;
  drained(): Promise<void>;
}

export function createQueue({ args, turns, output, setup }: Parts): Queue {
  const queued = new Set<JsonObject>();
  /** Messages with `shouldQuery: false`, which go to the model with the next. */
  const held: Prompt[] = [];
  let work = Promise.resolve();
  let isBusy = false;
  let unrecorded: string | undefined;

  async function run(message: JsonObject, prompt: Prompt, session: () => AgentSession): Promise<void> {
    // A turn that background work has started gets its own result.
    while (turns.current().state === "running") await output.nextResult();
    if (!queued.delete(message)) return;
    const uuid = typeof message.uuid === "string" ? message.uuid : args.replayUserMessages ? randomUUID() : undefined;
    if (args.replayUserMessages) output.emit({ ...message, uuid, parent_tool_use_id: null, isReplay: true });
    if (message.shouldQuery === false) return void held.push(prompt);

    const turn = Object.assign(turns.begin(), { promptId: uuid });
    const reported = output.nextResult();
    output.state({ isWorking: true });
    [isBusy, unrecorded] = [true, uuid];
    // What was held is no command, and a command does not use it up.
    const parts = [...(prompt.text.startsWith("/") && !message.client_composed ? [] : held.splice(0)), prompt];
    const whole = {
      text: parts.map(({ text }) => text).join("\n\n"),
      images: parts.flatMap(({ images = [] }) => images),
    };
    setup.isVerbatim = message.client_composed === true;
    const goesToModel = await sendPrompt(session(), whole, { args, turns, setup });
    if (!goesToModel && turn === turns.current() && turn.state === "waiting") output.report();
    await reported;
    [isBusy, unrecorded] = [false, undefined];
  }

  return {
    follow({ pi }) {
      recordPromptIds(pi, () => {
        const uuid = unrecorded;
        unrecorded = undefined;
        return uuid;
      });
    },
    add(message, prompt, session) {
      queued.add(message);
      work = work.then(() => run(message, prompt, session));
    },
    waitFor(other) {
      work = work.then(() => other);
    },
    interrupt(cancelQueued) {
      if (cancelQueued) queued.clear();
      if (isBusy || turns.current().state === "running") {
        turns.fail(INTERRUPTED);
        const content = [{ type: "text", text: "[Request interrupted by user]" }];
        output.emit({ type: "user", message: { role: "user", content }, parent_tool_use_id: null });
      }
      return [...queued].flatMap(({ uuid }) => (typeof uuid === "string" ? [uuid] : []));
    },
    cancel: (uuid) => [...queued].some((message) => uuid && message.uuid === uuid && queued.delete(message)),
    isBusy: () => isBusy,
    drained: () => work,
  };
}
