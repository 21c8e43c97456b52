import type { StopReason } from "@agentclientprotocol/sdk";
import type { AgentSession } from "@earendil-works/pi-coding-agent";
import { unlessAborted } from "#core/abort";
import type { Failure } from "#core/frontend";
import type { Arguments } from "../../../cli/arguments.ts";
import { lackOfProvider, sendPrompt } from "../../script/prompt.ts";
import { INTERRUPTED, type Turn, type Turns } from "../../script/turns.ts";
import { protocolError } from "../errors.ts";
import type { Attachment, EditorPrompt } from "./content.ts";
import type { Editor } from "./editor.ts";

/** The editor's prompts, one at a time. Between them background work may start turns of its own. */
export interface Prompts {
  /** `withdrawn` cancels this one alone. */
  run(prompt: EditorPrompt, withdrawn: AbortSignal): Promise<StopReason>;
  /** Ends the turn, whoever began it, and the prompts that wait. Resolves once they all have their answers. */
  cancel(): Promise<void>;
  /** Aborts at the next `cancel`. */
  cancelled(): AbortSignal;
  /** Aborts when the editor sends its next prompt. Undefined while it has one open. */
  nextPrompt(): AbortSignal | undefined;
  /** Those of the prompt that is being sent, once. */
  takeAttachments(): readonly Attachment[];
  fail(failure: Failure): void;
  /** Call it when a turn has settled. */
  settled(): void;
}

interface Parts {
  readonly editor: Editor;
  readonly turns: Turns;
  readonly args: Arguments;
  /** Resolves once the session has started, which can take an answer from the user. */
  readonly started: Promise<AgentSession>;
}

export function createPrompts({ editor, turns, args, started }: Parts): Prompts {
  let cancelling = new AbortController();
  let between: AbortController | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let attachments: Attachment[] = [];
  let isRunning = false;
  let live: AgentSession | undefined;
  started.then((session) => (live = session)).catch(() => undefined);

  function interrupt(): void {
    if (isRunning || turns.current().state === "running") turns.fail(INTERRUPTED);
    live?.abortCompaction();
  }

  async function run(prompt: EditorPrompt, signal: AbortSignal): Promise<StopReason> {
    editor.attend();
    const idle = started.then((session) => session.waitForIdle().then(() => session));
    const session = await unlessAborted(idle, signal);
    if (!session || signal.aborted) return "cancelled";
    turns.close();
    [isRunning, attachments] = [true, [...prompt.attachments]];
    signal.addEventListener("abort", interrupt);
    try {
      await sendPrompt(session, prompt, { args, turns });
      await session.waitForIdle();
    } finally {
      signal.removeEventListener("abort", interrupt);
      [isRunning, attachments] = [false, []];
    }
    const { turn } = turns.close();
    if (signal.aborted) return "cancelled";
    const lack = turn.failure?.cause === "provider" && lackOfProvider(session, args);
    if (lack) throw protocolError("signIn", lack.message);
    return stopReasonOf(turn, editor);
  }

  return {
    run(prompt, withdrawn) {
      const signal = AbortSignal.any([cancelling.signal, withdrawn]);
      const result = queue.then(() => run(prompt, signal));
      const last = result
        .catch(() => undefined)
        .then(() => {
          if (queue === last) between = new AbortController();
        });
      queue = last;
      between?.abort();
      between = undefined;
      return result;
    },
    async cancel() {
      const ending = cancelling;
      cancelling = new AbortController();
      ending.abort();
      interrupt();
      await Promise.all([queue, live?.waitForIdle()]);
    },
    cancelled: () => cancelling.signal,
    nextPrompt: () => between?.signal,
    takeAttachments: () => attachments.splice(0),
    fail: (failure) => (isRunning ? turns.fail(failure) : editor.tell(failure.message, "error")),
    settled() {
      const failure = isRunning ? undefined : turns.close().turn.failure;
      if (failure && failure.cause !== "interrupted") editor.tell(failure.message, "error");
    },
  };
}

/** A provider's failure is the request's error. Any other reason that the protocol has no name for is said in the thread. */
function stopReasonOf({ failure, last, state }: Turn, editor: Editor): StopReason {
  if (!failure) return "end_turn";
  if (failure.cause === "interrupted") return "cancelled";
  if (failure.cause === "max-turns") return "max_turn_requests";
  if (last?.rawStopReason === "refusal") return "refusal";
  if (failure.cause === "provider") throw protocolError("failed", failure.message);
  if (last?.stopReason === "length") return "max_tokens";
  // A tool ends the turn when the user leaves its question.
  if (state !== "settled" || last?.stopReason !== "toolUse") editor.tell(failure.message, "info");
  return "end_turn";
}
