import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import {
  type ExtensionContext,
  parseSkillBlock,
  type SessionEntry,
  type SessionHeader,
} from "@earendil-works/pi-coding-agent";
import type { Settings } from "#core/config/settings";
import { attempt } from "#core/errors";
import type { Host } from "#core/host";
import { followLinks } from "#core/paths";
import type { Project } from "#core/project";
import { textOf } from "#core/tool";
import { type JournalRecord, journalFile, neighbours, readJournal, storeFolder } from "./journal.ts";
import { limitsOf } from "./settings.ts";
import { type Change, isSame } from "./state.ts";
import { openStore, type Store } from "./store.ts";

/** Two sessions see one change at slightly different times. */
const OVERLAP_MS = 1000;
const WRITING: ReadonlySet<string> = new Set([
  "bash",
  "edit",
  "write",
  "notebook_edit",
  "apply_patch",
  "Agent",
  "SendMessage",
  "workflow",
]);

export interface Prompt {
  /** From 1, along the conversation's current branch. */
  readonly number: number;
  readonly entryId: string;
  readonly at: number;
  readonly text: string;
  /** What changed from here to the next prompt. */
  readonly paths: readonly string[];
}

/** What one session has done to files. */
export interface History {
  readonly store: Store;
  readonly journal: string;
  /** The project's folder. */
  readonly root: string;
  readonly prompts: readonly Prompt[];
  readonly records: readonly JournalRecord[];
  /** The time of the last edit in the conversation that is older than every record, or 0. */
  readonly uncoveredUntil: number;
  /** The time of the last call that can write and has no result, or 0. Its changes were never recorded. */
  readonly cutOffAt: number;
}

type Conversation = ExtensionContext["sessionManager"];

export function readHistory(host: Host, project: Project, settings: Settings, conversation: Conversation): History {
  const journal = journalFile(host, project, conversation.getSessionId());
  const own = [...inherited(host, project, conversation.getHeader()), ...readJournal(journal)];
  const others = neighbours(journal, (own[0]?.at ?? Date.now()) - OVERLAP_MS).flatMap(readJournal);
  // The changes of a worktree went with it.
  const isHere = (each: JournalRecord): boolean =>
    !("root" in each) || each.root === followLinks(project.root) || existsSync(each.root);
  const records = own.filter(isHere).map((each) => withoutOthers(each, others));
  // A restore saves what it overwrites even when the store is full.
  const limits = { ...limitsOf(settings), storageBytes: Number.POSITIVE_INFINITY };
  const store = openStore(storeFolder(host.paths.state), limits);
  const uncoveredUntil = lastEditBefore(own[0]?.at ?? Date.now(), conversation, host);
  const prompts = promptsOf(conversation, records);
  return { store, journal, root: project.root, records, uncoveredUntil, cutOffAt: lastCutOff(conversation), prompts };
}

function lastCutOff(conversation: Conversation): number {
  let open = new Map<string, number>();
  let last = 0;
  for (const entry of conversation.getBranch()) {
    if (entry.type !== "message") continue;
    const { message } = entry;
    if (message.role === "toolResult") open.delete(message.toolCallId);
    if (message.role !== "assistant" || message.stopReason !== "toolUse") continue;
    last = Math.max(last, ...open.values());
    const calls = message.content.filter((part) => part.type === "toolCall").filter(({ name }) => WRITING.has(name));
    open = new Map(calls.map(({ id }) => [id, Date.parse(entry.timestamp)]));
  }
  return Math.max(last, ...open.values());
}

function lastEditBefore(time: number, conversation: Conversation, host: Host): number {
  const edits = new Set<string>();
  let last = 0;
  for (const entry of conversation.getBranch()) {
    if (entry.type !== "message" || Date.parse(entry.timestamp) >= time) continue;
    const { message } = entry;
    if (message.role === "toolResult" && !message.isError && edits.has(message.toolCallId)) {
      last = Date.parse(entry.timestamp);
    }
    for (const part of message.role === "assistant" ? message.content : []) {
      if (part.type !== "toolCall" || (part.name !== "edit" && part.name !== "write")) continue;
      // Plans and scratch files never have a checkpoint.
      if (!String(part.arguments.path).startsWith(host.paths.state)) edits.add(part.id);
    }
  }
  return last;
}

/** A fork can undo what its ancestors had done by then. */
function inherited(host: Host, project: Project, fork: SessionHeader | null | undefined): JournalRecord[] {
  if (!fork?.parentSession) return [];
  const parentId = basename(fork.parentSession, ".jsonl").replace(/^[^_]*_/, "");
  const parent = headerOf(fork.parentSession);
  const earlier = parent && parent.timestamp < fork.timestamp ? inherited(host, project, parent) : [];
  const own = readJournal(journalFile(host, project, parentId));
  return [...earlier, ...own.filter(({ at }) => at < Date.parse(fork.timestamp))];
}

function headerOf(file: string): SessionHeader | undefined {
  // The session may have been deleted while its journal is still there.
  return attempt(() => JSON.parse(readFileSync(file, "utf8").split("\n", 1)[0] ?? ""));
}

/** While a command ran, another session may have made the very change that it seems to have made. */
function withoutOthers(own: JournalRecord, others: readonly JournalRecord[]): JournalRecord {
  if (own.kind !== "command") return own;
  const startOf = (other: JournalRecord): number => ("since" in other ? other.since : other.at);
  // A fork finds the records that it inherited among the others'.
  const isCopy = (other: JournalRecord): boolean => other.at === own.at && startOf(other) === own.since;
  const meanwhile = others.filter(
    (other) => other.at >= own.since && startOf(other) <= own.at + OVERLAP_MS && !isCopy(other),
  );
  const claims = Map.groupBy(
    meanwhile.flatMap(({ kind, changes }) => changes.map((change) => ({ ...change, kind }))),
    ({ path }) => path,
  );
  const changes = own.changes.flatMap((change): Change[] => {
    const theirs = claims.get(change.path) ?? [];
    const isTheirs = theirs.some(
      ({ kind, before, after }) => kind !== "command" && isSame(before, change.before) && isSame(after, change.after),
    );
    return isTheirs ? [] : [theirs.length > 0 ? { ...change, doubtful: true } : change];
  });
  return { ...own, changes };
}

/** A skill's text is stored before the command that ran it. */
function asTyped(text: string): string {
  return parseSkillBlock(text)?.userMessage ?? text;
}

function promptsOf(conversation: Conversation, records: readonly JournalRecord[]): Prompt[] {
  const asked = (entries: readonly SessionEntry[]): Pick<Prompt, "entryId" | "at" | "text">[] =>
    entries.flatMap((entry) =>
      entry.type === "message" && entry.message.role === "user"
        ? { entryId: entry.id, at: Date.parse(entry.timestamp), text: asTyped(textOf(entry.message.content)) }
        : [],
    );
  const onAnyBranch = asked(conversation.getEntries());
  return asked(conversation.getBranch()).map((prompt, index) => {
    const end = onAnyBranch.find(({ at }) => at > prompt.at)?.at ?? Number.POSITIVE_INFINITY;
    const changes = records.flatMap((each) =>
      "since" in each && each.at > prompt.at && each.at <= end ? each.changes : [],
    );
    const files = changes.filter(
      ({ before, after }) => ![before, after].some(({ kind }) => kind === "folder" || kind === "stash"),
    );
    return { ...prompt, number: index + 1, paths: [...new Set(files.map(({ path }) => path))].sort() };
  });
}

/** The rewind that `/redo` would undo. */
export function lastRewind({ records }: History): (JournalRecord & { readonly leaf?: string }) | undefined {
  const inForce: JournalRecord[] = [];
  for (const each of records) {
    if (each.kind === "rewind") inForce.push(each);
    else if (each.kind === "redone") inForce.pop();
  }
  return inForce.at(-1);
}
