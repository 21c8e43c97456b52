/** Tells what the user really said from everything else that reaches the model in the user's role. */

import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { isObject } from "#core/json";
import type { PromptStep } from "#core/prompts";
import type { Answer, Result } from "#core/questions";
import { textOf } from "#core/tool";
import type { Happening } from "./log.ts";

/** Stored for each user message that is not exactly what was typed: `{version, timestamp, typed}`. */
const ORIGIN_ENTRY = "onecode:auto-mode:origin";

/** Runs in every mode, since auto mode can begin later. The step must see a prompt as it was typed. */
export function recordOrigins({ pi, host }: Core): PromptStep {
  let inputs: { readonly text: string; readonly typed: string }[] = [];
  pi.on("agent_settled", () => {
    inputs = [];
  });
  pi.on("message_end", ({ message }) => {
    if (message.role !== "user") return;
    const sent = textOf(message.content);
    const input =
      inputs.findLast(({ text }) => text === sent) ??
      inputs.findLast(({ text }) => text.startsWith("/") || sent.includes(text));
    inputs = inputs.filter((other) => other !== input);
    const typed = input?.typed ?? "";
    if (typed !== sent) pi.appendEntry(ORIGIN_ENTRY, { version: 1, timestamp: message.timestamp, typed });
  });
  return ({ text, isFromUser }) => {
    inputs.push({ text, typed: isFromUser ? withoutAttachments(text, host.firstPrompt) : "" });
  };
}

/** The command line's first prompt arrives with `@file` arguments before it and piped text after it. */
function withoutAttachments(text: string, first: string | undefined): string {
  const isFirst = first && (text.startsWith(`${first}\n`) || (text.startsWith("<file name=") && text.includes(first)));
  return isFirst ? first : text.replace(/^<file name=".*<\/file>\n?/s, "");
}

/** `submitted` holds the user's questionnaires: the very objects that their session entries hold. */
export function userHistory(ctx: ExtensionContext, submitted: readonly Result[], withCalls: boolean): Happening[] {
  const branch = ctx.sessionManager.getBranch();
  const origins = new Map(branch.flatMap(originIn));
  return branch.flatMap((entry): Happening[] => {
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "user") {
      const text = origins.get(message.timestamp) ?? textOf(message.content);
      return text ? [{ key: entry.id, kind: "user", text }] : [];
    }
    const stored = message?.role === "toolResult" ? message.details : entry.type === "custom" && entry.data;
    const result = submitted.find((one) => one === stored);
    if (result) return answersIn(entry.id, result);
    return withCalls ? callsIn(entry) : [];
  });
}

function originIn(entry: SessionEntry): [unknown, string][] {
  if (entry.type !== "custom" || entry.customType !== ORIGIN_ENTRY || !isObject(entry.data)) return [];
  const { version, timestamp, typed } = entry.data;
  return [[timestamp, version === 1 && typeof typed === "string" ? typed : ""]];
}

function answersIn(id: string, { answers, note }: Result): Happening[] {
  return [...answers, { question: "Anything to add?", selected: [], note }].flatMap(
    (one: Pick<Answer, "question" | "selected" | "custom" | "note">, index) => {
      const answer = [...one.selected, one.custom, one.note].filter(Boolean).join("; ");
      return answer ? [{ key: `${id}/${index}`, kind: "answer", question: one.question, answer } as const] : [];
    },
  );
}

/** Keys end in the call's id. */
export function callsIn(entry: SessionEntry): Happening[] {
  if (entry.type !== "message" || entry.message.role !== "assistant") return [];
  return entry.message.content.flatMap((part, index) =>
    part.type === "toolCall"
      ? [{ key: `${entry.id}/${index}/${part.id}`, kind: "call", name: part.name, input: part.arguments } as const]
      : [],
  );
}
