import type { IncomingHttpHeaders } from "node:http";
import type { Reply, Usage } from "./steps.ts";

// biome-ignore lint/suspicious/noExplicitAny: tests reach into wire formats, and a wrong guess fails the test
export type Json = any;

export interface ToolResult {
  id: string;
  text: string;
  /** Only Anthropic and Gemini say so on the wire. */
  isError: boolean;
}

export interface Message {
  role: "system" | "user" | "assistant";
  /** Without the tool results. */
  text: string;
  results: ToolResult[];
}

/** A request in the same shape for every API. */
export interface Conversation {
  model: string;
  system: string;
  /** The names of the tools that the model can call now, those added in mid-conversation included. */
  tools: string[];
  messages: Message[];
}

export interface ModelRequest extends Conversation {
  api: string;
  url: string;
  headers: IncomingHttpHeaders;
  raw: string;
  body: Json;
  /** The text of all messages and tool results. */
  text: string;
  /** The same, since the model last spoke. */
  news: string;
  /** Every tool result so far, oldest first. */
  results: ToolResult[];
  /** Whether the client hung up before the answer was complete. */
  aborted: boolean;
}

export type FullReply = Omit<Reply, "calls" | "usage"> & {
  calls: { id: string; name: string; input: unknown }[];
  usage: Usage;
};

/** One provider's wire format. */
export interface Api {
  name: string;
  path: RegExp;
  parse(body: Json, url: string): Conversation;
  /** The stream's events: those that carry the content, and those that close it. */
  stream(reply: FullReply, model: string): { content: Json[]; closing: Json[] };
}

/** The text of a string or of a list of content parts. */
export function textIn(content: Json): string {
  if (typeof content === "string") return content;
  return (content ?? []).flatMap((part: Json) => part.text ?? []).join("\n");
}

export function textOfMessages(messages: Message[]): string {
  return messages
    .flatMap(({ text, results }) => [...results.map((result) => result.text), text])
    .filter(Boolean)
    .join("\n");
}
