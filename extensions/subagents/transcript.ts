import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { isObject } from "#core/json";
import { textOf } from "#core/tool";
import { shorten } from "./listing.ts";

const LINE_LENGTH = 160;
const SUBJECT_KEYS = ["command", "pattern", "path", "file_path", "url", "query", "description"];

/** Such as `bash(npm test)`. */
export function describeCall(name: string, input: unknown): string {
  const subject = isObject(input) && SUBJECT_KEYS.map((key) => input[key]).find((value) => typeof value === "string");
  return subject ? `${name}(${shorten(subject, LINE_LENGTH)})` : name;
}

/** A message as people read it in an agent's transcript: whole texts, and one line for each call and result. */
export function describeMessage(message: AgentMessage): string {
  switch (message.role) {
    case "user":
      return `> ${textOf(message.content).replace(/^<system-reminder>.*?<\/system-reminder>\n\n/s, "")}\n\n`;
    case "assistant": {
      const calls = message.content.flatMap((part) =>
        part.type === "toolCall" ? `● ${describeCall(part.name, part.arguments)}` : [],
      );
      const error = message.stopReason === "error" && `Error: ${message.errorMessage}`;
      return [textOf(message.content).trim(), ...calls, error].flatMap((line) => (line ? `${line}\n` : [])).join("");
    }
    case "toolResult":
      return `  └ ${message.isError ? "Error: " : ""}${shorten(textOf(message.content), LINE_LENGTH)}\n`;
    default:
      return "";
  }
}
