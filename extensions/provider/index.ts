import { type AssistantMessage, normalizeContext } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { nameOf } from "#core/outage";
import type { ModelRequest, RequestStep } from "#core/requests";
import { fitHistory, type History, messagesOf } from "./history.ts";
import { describeImageNews, describeOmissions, droppedToolsNote } from "./news.ts";
import { OMISSIONS_ENTRY, type Omission, storedOmissions } from "./omissions.ts";
import { remedyFor } from "./refusals.ts";
import { wireOptions } from "./wire.ts";

/** How often one request is sent again with something left out. */
const MAX_RETRIES = 5;
const NONE: readonly Omission[] = [];

/**
 * Fits each request to its provider, without changing the stored conversation. When the provider refuses an item all
 * the same, the request goes again without it. That is remembered only if it helped.
 */
export function installProvider({ pi, family, profile, notices }: Core): { fit: RequestStep } {
  let remembered: Map<string, readonly Omission[]> | undefined;
  let conversation: History | undefined;

  const omissionsOf = (ctx: ExtensionContext): Map<string, readonly Omission[]> =>
    (remembered ??= storedOmissions(ctx));
  const tell = (text: string): void => family.warn(profile.kind === "child" ? `${profile.name}: ${text}` : text);
  pi.on("session_tree", () => {
    remembered = undefined;
  });

  function remember({ model, ctx }: ModelRequest, history: History, omissions: readonly Omission[]): void {
    const name = nameOf(model);
    omissionsOf(ctx).set(name, history.omissions);
    pi.appendEntry(OMISSIONS_ENTRY, { version: 1, model: name, omissions });
    const note = droppedToolsNote(omissions);
    if (note) notices.add(note);
  }

  const fit: RequestStep = async (request, next) => {
    const { origin, model, ctx } = request;
    const isTurn = origin === "turn";
    const { messages } = normalizeContext(request.context);
    // A classifier must never judge a call that it has seen only part of.
    const isAllowed = ({ kind }: Omission): boolean => origin !== "side" || kind !== "text-length";
    const stored = omissionsOf(ctx).get(nameOf(model)) ?? NONE;
    const known = isTurn ? stored : stored.filter(isAllowed);
    let history = fitHistory(model, known, messages, isTurn ? conversation : undefined);
    if (isTurn) {
      conversation = history;
      for (const text of describeImageNews(model, history.gallery.takeNews())) tell(text);
    }
    for (const tried: Omission[] = []; ; ) {
      let payload: unknown;
      const options = wireOptions(model.api, request.options, (sent) => {
        payload = sent;
      });
      const reply = await next({ ...request, context: { messages: messagesOf(history) }, options });
      const { stopReason } = reply.message;
      if (stopReason === "aborted") return reply;
      if (stopReason !== "error") {
        if (tried.length > 0) tell(describeOmissions(model, tried));
        if (tried.length > 0 && isTurn) remember(request, history, tried);
        return { ...reply, message: withRealNames(reply.message, history) };
      }
      if (origin === "warming" || tried.length === MAX_RETRIES) return reply;
      const omission = remedyFor(reply, { history, payload, tried });
      if (!omission || !isAllowed(omission)) return reply;
      tried.push(omission);
      history = fitHistory(model, [...known, ...tried], messages);
    }
  };

  return { fit };
}

/** Another extension's tool may have a name that had to be respelled. */
function withRealNames(message: AssistantMessage, { tools }: History): AssistantMessage {
  const content = message.content.map((block) =>
    block.type === "toolCall" ? { ...block, name: tools.get(block.name)?.name ?? block.name } : block,
  );
  return { ...message, content };
}
