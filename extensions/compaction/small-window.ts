import { type ExtensionContext, estimateTokens } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { isObject } from "#core/json";
import { widenWindow } from "#core/local-servers";
import { NOTICE } from "#core/notices";
import type { Stop } from "#core/session";
import { replyMargin, usableTokens } from "#core/window-scale";

/** The smallest window in which a task of many calls is known to finish. */
const MIN_WINDOW = 16_000;
/** No prompt, tools and instructions crowd a window larger than this, so it is not measured. */
const ROOMY_WINDOW = 140_000;
/** The least that a prompt and its reply need together. */
const MIN_EXCHANGE_TOKENS = 1500;
const CHARS_PER_TOKEN = 4;

/** For a window that changed just before a request. Stops the turn if it leaves no room. */
export type CheckWindow = (ctx: ExtensionContext) => void;

/** Names a window that is too small as soon as that is known, and sends no request that cannot fit in it. */
export function watchWindow({ pi, family, session, profile }: Core, stop: Stop): CheckWindow {
  const warned = new Set<string>();
  /** The size of what is said with the first prompt and after each summary: instructions and listings. */
  let standingTokens = 0;

  /** What no summary can shrink. */
  function fixedTokens(ctx: ExtensionContext): number {
    const active = pi.getActiveTools();
    const tools = pi.getAllTools().filter(({ name }) => active.includes(name));
    const declared = JSON.stringify(tools.map(({ name, description, parameters }) => [name, description, parameters]));
    return standingTokens + Math.ceil((ctx.getSystemPrompt().length + declared.length) / CHARS_PER_TOKEN);
  }

  /** `promptTokens` is given when a request is about to be sent. */
  function check(ctx: ExtensionContext, promptTokens?: number): void {
    const { model } = ctx;
    if (!model || model.contextWindow <= 0 || model.contextWindow > ROOMY_WINDOW) return;
    const window = model.contextWindow;
    const isSending = promptTokens !== undefined && !ctx.signal?.aborted;
    const fixed = isSending ? fixedTokens(ctx) : 0;
    const has = `${model.id} has a context window of ${window} tokens`;
    const taken = `${has}, and the system prompt, tools and instructions take about ${fixed}`;
    const fix = widenWindow(model);
    if (isSending && fixed + MIN_EXCHANGE_TOKENS + replyMargin(window) > window) {
      stop(ctx, `${taken}, which leaves no room to work. Nothing was sent. ${fix}`);
    } else if (isSending && fixed + promptTokens + replyMargin(window) > window) {
      const instead = "Put the text in a file, which the model can read in parts, or get a larger window.";
      stop(ctx, `${has}, too few for this prompt of about ${promptTokens}. Nothing was sent. ${instead} ${fix}`);
    } else if (profile.kind === "main" && !warned.has(has)) {
      if (window < MIN_WINDOW) family.warn(`${has}, too small for most tasks. ${fix}`);
      else if (fixed > usableTokens(window) / 2) family.warn(`${taken}, so it will be compacted often. ${fix}`);
      else return;
      warned.add(has);
    }
  }

  session.onStart((ctx) => check(ctx));
  pi.on("model_select", (_event, ctx) => check(ctx));
  pi.on("session_compact", () => {
    standingTokens = 0;
  });
  pi.on("message_end", ({ message }, ctx) => {
    const isNotice = message.role === "custom" && message.customType === NOTICE;
    const topics = isNotice && isObject(message.details) ? message.details.topics : undefined;
    const isStanding = Array.isArray(topics) && topics.includes("surroundings");
    if (isStanding) {
      standingTokens = estimateTokens(message);
      check(ctx, 0);
    } else if (message.role === "user") check(ctx, estimateTokens(message));
  });
  return (ctx) => check(ctx, 0);
}
