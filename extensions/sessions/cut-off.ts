/** A process that is killed leaves calls without results. The model is told which of them had started. */

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { AssistantMessage, Message, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import { Type } from "typebox";
import type { Core } from "#core/core";
import { attempt } from "#core/errors";
import { resultFor } from "#core/open-calls";
import type { ToolCall as Call } from "#core/pipeline";
import type { RequestStep } from "#core/requests";
import { check } from "#core/schema";

const ENTRY = "onecode:cut-off";
/** `reply` is the timestamp of the reply that made the calls, and `started` holds their ids. */
const Progress = Type.Object({ version: Type.Literal(1), reply: Type.Number(), started: Type.Array(Type.String()) });

/** Whether these ran makes no difference, so a reply that calls nothing else leaves no record. */
const READING = ["read", "grep", "find", "ls"];

const STARTED =
  "onecode ended after this call had started, so it may have done all, part or none of its work. Check before you repeat it.";
const NOT_STARTED = "onecode ended before this call had started. It did not run.";
const NOT_READ = "This call has no recorded result. It changes nothing, so repeat it if you still need it.";
const UNKNOWN = "This call has no recorded result, and it is not known whether it ran. Check before you repeat it.";

interface CutOff {
  /** Stands for the start of another extension's tool, which onecode does not see. */
  before(call: Call): void;
  readonly fill: RequestStep;
}

export function installCutOff({ pi, family, profile, session, tools }: Core): CutOff {
  /** The calls that had started, for each reply that was cut off. */
  const known = new Map<number, readonly string[]>();
  let current: { version: 1; reply: number; started: string[] } | undefined;
  let savedBytes = 0;
  // Only the latest reply's progress is kept, beside the session, which would otherwise gain an entry for each call.
  const file = (): string => join(family.folder(), `calls-${profile.kind === "child" ? profile.id : "main"}.json`);

  function save(): void {
    try {
      if (savedBytes === 0) mkdirSync(dirname(file()), { recursive: true, mode: 0o700 });
      // Written over in place: emptying a file first makes some file systems flush it, at a millisecond a call.
      const json = JSON.stringify(current);
      const padding = " ".repeat(Math.max(0, savedBytes - Buffer.byteLength(json)));
      writeFileSync(file(), json + padding, { flag: savedBytes === 0 ? "w" : "r+" });
      savedBytes = Buffer.byteLength(json + padding);
    } catch {
      forget(); // An older state would say that a call had not started.
    }
  }

  function forget(): void {
    savedBytes = 0;
    attempt(() => rmSync(file(), { force: true })); // If its folder cannot be used, there is no such file.
  }

  function start({ id }: Call): void {
    current?.started.push(id);
    if (current) save();
  }

  session.onStart(({ sessionManager }) => {
    const learn = (data: unknown): boolean => {
      const progress = check(Progress, data);
      if (progress.ok) known.set(progress.value.reply, progress.value.started);
      return progress.ok;
    };
    for (const entry of sessionManager.getEntries()) {
      if (entry.type === "custom" && entry.customType === ENTRY) learn(entry.data);
    }
    // There is such a file only after a kill.
    const left: unknown = existsSync(file()) && attempt(() => JSON.parse(readFileSync(file(), "utf8")));
    if (!left || !learn(left)) return;
    pi.appendEntry(ENTRY, left);
    forget();
  });
  pi.on("message_end", ({ message }, { sessionManager }) => {
    if (message.role !== "assistant" || !sessionManager.getSessionFile()) return;
    const isHarmless = callsOf(message).every(({ name }) => READING.includes(name));
    current = isHarmless ? undefined : { version: 1, reply: message.timestamp, started: [] };
    if (current) save();
  });
  // Not `turn_end`: pi rebuilds the whole context for each of its handlers.
  pi.on("agent_end", () => {
    if (savedBytes > 0) forget();
    current = undefined;
  });
  tools.onRun(start);

  return {
    before: (call) => (call.tool ? undefined : start(call)),
    fill(request, next) {
      const messages = withMissingResults(request.context.messages, known);
      const isWhole = messages.length === request.context.messages.length;
      return next(isWhole ? request : { ...request, context: { ...request.context, messages } });
    },
  };
}

/** A reply that broke off runs nothing, and pi does not send it. */
function callsOf({ stopReason, content }: AssistantMessage): ToolCall[] {
  return stopReason === "error" || stopReason === "aborted" ? [] : content.filter((part) => part.type === "toolCall");
}

function withMissingResults(messages: readonly Message[], known: ReadonlyMap<number, readonly string[]>): Message[] {
  const whole: Message[] = [];
  let open: ToolCall[] = [];
  let timestamp = 0;
  const resultOf = (call: ToolCall): ToolResultMessage => {
    const started = known.get(timestamp);
    const unknown = READING.includes(call.name) ? NOT_READ : UNKNOWN;
    const text = !started ? unknown : started.includes(call.id) ? STARTED : NOT_STARTED;
    return resultFor(call, text, { isError: true, timestamp });
  };
  for (const message of messages) {
    if (message.role === "toolResult") {
      const at = open.findIndex(({ id }) => id === message.toolCallId);
      if (at >= 0) open.splice(at, 1);
    } else if (message.role !== "system") {
      for (const call of open) whole.push(resultOf(call));
      open = message.role === "assistant" ? callsOf(message) : [];
      timestamp = message.timestamp;
    }
    whole.push(message);
  }
  return [...whole, ...open.map(resultOf)];
}
