import { parsePatch } from "diff";
import { isObject, type JsonObject } from "./json.ts";
import type { Outcome } from "./pipeline.ts";
import { textOf } from "./tool.ts";

/**
 * A tool's successful outcome as a program written for Claude Code expects it, in `tool_use_result` and in a hook's
 * `tool_response`. `input` has Claude Code's names. A tool that has no shape of its own there gives `{content}`.
 */
export function toClaudeResult(
  tool: string,
  input: Readonly<JsonObject>,
  { content, details }: Pick<Outcome, "content"> & { details?: unknown },
): JsonObject {
  const text = textOf(content);
  const filePath = input.file_path;
  const patch = isObject(details) && typeof details.patch === "string" ? details.patch : "";
  switch (tool) {
    case "bash":
      return { stdout: text, stderr: "", interrupted: false, isImage: false };
    case "read": {
      const image = content.find((part) => part.type === "image");
      if (image) return { type: "image", file: { base64: image.data, type: image.mimeType } };
      return {
        type: "text",
        file: { filePath, content: text, numLines: text.split("\n").length, startLine: input.offset ?? 1 },
      };
    }
    case "write":
      return { filePath, content: input.content, structuredPatch: hunksOf(patch), userModified: false };
    case "edit": {
      const { old_string: oldString, new_string: newString, replace_all: replaceAll } = input;
      return { filePath, oldString, newString, replaceAll, structuredPatch: hunksOf(patch), userModified: false };
    }
    default:
      return { content: text };
  }
}

function hunksOf(patch: string): unknown[] {
  try {
    return parsePatch(patch)[0]?.hunks ?? [];
  } catch {
    return []; // A patch that was cut for its size does not parse.
  }
}
