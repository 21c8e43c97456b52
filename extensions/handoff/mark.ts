/** The entry that says where a turn was stopped, to go on in another process. */

import { randomBytes } from "node:crypto";
import type { AssistantMessage, ToolCall, Usage } from "@earendil-works/pi-ai";
import type { SessionEntry, SessionManager } from "@earendil-works/pi-coding-agent";
import { messagesIn } from "#core/entries";
import { isObject } from "#core/json";
import { resultFor } from "#core/open-calls";

const STOP_ENTRY = "onecode:handoff";
const NOT_RUN = "Not run: the session moved to another process first. The call is made again next.";
const NONE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const FREE: Usage = { ...NONE, totalTokens: 0, cost: { ...NONE, total: 0 } };

interface Stop {
  readonly version: 1;
  /** Calls that had not run. They stand in for the model's next reply, and so meet the gate again. */
  readonly reply?: AssistantMessage;
  readonly luggage?: unknown;
}

/** Takes the branch back to `leaf`. What aborting the turn has written since stays in the file, on a dead branch. */
export function markStop(manager: SessionManager, leaf: string, luggage?: unknown): void {
  manager.branch(leaf);
  const branch = manager.getBranch();
  const index = branch.findLastIndex((entry) => entry.type === "message" && entry.message.role === "assistant");
  const entry = branch[index];
  const last = entry?.type === "message" && entry.message.role === "assistant" ? entry.message : undefined;
  const later = branch.slice(index + 1).flatMap((each) => (each.type === "message" ? each.message : []));
  const done = new Set(later.flatMap((message) => (message.role === "toolResult" ? message.toolCallId : [])));
  const isCurrent = last?.stopReason === "toolUse" && !later.some(({ role }) => role === "user");
  const calls = isCurrent ? last.content.filter((part) => part.type === "toolCall") : [];
  const unrun = calls.filter(({ id }) => !done.has(id));
  let reply: AssistantMessage | undefined;
  if (last && entry?.parentId && unrun.length > 0 && done.size === 0) {
    // The whole reply is played again, so the model sees the very conversation that it would have seen.
    manager.branch(entry.parentId);
    reply = { ...last, usage: FREE };
  } else if (last && unrun.length > 0) {
    for (const call of unrun) manager.appendMessage(resultFor(call, NOT_RUN, { isError: true }));
    reply = { ...last, usage: FREE, content: renamed(unrun, calls[0]?.thoughtSignature) };
  }
  manager.appendCustomEntry(STOP_ENTRY, { version: 1, reply, luggage } satisfies Stop);
}

/** For a process that ended while a call waited at `leaf`. Does nothing if the conversation has gone on since. */
export function markLostStop(manager: SessionManager, leaf: string): void {
  const branch = manager.getBranch();
  const index = branch.findIndex(({ id }) => id === leaf);
  const later = messagesIn(branch.slice(index + 1));
  const isLeftover = (message: (typeof later)[number]): boolean =>
    message.role === "toolResult"
      ? message.isError
      : message.role === "assistant" && ["aborted", "error"].includes(message.stopReason);
  if (index >= 0 && later.every(isLeftover) && !stopOn(branch)) markStop(manager, leaf);
}

/** Providers refuse an id that occurs twice, and Gemini a reply whose first call has no signature. */
function renamed(calls: readonly ToolCall[], signature: string | undefined): ToolCall[] {
  return calls.map((call, index) => ({
    ...call,
    id: `call_${randomBytes(8).toString("hex")}`,
    thoughtSignature: index === 0 ? signature : undefined,
  }));
}

/** The stop that the branch ends with, if nobody has gone on from it. */
export function stopOn(branch: readonly SessionEntry[]): Stop | undefined {
  const last = branch.findLast(
    (entry) => entry.type === "message" || (entry.type === "custom" && entry.customType === STOP_ENTRY),
  );
  return last?.type === "custom" && isObject(last.data) && last.data.version === 1
    ? (last.data as unknown as Stop)
    : undefined;
}
