/** The session's side of the inbox. */
import { statSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Answer, Ask } from "#core/ask";
import type { Core } from "#core/core";
import { messagesIn, promptsIn } from "#core/entries";
import { plainLine, plainText } from "#core/safe-text";
import { textOf } from "#core/tool";
import { questionsOf, waitingCalls } from "../../../extensions/ask-user/park.ts";
import { without } from "../detached/start.ts";
import { validAnswer } from "./answers.ts";
import { listen } from "./socket.ts";
import { digestOf, newId, type Posting, removePosting, savePosting, socketOf } from "./store.ts";

const MAX_TASK = 200;
const MAX_LAST_WORDS = 1000;

export interface Posted {
  /** The first answer from elsewhere, and where that was. Undefined once the request is closed without one. */
  readonly answered: Promise<{ answer: Answer; where: string } | undefined>;
  /** Takes the request out of the inbox. `where` says where it was answered, if it was. */
  close(where?: string): void;
}

/** Puts a request in the inbox until it is answered, closed, or withdrawn by `signal`. */
export async function post(core: Core, ctx: ExtensionContext, ask: Ask, signal: AbortSignal): Promise<Posted> {
  const { host } = core;
  const { id: _ownId, ...request } = ask;
  const posting: Posting = { ...describe(core, ctx), request };
  const answered = Promise.withResolvers<Awaited<Posted["answered"]>>();
  let isOpen = true;
  const listener = await listen(socketOf(host, posting.id), async (link) => {
    const message = await link.next();
    if (!message || !isOpen) return link.close();
    const answer = message.digest === digestOf(posting) ? validAnswer(request, message.answer) : undefined;
    link.send(answer ? { isTaken: true } : { problem: "The answer does not fit the request that waits." });
    if (!answer) return link.close();
    const where = plainLine(String(message.where));
    answered.resolve({ answer, where });
    close(where);
  });
  const withdraw = (): void => close();
  function close(where?: string): void {
    if (!isOpen) return;
    isOpen = false;
    signal.removeEventListener("abort", withdraw);
    process.off("exit", withdraw);
    removePosting(host, posting.id);
    listener.close({ where });
    answered.resolve(undefined);
  }
  signal.addEventListener("abort", withdraw);
  process.on("exit", withdraw);
  try {
    savePosting(host, posting);
  } catch (error) {
    close();
    throw error;
  }
  if (signal.aborted) close();
  return { answered: answered.promise, close };
}

/** Lists the questions that a script's run ends with. Call it once nothing more is written to the session. */
export function postParked(core: Core, ctx: ExtensionContext, flags: readonly string[]): void {
  const calls = waitingCalls(ctx.sessionManager.getBranch());
  const file = ctx.sessionManager.getSessionFile();
  if (!calls[0] || !file) return;
  savePosting(core.host, {
    ...describe(core, ctx),
    request: { kind: "questions", questions: questionsOf(calls) },
    parked: {
      file,
      entryId: calls[0].entryId,
      bytes: statSync(file).size,
      startedIn: core.host.cwd,
      flags: without(flags, "--api-key"),
    },
  });
}

/** What the user knows the session by. */
export function taskOf({ host }: Core, { sessionManager }: ExtensionContext): string {
  const [prompt] = promptsIn(sessionManager.getBranch());
  return plainLine(sessionManager.getSessionName() ?? prompt ?? host.firstPrompt ?? "").slice(0, MAX_TASK);
}

function describe(core: Core, ctx: ExtensionContext): Omit<Posting, "request"> {
  const last = messagesIn(ctx.sessionManager.getBranch()).findLast(
    ({ role }) => role === "assistant" || role === "user",
  );
  const said = last?.role === "assistant" ? textOf(last.content) : "";
  return {
    version: 1,
    id: newId(),
    sessionId: ctx.sessionManager.getSessionId(),
    cwd: core.session.cwd(),
    task: taskOf(core, ctx),
    lastWords: plainText(said.trim().slice(-MAX_LAST_WORDS)),
    since: new Date().toISOString(),
    pid: process.pid,
  };
}
