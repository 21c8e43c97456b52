import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { type SessionEntry, SessionManager } from "@earendil-works/pi-coding-agent";
import { messagesIn } from "#core/entries";
import { openCalls, resultFor } from "#core/open-calls";
import { jsonLines, replaceFile } from "#core/whole-file";

export const MAIN_ONLY_TOOL = "ask_user_question";
const NOT_YOURS = "The result of this call goes to the original agent, not to this fork.";

/** A new conversation, in `file` if there is one. A fork's begins as a copy of `inherited`. */
export function createStore(cwd: string, file: string | undefined, inherited: SessionEntry[] = []): SessionManager {
  // Without entries, pi makes the header itself, and writes the file with the first prompt.
  const header = inherited.length > 0 && SessionManager.inMemory(cwd).getHeader();
  const entries = header ? [header, ...inherited.map(withoutQuestionnaire)] : [];
  if (file) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if (file && header) replaceFile(file, jsonLines(entries), undefined);
  const store = file ? SessionManager.open(file, undefined, cwd) : SessionManager.inMemory(cwd, undefined, entries);
  answerOpenCalls(store);
  return store;
}

/** Goes on in `file`. That differs from `saved` in a copy of the main session, which must not write to the original's. */
export function reopenStore(cwd: string, saved: string, file: string): SessionManager {
  if (saved !== file) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    copyFileSync(saved, file);
  }
  return SessionManager.open(file, undefined, cwd);
}

export function isSaved(file: string | undefined): file is string {
  return file !== undefined && existsSync(file);
}

/** Some providers are sent every tool that a conversation ever declared, so withdrawing it would not do. */
function withoutQuestionnaire(entry: SessionEntry): SessionEntry {
  if (entry.type !== "message" || entry.message.role !== "system") return entry;
  const toolsAdded = entry.message.toolsAdded?.filter(({ name }) => name !== MAIN_ONLY_TOOL);
  return { ...entry, message: { ...entry.message, toolsAdded } };
}

/** A fork is made in the middle of a batch of calls, and a provider wants a result for each. */
function answerOpenCalls(store: SessionManager): void {
  const messages = messagesIn(store.getBranch());
  for (const call of openCalls(messages)) store.appendMessage(resultFor(call, NOT_YOURS));
}
