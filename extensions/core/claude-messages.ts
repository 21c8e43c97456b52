/** pi's messages in the shapes of Claude Code's stream and transcripts, which are those of Anthropic's API. */
import type {
  AssistantMessage,
  AssistantMessageEvent,
  StopReason,
  ToolResultMessage,
  UserMessage,
} from "@earendil-works/pi-ai";
import type { Tokens } from "./charges.ts";
import { acceptClaudeArguments, claudeToolNames, toClaudeInput } from "./claude-names.ts";
import type { JsonObject } from "./json.ts";

export const STOP_REASONS: Readonly<Partial<Record<StopReason, string>>> = {
  stop: "end_turn",
  toolUse: "tool_use",
  length: "max_tokens",
};

/** Makes a path from the model absolute, as programs written for Claude Code expect. */
export type Resolve = (path: string) => string;

export function claudeUsage(usage: Tokens): JsonObject {
  return {
    input_tokens: usage.input,
    output_tokens: usage.output,
    cache_creation_input_tokens: usage.cacheWrite,
    cache_read_input_tokens: usage.cacheRead,
    server_tool_use: { web_search_requests: 0, web_fetch_requests: 0 },
    service_tier: "standard",
  };
}

/** The model's arguments, which may use either product's names, in Claude Code's. */
function claudeInput(tool: string, given: JsonObject, resolve: Resolve): JsonObject {
  const input = toClaudeInput(tool, acceptClaudeArguments(tool, given));
  const isFileTool = ["read", "write", "edit"].includes(tool) && typeof input.file_path === "string";
  return isFileTool ? { ...input, file_path: resolve(String(input.file_path)) } : input;
}

export function contentBlock(part: AssistantMessage["content"][number], resolve: Resolve): JsonObject {
  switch (part.type) {
    case "text":
      return { type: "text", text: part.text };
    case "thinking":
      return part.redacted
        ? { type: "redacted_thinking", data: part.thinkingSignature ?? "" }
        : { type: "thinking", thinking: part.thinking, signature: part.thinkingSignature ?? "" };
    case "toolCall": {
      const input = claudeInput(part.name, part.arguments, resolve);
      return { type: "tool_use", id: part.id, name: claudeToolNames(part.name)[0], input };
    }
  }
}

export function apiMessage(id: string, message: AssistantMessage, content: JsonObject[]): JsonObject {
  const { model, stopReason, usage } = message;
  const stop = { stop_reason: content.length > 0 ? (STOP_REASONS[stopReason] ?? null) : null, stop_sequence: null };
  return { id, type: "message", role: "assistant", model, content, ...stop, usage: claudeUsage(usage) };
}

/** Of a prompt or a tool's result. A lone text is given as a string. */
export function userContent(content: UserMessage["content"]): string | JsonObject[] {
  if (typeof content === "string") return content;
  const [only] = content;
  if (content.length === 1 && only?.type === "text") return only.text;
  return content.map((part) =>
    part.type === "text"
      ? { type: "text", text: part.text }
      : { type: "image", source: { type: "base64", media_type: part.mimeType, data: part.data } },
  );
}

export function toolResultBlock({ toolCallId, content, isError }: ToolResultMessage): JsonObject {
  return { type: "tool_result", tool_use_id: toolCallId, content: userContent(content), is_error: isError };
}

/** A tool's input comes as one delta at its end, because its names can be translated only once it is whole. */
export function streamEvents(event: AssistantMessageEvent, resolve: Resolve): JsonObject[] {
  if (!("contentIndex" in event)) return [];
  const index = event.contentIndex;
  const start = (block: JsonObject): JsonObject => ({ type: "content_block_start", index, content_block: block });
  const delta = (change: JsonObject): JsonObject => ({ type: "content_block_delta", index, delta: change });
  const stop = { type: "content_block_stop", index };
  switch (event.type) {
    case "text_start":
      return [start({ type: "text", text: "" })];
    case "text_delta":
      return [delta({ type: "text_delta", text: event.delta })];
    case "thinking_start":
      return [start({ type: "thinking", thinking: "", signature: "" })];
    case "thinking_delta":
      return [delta({ type: "thinking_delta", thinking: event.delta })];
    case "text_end":
    case "thinking_end":
      return [stop];
    case "toolcall_start":
    case "toolcall_delta":
      return [];
    case "toolcall_end": {
      const { input, ...block } = contentBlock(event.toolCall, resolve);
      return [
        start({ ...block, input: {} }),
        delta({ type: "input_json_delta", partial_json: JSON.stringify(input) }),
        stop,
      ];
    }
  }
}
