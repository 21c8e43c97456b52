/** Moves a conversation to another process: one stops where no call runs, and the other goes on from there. */
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { ExtensionContext, SessionManager } from "@earendil-works/pi-coding-agent";
import type { Ask } from "#core/ask";
import type { Handoff } from "#core/controls";
import type { Core } from "#core/core";
import type { RequestStep } from "#core/requests";
import { markStop, stopOn } from "./mark.ts";

/** Starts a turn. With no content it adds nothing to the request. */
const GO_ON = { customType: "onecode:handoff:go-on", content: [], display: false, details: { version: 1 } };

/** What a feature knows of the turn and needs again in the next process. */
interface Luggage {
  /** Called just before the turn is stopped. What it returns gives JSON once it has. */
  pack(): () => unknown;
  unpack(state: unknown): void;
}

export function installHandoff(
  { pi, family, profile }: Core,
  luggage?: Luggage,
): Handoff & { readonly hold: RequestStep } {
  /** The calls of the last reply that have no result yet. */
  const open = new Set<string>();
  let waiting: Ask | undefined;
  let isAtRequest = false;
  let replay: AssistantMessage | undefined;
  /** Set while someone waits for the session to stop. */
  let look: (() => void) | undefined;

  pi.on("message_end", ({ message }) => {
    if (message.role === "toolResult") open.delete(message.toolCallId);
    if (message.role !== "assistant") return;
    open.clear();
    for (const part of message.content) if (part.type === "toolCall") open.add(part.id);
  });
  pi.on("agent_settled", () => void (look && setImmediate(() => look?.())));
  pi.on("session_compact", () => void (look && setImmediate(() => look?.())));
  if (profile.kind === "main") {
    family.dialogs.onWait((request) => {
      waiting = request;
      look?.();
    });
  }

  /** A subagent's request, or one from inside a tool, comes from a call that is running. */
  function isStill(ctx: ExtensionContext): boolean {
    if (ctx.isIdle() || isAtRequest) return true;
    if (!waiting || waiting.asker) return false;
    if (waiting.kind === "choice") return open.size === 0;
    return open.has((waiting.kind === "approval" ? waiting.call.id : waiting.callId) ?? "");
  }

  return {
    async stop(signal, onStop) {
      const ctx = family.mainContext();
      if (!ctx || signal.aborted) return false;
      const { promise, resolve } = Promise.withResolvers<{ leaf?: string | null; packed?(): unknown } | undefined>();
      look = () => {
        if (!signal.aborted && !isStill(ctx)) return;
        look = undefined;
        if (signal.aborted) return resolve(undefined);
        resolve(ctx.isIdle() ? {} : { leaf: ctx.sessionManager.getLeafId(), packed: luggage?.pack() });
        onStop?.();
        ctx.abort();
      };
      signal.addEventListener("abort", () => look?.(), { once: true });
      look();
      const stopped = await promise;
      if (stopped?.leaf) {
        await settled(ctx);
        markStop(ctx.sessionManager as SessionManager, stopped.leaf, stopped.packed?.());
      }
      return stopped !== undefined;
    },
    waitsAt() {
      const ctx = family.mainContext();
      const isForCall = waiting?.kind === "approval" || waiting?.kind === "plan";
      return (ctx && isForCall && !ctx.isIdle() && isStill(ctx) && ctx.sessionManager.getLeafId()) || undefined;
    },
    async goOn() {
      const ctx = family.mainContext();
      const stop = ctx && stopOn(ctx.sessionManager.getBranch());
      if (!stop) return false;
      replay = stop.reply;
      luggage?.unpack(stop.luggage);
      pi.sendMessage(GO_ON, { triggerTurn: true });
      return true;
    },
    async hold(request, next) {
      if (request.origin !== "turn") return next(request);
      const message = replay;
      replay = undefined;
      if (message) return { message };
      isAtRequest = true;
      look?.();
      isAtRequest = false;
      request.ctx.signal?.throwIfAborted();
      return next(request);
    },
  };

  function settled(ctx: ExtensionContext): Promise<void> {
    return new Promise((resolve) => {
      if (ctx.isIdle()) resolve();
      else pi.on("agent_settled", () => void setImmediate(resolve));
    });
  }
}
