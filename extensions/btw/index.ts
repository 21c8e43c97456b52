import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import type { RequestStep } from "#core/requests";
import { type Memory, runBtw } from "./command.ts";

export interface Btw {
  /** Notes how the conversation's requests are sent, since only one that is sent alike finds their cache. */
  readonly watch: RequestStep;
  ask(question: string, ctx: ExtensionContext): Promise<void>;
}

/** `/btw`: a question about the conversation that never becomes part of it. */
export function installBtw(core: Core): Btw {
  const memory: Memory = {};
  return {
    watch(request, next) {
      if (request.origin === "turn") memory.options = request.options;
      return next(request);
    },
    ask: (question, ctx) => runBtw(core, ctx, memory, question),
  };
}
