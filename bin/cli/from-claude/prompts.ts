/** Claude Code stores much in the user's name. This tells what the user typed from the rest. */
import { isObject, type JsonObject } from "#core/json";

/** Notes that hold only for Claude Code's own tools and settings, and what its local commands printed. */
const OWN_NOTES = /^(?:\s*<(system-reminder|local-command-[a-z]+)>.*?<\/\1>)+\s*/s;
/** Shell mode, the ends of background tasks, interrupts and what an editor adds. */
const NOT_TYPED = /^(?:<(?:bash-[a-z]+|task-notification|teammate-message|ide_[a-z_]+)[ >]|\[Request interrupted)/;

export function blocksOf(content: unknown): JsonObject[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content) ? content.filter(isObject) : [];
}

export function contentOf({ message }: JsonObject): JsonObject[] {
  return blocksOf(isObject(message) ? message.content : undefined);
}

export function withoutNotes(text: string): string {
  return text.replace(OWN_NOTES, "");
}

/** `/name arguments`, if the text records a slash command. */
export function commandIn(text: string): string | undefined {
  if (!text.startsWith("<command-")) return undefined;
  const name = /<command-name>\/?(.*?)<\/command-name>/.exec(text)?.[1];
  const words = /<command-args>(.*)<\/command-args>/s.exec(text)?.[1] ?? "";
  return name && `/${name} ${words}`.trim();
}

export function isTyped(row: JsonObject, text: string): boolean {
  const isProgram = isObject(row.origin) && row.origin.kind !== "human";
  return row.isMeta !== true && row.isCompactSummary !== true && !isProgram && !NOT_TYPED.test(text);
}

/** The first text in a user row that a person typed. */
export function typedPrompt(row: JsonObject): string | undefined {
  const texts = contentOf(row).flatMap(({ text }) => (typeof text === "string" ? withoutNotes(text) : []));
  const typed = texts.find((text) => text.trim() && isTyped(row, text));
  return typed && (commandIn(typed) ?? typed);
}
