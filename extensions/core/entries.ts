/** Picks one kind of thing out of a session's entries, oldest first. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolCall } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { textOf } from "./tool.ts";

export function messagesIn(entries: readonly SessionEntry[]): AgentMessage[] {
  return entries.flatMap((entry) => (entry.type === "message" ? entry.message : []));
}

export function promptsIn(entries: readonly SessionEntry[]): string[] {
  return messagesIn(entries).flatMap((message) => (message.role === "user" ? textOf(message.content) : []));
}

export function callsIn(entries: readonly SessionEntry[]): ToolCall[] {
  const parts = messagesIn(entries).flatMap((message) => (message.role === "assistant" ? message.content : []));
  return parts.filter((part) => part.type === "toolCall");
}

/** What `pi.appendEntry` has stored under this type, unchecked. */
export function storedIn(entries: readonly SessionEntry[], customType: string): unknown[] {
  return entries.flatMap((entry) => (entry.type === "custom" && entry.customType === customType ? [entry.data] : []));
}
