import type { AgentDetails } from "./agent.ts";
import type { ChangeDetails, ReadDetails } from "./file-tools.ts";
import { isObject, type JsonObject, objectOf } from "./json.ts";
import type { Outcome } from "./pipeline.ts";
import { textOf } from "./tool.ts";

/**
 * A successful call as Claude Code reports it, in a hook's `tool_response` and in stream-json's `tool_use_result`.
 * Undefined for a tool that has no such shape here. `originalFile` is null for a large file, whose text is not kept.
 */
export function toClaudeResponse(
  tool: string,
  input: Readonly<JsonObject>,
  { content, details }: Pick<Outcome, "content" | "details">,
): JsonObject | undefined {
  if (tool === "bash") {
    const stdout = isObject(details) && details.isSilent === true ? "" : textOf(content);
    return { stdout, stderr: "", interrupted: false, isImage: false, noOutputExpected: false };
  }
  if (!isObject(details) || details.version !== 1) return undefined;
  if (tool === "read") return readResponse(content, details as unknown as ReadDetails);
  if (tool === "Agent") return agentResponse(content, details as unknown as AgentDetails);
  if (tool !== "write" && tool !== "edit") return undefined;

  const { kind, file, hunks, original = null } = details as unknown as ChangeDetails;
  const common = { filePath: file.path, originalFile: original, userModified: false };
  if (tool === "write") {
    return { type: kind, ...common, content: input.content, structuredPatch: kind === "create" ? [] : hunks };
  }
  const [first]: unknown[] = Array.isArray(input.edits) ? input.edits : [];
  const { oldText, newText, replaceAll } = objectOf(first);
  return { ...common, oldString: oldText, newString: newText, structuredPatch: hunks, replaceAll: replaceAll === true };
}

function agentResponse(content: Outcome["content"], details: AgentDetails): JsonObject {
  const { status, agentId, agentType, tokens, toolCalls, durationMs } = details;
  const totals = { totalTokens: tokens, totalToolUseCount: toolCalls, totalDurationMs: durationMs };
  return { status: status === "running" ? "async_launched" : status, agentId, agentType, content, ...totals };
}

function readResponse(content: Outcome["content"], { file, size, lines }: ReadDetails): JsonObject {
  const image = content.find((part) => part.type === "image");
  if (image) return { type: "image", file: { base64: image.data, type: image.mimeType, originalSize: size } };
  return {
    type: "text",
    file: {
      filePath: file.path,
      content: textOf(content).slice(0, lines?.chars),
      numLines: lines?.count ?? 0,
      startLine: lines?.start ?? 1,
      totalLines: lines?.total ?? 0,
    },
  };
}
