/** A provider wants a result for every call, also for one that has not run, or has not ended. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";

/** The calls of the last reply that have no result yet. */
export function openCalls(messages: readonly AgentMessage[]): ToolCall[] {
  const at = messages.findLastIndex(({ role }) => role === "assistant");
  const reply = messages[at];
  if (reply?.role !== "assistant" || reply.stopReason !== "toolUse") return [];
  const answered = messages.slice(at).flatMap((later) => (later.role === "toolResult" ? later.toolCallId : []));
  return reply.content.filter((part) => part.type === "toolCall").filter(({ id }) => !answered.includes(id));
}

export function resultFor(
  { id, name }: ToolCall,
  text: string,
  { isError = false, timestamp = Date.now() } = {},
): ToolResultMessage {
  return { role: "toolResult", toolCallId: id, toolName: name, content: [{ type: "text", text }], isError, timestamp };
}
