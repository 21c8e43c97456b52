import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "./errors.ts";
import { isObject } from "./json.ts";

/** The `customType` of a stored notice. */
export const NOTICE = "onecode:notice";

/** What is stored beside a notice's text. */
export interface NoticeDetails {
  readonly version: 1;
  /** The standing topics that it states. */
  readonly topics: readonly string[];
  /** Lines for the transcript. A notice with none is not shown. */
  readonly summaries: readonly string[];
}

export interface NoticeOptions {
  /** Starts a turn when the session is idle. After an interrupt it waits for the user's next prompt instead. */
  readonly wake?: boolean;
  /** One line that tells the user about it. */
  readonly summary?: string;
}

type Text = string | undefined | Promise<string | undefined>;
type Standing = (ctx: ExtensionContext, occasion: "start" | "compaction") => Text;

/**
 * The only way to tell the model something. Notices are appended to the stored conversation, with the next prompt or
 * after the current batch of tool calls, so every request extends the one before and the provider's cache holds.
 */
export interface Notices {
  add(text: string, options?: NoticeOptions): void;
  /** Asks `source` for news at each delivery. */
  poll(source: (ctx: ExtensionContext) => Text): void;
  /** Stated with the first prompt and again after each compaction. Not repeated on resume. */
  standing(topic: string, source: Standing): void;
}

/** Notices that arrive this close together start one turn. */
const MERGE_MS = 200;

export function createNotices(pi: ExtensionAPI, warn: (message: string) => void): Notices {
  const standing = new Map<string, Standing>();
  const polled: ((ctx: ExtensionContext) => Text)[] = [];
  const pending: (NoticeOptions & { text: string })[] = [];
  let state: "idle" | "running" | "interrupted" | "closed" = "idle";
  let unansweredCalls = 0;
  let requestFollows = false;
  let wakeTimer: NodeJS.Timeout | undefined;

  async function ask(source: () => Text): Promise<string | undefined> {
    try {
      return await source();
    } catch (error) {
      warn(`A note for the model could not be prepared: ${errorMessage(error)}`);
      return undefined;
    }
  }

  /** Everything there is to say now, as one message. */
  async function collect(ctx: ExtensionContext, withStanding: boolean) {
    const texts: (string | undefined)[] = [];
    const topics: string[] = [];
    if (withStanding) {
      const { stated, occasion } = statedTopics(ctx);
      const due = [...standing].filter(([topic]) => !stated.has(topic));
      topics.push(...due.map(([topic]) => topic));
      texts.push(...(await Promise.all(due.map(([, source]) => ask(() => source(ctx, occasion))))));
    }
    for (const source of polled) texts.push(await ask(() => source(ctx)));
    const added = pending.splice(0);
    return toMessage([...texts, ...added.map(({ text }) => text)], topics, added);
  }

  function wakeSoon(): void {
    if (state !== "idle" || wakeTimer || !pending.some(({ wake }) => wake)) return;
    wakeTimer = setTimeout(() => {
      wakeTimer = undefined;
      if (state !== "idle") return;
      const added = pending.splice(0);
      const texts = added.map(({ text }) => text);
      const message = toMessage(texts, [], added);
      if (message) pi.sendMessage(message, { triggerTurn: true });
    }, MERGE_MS);
  }

  pi.on("before_agent_start", async (_event, ctx) => {
    state = "running";
    return { message: await collect(ctx, true) };
  });

  // Not `turn_end`: pi rebuilds the whole context for each of its handlers, which slows long sessions.
  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role === "assistant") {
      unansweredCalls = message.content.filter(({ type }) => type === "toolCall").length;
      requestFollows = unansweredCalls > 0;
    } else if (message.role === "toolResult" && --unansweredCalls === 0 && !ctx.signal?.aborted) {
      const notice = await collect(ctx, false);
      if (notice) pi.sendMessage(notice, { triggerTurn: false });
    }
  });

  pi.on("agent_end", () => {
    requestFollows = false;
  });

  // A compaction between runs is covered by the next `before_agent_start`.
  pi.on("session_compact", async ({ willRetry }, ctx) => {
    const notice = (requestFollows || willRetry) && (await collect(ctx, true));
    if (notice) pi.sendMessage(notice, { deliverAs: "steer" });
  });

  pi.on("agent_settled", ({ aborted }) => {
    if (state !== "closed") state = aborted ? "interrupted" : "idle";
    wakeSoon();
  });

  pi.on("session_shutdown", () => {
    state = "closed";
    clearTimeout(wakeTimer);
  });

  return {
    add(text, options) {
      pending.push({ ...options, text });
      wakeSoon();
    },
    poll: (source) => void polled.push(source),
    standing: (topic, source) => void standing.set(topic, source),
  };
}

/** The standing topics that the branch has stated since its last compaction. */
function statedTopics(ctx: ExtensionContext): { stated: Set<unknown>; occasion: "start" | "compaction" } {
  const stated = new Set<unknown>();
  for (const entry of ctx.sessionManager.getBranch().toReversed()) {
    if (entry.type === "compaction") return { stated, occasion: "compaction" };
    if (entry.type !== "custom_message" || entry.customType !== NOTICE || !isObject(entry.details)) continue;
    if (Array.isArray(entry.details.topics)) for (const topic of entry.details.topics) stated.add(topic);
  }
  return { stated, occasion: "start" };
}

function toMessage(texts: (string | undefined)[], topics: string[], added: NoticeOptions[]) {
  const said = texts.filter((text) => text);
  if (said.length === 0) return undefined;
  const summaries = added.flatMap(({ summary }) => summary ?? []);
  const details: NoticeDetails = { version: 1, topics, summaries };
  return { customType: NOTICE, content: frameNotice(said.join("\n\n")), display: summaries.length > 0, details };
}

/** Marks text as coming from onecode rather than the user. Text inside cannot close the frame. */
export function frameNotice(text: string): string {
  return `<system-reminder>\n${text.replace(/<(?=\s*\/?\s*system-reminder)/gi, "&lt;")}\n</system-reminder>`;
}
