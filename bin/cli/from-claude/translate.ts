/** Claude Code's conversation as pi's messages, in a form that every provider accepts. */

import type { AssistantMessage, ImageContent, TextContent, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import type { SessionManager } from "@earendil-works/pi-coding-agent";
import { claudeToolNames, fromClaudeInput, ownToolName } from "#core/claude-names";
import { isObject, type JsonObject, objectOf } from "#core/json";
import { textOf } from "#core/tool";
import { TOOL_NAME as ASK_TOOL } from "../../../extensions/ask-user/questions.ts";
import { INTERRUPTED } from "../../../extensions/ask-user/result.ts";
import { imageOf } from "../../frontends/script/input.ts";
import type { Reply, Step } from "./branch.ts";
import { blocksOf, commandIn, contentOf, isTyped, withoutNotes } from "./prompts.ts";

type Part = TextContent | ImageContent;

/** The `customType` of text that the model saw and the user did not type. */
const CONTEXT = "onecode:from-claude:context";
/** No real provider, so that pi treats the replies as another model's on every API. */
const PROVIDER = "claude-code";
/** Retired names whose arguments still fit our tool. */
const SAME_ARGUMENTS = ["MultiEdit", "Task"];
const NO_RESULT = "The conversation ended before this call's result was saved. It may or may not have run.";
const NOTHING = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function appendSteps(session: SessionManager, steps: readonly Step[]): void {
  const callIds = new Set<string>();
  for (const [index, step] of steps.entries()) {
    if (step.kind === "reply") {
      for (const message of replyMessages(step, callIds)) session.appendMessage(message);
    } else if (step.row.type === "attachment") appendAttachment(session, step.row);
    else if (step.row.isCompactSummary === true) {
      session.appendCompaction(withoutNotes(textOf(partsOf(contentOf(step.row)))), null, tokensBefore(steps[0]));
    } else if (step.row.type === "user" && !isLocalCommand(steps, index)) {
      appendInput(session, step.row, contentOf(step.row));
    }
  }
}

function tokensBefore(boundary: Step | undefined): number {
  const metadata = boundary?.kind === "row" ? boundary.row.compactMetadata : undefined;
  return (isObject(metadata) && Number(metadata.preTokens)) || 0;
}

/** A command such as `/cost`, which Claude Code answered itself: a caveat comes before it, or its output after. */
function isLocalCommand(steps: readonly Step[], index: number): boolean {
  const textAt = (at: number): string => {
    const step = steps[at];
    return step?.kind === "row" ? textOf(partsOf([...contentOf(step.row), ...blocksOf(step.row.content)])) : "";
  };
  if (!commandIn(textAt(index))) return false;
  return textAt(index - 1).startsWith("<local-command-caveat") || textAt(index + 1).startsWith("<local-command-std");
}

/** Only what was typed becomes a user message: auto mode takes those for the user's own words. */
function appendInput(session: SessionManager, row: JsonObject, blocks: readonly JsonObject[]): void {
  const [typed, context]: [Part[], Part[]] = [[], []];
  for (const part of partsOf(blocks.filter(({ type }) => type !== "tool_result"))) {
    const text = part.type === "text" ? withoutNotes(part.text) : "";
    if (part.type === "text" && !text.trim()) continue;
    (isTyped(row, text) ? typed : context).push(part.type === "text" ? textPart(commandIn(text) ?? text) : part);
  }
  if (context.length > 0) session.appendCustomMessageEntry(CONTEXT, context, false, { version: 1 });
  if (typed.length > 0) session.appendMessage({ role: "user", content: typed, timestamp: timeOf(row) });
}

/** A prompt that was sent during a turn, or a file that a prompt mentioned. The others describe Claude Code itself. */
function appendAttachment(session: SessionManager, row: JsonObject): void {
  const attachment = objectOf(row.attachment);
  const { type, prompt, commandMode = "prompt", content } = attachment;
  const file = isObject(content) && isObject(content.file) ? content.file : {};
  if (type === "queued_command") {
    const isMeta = attachment.isMeta === true || commandMode !== "prompt";
    appendInput(session, { ...row, isMeta, origin: attachment.origin }, blocksOf(prompt));
  } else if (type === "file" && typeof file.content === "string") {
    appendInput(session, { isMeta: true }, blocksOf(`<file name="${file.filePath}">\n${file.content}\n</file>`));
  }
}

/** The reply without its thinking, which is signed for one model, and then exactly one result for each call. */
function replyMessages(reply: Reply, callIds: Set<string>): (AssistantMessage | ToolResultMessage)[] {
  const rows = reply.rows.filter((row) => row.isApiErrorMessage !== true && modelOf(row) !== "<synthetic>");
  const [first] = rows;
  if (!first) return [];
  const timestamp = timeOf(first);
  const content: AssistantMessage["content"] = [];
  const results: ToolResultMessage[] = [];
  for (const block of rows.flatMap(contentOf)) {
    if (block.type === "text" && typeof block.text === "string" && block.text.trim())
      content.push(textPart(block.text));
    if (block.type !== "tool_use") continue;
    const call = toolCall(block, callIds);
    content.push(call);
    results.push({ ...toolResult(call, reply.results.get(block.id)), timestamp });
  }
  if (content.length === 0) return [];
  // What it cost was spent in Claude Code, and counts against no budget here.
  const usage = { ...NOTHING, totalTokens: 0, cost: { ...NOTHING, total: 0 } };
  const origin = { api: "anthropic-messages", provider: PROVIDER, model: modelOf(first) };
  const stopReason = results.length > 0 ? "toolUse" : "stop";
  return [{ role: "assistant", content, ...origin, usage, stopReason, timestamp }, ...results];
}

function toolCall(block: JsonObject, callIds: Set<string>): ToolCall {
  let id = String(block.id);
  for (let n = callIds.size; !/^[\w-]{1,40}$/.test(id) || callIds.has(id); n++) id = `imported_${n}`;
  callIds.add(id);
  const theirs = (typeof block.name === "string" && block.name) || "unnamed";
  const ours = ownToolName(theirs);
  const fits = ours !== undefined && (claudeToolNames(ours)[0] === theirs || SAME_ARGUMENTS.includes(theirs));
  const name = fits ? ours : theirs.replace(/[^\w-]/g, "_").slice(0, 64);
  const input = fromClaudeInput(name, objectOf(block.input));
  return { type: "toolCall", id, name, arguments: input as ToolCall["arguments"] };
}

function toolResult({ id, name }: ToolCall, block: JsonObject | undefined): Omit<ToolResultMessage, "timestamp"> {
  const parts = partsOf(blocksOf(block?.content));
  // A question that was left open is asked again.
  const fallback = block ? "(no output)" : name === ASK_TOOL ? INTERRUPTED : NO_RESULT;
  const content = parts.length > 0 ? parts : [textPart(fallback)];
  return { role: "toolResult", toolCallId: id, toolName: name, content, isError: !block || block.is_error === true };
}

/** Text and images. Any other block leaves a mark, so that the model knows that something was there. */
function partsOf(blocks: readonly JsonObject[]): Part[] {
  return blocks.flatMap((block): Part | [] => {
    const { type, text, tool_name } = block;
    if (type === "text") return typeof text === "string" && text.trim() ? textPart(text) : [];
    const mark = type === "tool_reference" ? `[tool: ${tool_name}]` : `[a ${type} block was not carried over]`;
    return imageOf(block) ?? textPart(mark);
  });
}

function textPart(text: string): TextContent {
  return { type: "text", text };
}

function modelOf({ message }: JsonObject): string {
  return isObject(message) && typeof message.model === "string" ? message.model : "unknown";
}

function timeOf({ timestamp }: JsonObject): number {
  return Date.parse(String(timestamp)) || Date.now();
}
