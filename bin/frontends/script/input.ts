import type { Readable } from "node:stream";
import type { ImageContent } from "@earendil-works/pi-ai";
import { isObject, type JsonObject, objectOf } from "#core/json";
import type { Prompt } from "./prompt.ts";

/** The lines of a stream. Only a newline ends one: readline would also split JSON at U+2028. */
export async function* linesOf(stream: Readable): AsyncGenerator<string> {
  let partial = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const [first, ...rest] = String(chunk).split("\n");
    const lines = [partial + first, ...rest];
    partial = lines.pop() ?? "";
    yield* lines;
  }
  if (partial) yield partial;
}

/** Throws if the line is not a JSON object. */
export function parseLine(line: string): JsonObject {
  const value: unknown = JSON.parse(line.trim());
  if (!isObject(value)) throw new Error("expected a JSON object");
  return value;
}

/** Throws if the message holds anything that would not reach the model. */
export function promptOf({ message }: JsonObject): Prompt {
  const content = isObject(message) && message.role === "user" ? message.content : undefined;
  const blocks: unknown = typeof content === "string" ? [{ type: "text", text: content }] : content;
  if (!Array.isArray(blocks)) throw new Error('expected "message": {"role": "user", "content": …}');
  const texts: string[] = [];
  const images: ImageContent[] = [];
  for (const block of blocks) {
    const { type, text } = objectOf(block);
    if (type === "text" && typeof text === "string") texts.push(text);
    else images.push(imageOf(block) ?? refuse(type));
  }
  return { text: texts.join("\n"), images };
}

function refuse(type: unknown): never {
  throw new Error(`only text and base64 image blocks are supported, not this ${JSON.stringify(type)} block`);
}

/** Undefined unless the block is an image with its data and media type. */
export function imageOf(block: unknown): ImageContent | undefined {
  if (!isObject(block) || block.type !== "image" || !isObject(block.source)) return undefined;
  const { data, media_type: mimeType } = block.source;
  return typeof data === "string" && typeof mimeType === "string" ? { type: "image", data, mimeType } : undefined;
}
