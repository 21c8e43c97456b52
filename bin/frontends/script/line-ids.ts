/** Finds the conversation's entries by the `uuid` that the stream's lines have. */
import type { AgentSession, ExtensionAPI, SessionEntry } from "@earendil-works/pi-coding-agent";
import { storedIn } from "#core/entries";
import { isObject } from "#core/json";
import { lineId } from "#core/line-id";
import type { Arguments } from "../../cli/arguments.ts";

const PROMPT_ID = "onecode:prompt-id";
const RESUMED_AT = "onecode:resumed-at";

/** The program chooses the `uuid` of a prompt, so that one is stored. `take` gives that of the prompt being sent, once. */
export function recordPromptIds(pi: ExtensionAPI, take: () => string | undefined): void {
  pi.on("message_end", ({ message }) => {
    const uuid = message.role === "user" ? take() : undefined;
    if (uuid) pi.appendEntry(PROMPT_ID, { version: 1, uuid, line: lineId(message) });
  });
}

export function findEntry(entries: readonly SessionEntry[], uuid: string): SessionEntry | undefined {
  const stored = storedIn(entries, PROMPT_ID).filter(isObject);
  const wanted = stored.findLast((data) => data.uuid === uuid)?.line ?? uuid;
  return entries.findLast((entry) => {
    if (entry.type !== "message") return false;
    const { message } = entry;
    if (message.role !== "assistant") return lineId(message) === wanted;
    return message.content.some((_block, index) => lineId(message, index) === wanted);
  });
}

/** `--resume-session-at`. What came later stays in the session's file, on a branch of its own. */
export function resumeAt(session: AgentSession, { resumeAt: uuid, resumeDropsTurn }: Arguments): void {
  if (uuid === undefined) return;
  const { sessionManager } = session;
  const entries = sessionManager.getEntries();
  const last = findEntry(entries, uuid);
  if (!last) throw new Error(`--resume-session-at: no message of this session has the uuid ${uuid}.`);
  if (resumeDropsTurn !== undefined) {
    const kept = new Set(sessionManager.getBranch(last.id));
    const turn = findEntry(entries, resumeDropsTurn);
    const isPrompt = (entry: SessionEntry): boolean => entry.type === "message" && entry.message.role === "user";
    const dropped = sessionManager.getBranch().filter((entry) => !kept.has(entry) && entry.type === "message");
    if (dropped.some((entry) => isPrompt(entry) && entry !== turn) || (dropped.length > 0 && !dropped.some(isPrompt))) {
      throw new Error(
        `Resume rejected by --resume-drops-turn: more than the turn ${resumeDropsTurn} would be dropped.`,
      );
    }
  }
  const from = sessionManager.getLeafId();
  sessionManager.branch(last.id);
  // pi saves no move of the conversation until an entry follows it.
  sessionManager.appendCustomEntry(RESUMED_AT, { version: 1, from });
  session.refreshContext();
}
