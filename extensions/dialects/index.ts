import type { AssistantMessage, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { prepareArguments, unknownArguments, unknownNote, withoutEcho } from "#core/dialects/arguments";
import { splitEcho } from "#core/dialects/echo";
import { legalName, meantTool } from "#core/dialects/names";
import { attempt } from "#core/errors";
import { frameNotice } from "#core/notices";
import { textOf } from "#core/tool";
import { createIdClaims } from "./ids.ts";
import { asPatch, type Catalog, translateCall } from "./translate.ts";

interface DialectNeeds {
  /** Loads those of the tools that are deferred, in time for the calls to run. */
  load(names: readonly string[]): void;
  /** Where a command with this `workdir` would start. */
  resolveWorkdir(workdir: string): string;
}

/**
 * Puts each call of a reply in our terms as it arrives: a unique id, our tool's name, and our names and forms for its
 * arguments. The call is changed in place, so the screen, hooks, the gate, hosts and the stored history all get the same.
 */
export function installDialects(core: Core, { load, resolveWorkdir }: DialectNeeds): void {
  const { pi, tools } = core;
  const claimId = createIdClaims();
  const catalog: Catalog = {
    names: () => pi.getAllTools().map(({ name }) => name),
    get: (name) => tools.get(name) ?? pi.getAllTools().find((tool) => tool.name === name),
  };
  /** The ids of the arriving reply's calls, by their place in it. A provider may set its own again at a call's end. */
  const ids = new Map<number, string>();
  const translated = new WeakSet<object>();
  let calls: ToolCall[] = [];

  /** pi keys a call's row by the id and name that it first sees. */
  function identify({ content }: AssistantMessage, ctx: ExtensionContext): void {
    for (const [index, part] of content.entries()) {
      if (part.type !== "toolCall") continue;
      const known = ids.get(index);
      part.id = known ?? claimId(part.id, ctx);
      ids.set(index, part.id);
      if (!known) rename(part);
    }
  }

  function rename(call: ToolCall): void {
    if (call.name && !tools.get(call.name)) call.name = meantTool(call.name, catalog.names()) ?? call.name;
  }

  function translate(call: ToolCall): void {
    const translation = translated.has(call.arguments) ? undefined : translateCall(call, catalog);
    if (!translation) return;
    translated.add(translation.arguments);
    Object.assign(call, translation);
    delete call.argumentsError;
  }

  /** Only once the reply is whole, so that the row which pi has drawn for the command goes on showing it. */
  function reroutePatch(call: ToolCall): void {
    const bash = /patch/i.test(String(call.arguments.command)) && tools.get("bash");
    const patch = bash && attempt(() => asPatch(prepareArguments(bash, call.arguments).input, resolveWorkdir));
    if (patch && catalog.names().includes(patch.name)) Object.assign(call, patch);
  }

  function finish(reply: AssistantMessage, ctx: ExtensionContext): void {
    identify(reply, ctx);
    ids.clear();
    calls = reply.content.filter((part) => part.type === "toolCall");
    for (const call of calls) {
      rename(call);
      translate(call);
      if (call.name === "bash") reroutePatch(call);
      if (!catalog.get(call.name)) call.name = legalName(call.name ?? "");
    }
    if (reply.stopReason !== "error" && reply.stopReason !== "aborted") load(calls.map(({ name }) => name));
  }

  /** A result's content with a word on the call's arguments, if there is one to say. */
  function explained({ toolCallId, content, isError }: ToolResultMessage): ToolResultMessage["content"] | undefined {
    const call = calls.find(({ id }) => id === toolCallId);
    const tool = call && catalog.get(call.name);
    if (!tool) return undefined;
    const isOurs = tools.get(tool.name) !== undefined;
    if (isError && (call.argumentsError || !isOurs)) {
      const text = textOf(content);
      // Arguments that are no JSON arrive as none, so our own check has only found some missing.
      const isUnreadable = call.argumentsError && /^(Validation failed|Invalid arguments) for tool/.test(text);
      const problem = isUnreadable ? `The arguments are not a JSON object: ${call.argumentsError}` : text;
      return splitEcho(problem).written !== undefined
        ? [{ type: "text", text: withoutEcho(tool, problem) }]
        : undefined;
    }
    // For arguments that were refused, the result is that refusal.
    const unknown = isOurs ? attempt(() => unknownArguments(tool, call.arguments)) : undefined;
    return unknown?.length ? [...content, { type: "text", text: frameNotice(unknownNote(tool, unknown)) }] : undefined;
  }

  pi.on("message_start", ({ message }) => {
    if (message.role === "assistant") ids.clear();
  });
  pi.on("message_update", ({ message, assistantMessageEvent: event }, ctx) => {
    if (message.role !== "assistant") return;
    identify(message, ctx);
    if (event.type === "toolcall_end") translate(event.toolCall);
  });
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role === "assistant") finish(message, ctx);
    if (message.role !== "toolResult") return undefined;
    const content = explained(message);
    return content && { message: { ...message, content } };
  });
}
