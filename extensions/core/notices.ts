import type {
  AgentBeforeSettleEvent,
  ExtensionAPI,
  ExtensionContext,
  SessionEntry,
} from "@earendil-works/pi-coding-agent";
import { errorMessage } from "./errors.ts";
import { isObject } from "./json.ts";
import { textOf } from "./tool.ts";

/** The `customType` of a stored notice. */
export const NOTICE = "onecode:notice";

/** What is stored beside a notice's text. */
export interface NoticeDetails {
  readonly version: 1;
  /** The standing topics that it states. */
  readonly topics: readonly string[];
  /** Lines for the transcript. A notice with none is not shown. */
  readonly summaries: readonly string[];
  /** Lines that hang under the prompt. */
  readonly attachments?: readonly string[];
}

export interface NoticeOptions {
  /**
   * Starts a turn when the session is idle. It waits for the next prompt instead after an interrupt, and where the
   * session does not outlive its turn. If the session ends first, it is stored for a resume.
   */
  readonly wake?: boolean;
  /** One line that tells the user about it. */
  readonly summary?: string;
  /** One line that says what was attached to the prompt. */
  readonly attachment?: string;
}

type Text = string | undefined | Promise<string | undefined>;
type Polled = (ctx: ExtensionContext, occasion: "prompt" | "results") => Text;
type Standing = (ctx: ExtensionContext, occasion: "start" | "compaction") => Text;

/**
 * The only way to tell the model something. Notices are appended to the stored conversation, with the next prompt or
 * after the current batch of tool calls, so every request extends the one before and the provider's cache holds.
 */
export interface Notices {
  add(text: string, options?: NoticeOptions): void;
  /** Asks `source` for news at each delivery. */
  poll(source: Polled): void;
  /** Stated with the first prompt and again after each compaction. Not repeated on resume, unless it was silent. */
  standing(topic: string, source: Standing): void;
  /** Whether a notice is about to start a turn. */
  willWake(): boolean;
}

/** Notices that arrive this close together start one turn. */
const MERGE_MS = 200;

interface Part extends NoticeOptions {
  readonly text: string | undefined;
  readonly topic?: string;
}

export function createNotices(pi: ExtensionAPI, warn: (message: string) => void, mayWake: () => boolean): Notices {
  const standing = new Map<string, Standing>();
  /** Standing topics that had nothing to say, and so left no trace in the branch. */
  const silent = new Set<string>();
  const polled: Polled[] = [];
  const pending: Part[] = [];
  let unansweredCalls = 0;
  let betweenTurns = false;
  let compacted = false;

  const { wakeSoon, isDue } = createWaker(pi, pending, mayWake);

  async function ask(source: () => Text): Promise<string | undefined> {
    try {
      return await source();
    } catch (error) {
      warn(`A note for the model could not be prepared: ${errorMessage(error)}`);
      return undefined;
    }
  }

  function dueTopics(ctx: ExtensionContext): Promise<Part[]> {
    const { notices, occasion } = sinceCompaction(ctx);
    const stated = new Set(notices.flatMap(({ details }) => (isObject(details) ? details.topics : [])));
    const due = [...standing].filter(([topic]) => !stated.has(topic) && !silent.has(topic));
    return Promise.all(
      due.map(async ([topic, source]) => {
        const text = await ask(() => source(ctx, occasion));
        if (!text) silent.add(topic);
        return { topic, text };
      }),
    );
  }

  /** Everything there is to say now, as one message. */
  async function collect(ctx: ExtensionContext, occasion: "prompt" | "results"): Promise<NoticeMessage | undefined> {
    const parts = occasion === "prompt" || compacted ? await dueTopics(ctx) : [];
    compacted = false;
    for (const source of polled) parts.push({ text: await ask(() => source(ctx, occasion)) });
    return toMessage([...parts, ...pending.splice(0)]);
  }

  pi.on("before_agent_start", async (_event, ctx) => ({ message: await collect(ctx, "prompt") }));

  // Not `turn_end`: pi rebuilds the whole context for each of its handlers, which slows long sessions.
  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role === "assistant") {
      unansweredCalls = message.content.filter(({ type }) => type === "toolCall").length;
    } else if (message.role === "toolResult" && --unansweredCalls === 0 && !ctx.signal?.aborted) {
      betweenTurns = true;
      const notice = await collect(ctx, "results");
      if (notice) pi.sendMessage(notice, { triggerTurn: false });
    }
  });
  const leaveGap = (): void => {
    betweenTurns = false;
  };
  pi.on("turn_start", leaveGap);
  pi.on("agent_end", leaveGap);

  // In mid-run only a steering message reaches the very next request. One that missed it would cost a turn of its own,
  // and an interrupt drops it: so it is sent only where it is next in line, and holds only what can be said again.
  pi.on("session_compact", async ({ willRetry }, ctx) => {
    silent.clear();
    compacted = true;
    if (!(betweenTurns || willRetry) || ctx.hasPendingMessages()) return;
    const notice = toMessage(await dueTopics(ctx));
    if (notice) pi.sendMessage(notice, { deliverAs: "steer" });
  });
  pi.on("session_tree", () => silent.clear());

  return {
    add(text, options) {
      pending.push({ ...options, text });
      wakeSoon();
    },
    willWake: isDue,
    poll: (source) => void polled.push(source),
    standing: (topic, source) => void standing.set(topic, source),
  };
}

/** Starts a turn for what is in `pending` when that is due. Call `wakeSoon` after adding to it. */
function createWaker(
  pi: ExtensionAPI,
  pending: Part[],
  mayWake: () => boolean,
): { wakeSoon(): void; isDue(): boolean } {
  let session: ExtensionContext | undefined;
  let interrupted = false;
  let timer: NodeJS.Timeout | undefined;
  const isDue = (): boolean => session !== undefined && mayWake() && !interrupted && pending.some(({ wake }) => wake);

  function wakeSoon(): void {
    if (timer || !isDue()) return;
    timer = setTimeout(() => {
      timer = undefined;
      // Not every busy spell ends with an event (a cancelled branch summary does not), so look again later.
      if (!isDue() || !session?.isIdle()) return wakeSoon();
      const message = toMessage(pending.splice(0));
      if (message) pi.sendMessage(message, { triggerTurn: true });
    }, MERGE_MS);
  }

  pi.on("session_start", (_event, ctx) => {
    session = ctx;
    wakeSoon();
  });
  pi.on("agent_settled", ({ aborted }) => {
    interrupted = aborted;
    wakeSoon();
  });
  pi.on("session_shutdown", () => {
    session = undefined;
    const unheard = toMessage(pending.splice(0).filter(({ wake }) => wake));
    if (unheard) pi.sendMessage(unheard, { triggerTurn: false });
  });
  return { wakeSoon, isDue };
}

type StoredNotice = Extract<SessionEntry, { type: "custom_message" }>;

/** The notices on the branch since its last compaction, or since its start. */
function sinceCompaction(ctx: ExtensionContext): { notices: StoredNotice[]; occasion: "start" | "compaction" } {
  const branch = ctx.sessionManager.getBranch();
  const compaction = branch.findLastIndex(({ type }) => type === "compaction");
  const isStored = (entry: SessionEntry): entry is StoredNotice =>
    entry.type === "custom_message" && entry.customType === NOTICE;
  return { notices: branch.slice(compaction + 1).filter(isStored), occasion: compaction < 0 ? "start" : "compaction" };
}

/** What the model has been told in the notices that it still has. */
export function noticeTexts(ctx: ExtensionContext): string[] {
  return sinceCompaction(ctx).notices.map(({ content }) => textOf(content));
}

type NoticeMessage = Parameters<ExtensionAPI["sendMessage"]>[0];
export type Boundary = Pick<AgentBeforeSettleEvent, "entries" | "continue">;

/** A notice for a feature that must store or send one by itself. The transcript shows `summary`, if there is one. */
export function noticeMessage(text: string, summary?: string): NoticeMessage {
  return messageOf([{ text, summary }]);
}

/** For `agent_before_settle`: has the turn go on, with this notice after the entries so far. */
export function goOnWith(entries: Boundary["entries"], text: string, summary?: string): Boundary {
  return { entries: [...entries, { type: "custom_message", ...noticeMessage(text, summary) }], continue: true };
}

function toMessage(parts: readonly Part[]): NoticeMessage | undefined {
  const said = parts.filter(({ text }) => text);
  return said.length > 0 ? messageOf(said) : undefined;
}

function messageOf(said: readonly Part[]): NoticeMessage {
  const summaries = said.flatMap(({ summary }) => summary ?? []);
  const attachments = said.flatMap(({ attachment }) => attachment ?? []);
  const topics = said.flatMap(({ topic }) => topic ?? []);
  const details: NoticeDetails = { version: 1, topics, summaries, ...(attachments.length > 0 && { attachments }) };
  const content = frameNotice(said.map(({ text }) => text).join("\n\n"));
  return { customType: NOTICE, content, display: summaries.length + attachments.length > 0, details };
}

/** Whether `frameNotice` made this text. */
export function isNotice(text: string): boolean {
  return text.startsWith("<system-reminder>\n") && text.endsWith("\n</system-reminder>");
}

/** Marks text as coming from onecode rather than the user. Text inside cannot close the frame. */
export function frameNotice(text: string): string {
  return `<system-reminder>\n${text.replace(/<(?=\s*\/?\s*system-reminder)/gi, "&lt;")}\n</system-reminder>`;
}
