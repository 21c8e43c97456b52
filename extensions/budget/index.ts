import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { FailChild } from "#core/agent";
import type { Core } from "#core/core";
import type { CompactStep } from "#core/pipeline";
import type { PromptStep } from "#core/prompts";
import type { RequestStep } from "#core/requests";
import { dollars } from "./amount.ts";
import type { Budget } from "./budget.ts";
import { installCommand } from "./command.ts";

export { createBudget } from "./budget.ts";

const STATUS = "onecode:budget";

/** Holds a session's requests and tool calls at the cap. */
export function installBudget(
  core: Core,
  budget: Budget,
  failChild: FailChild,
): { admit: RequestStep; admitSummary: CompactStep; askAgain?: PromptStep } {
  const { pi, host, family, profile } = core;

  function report(message: string): void {
    failChild({ cause: "budget", message });
    if (!core.can.reachUser) host.frontend.fail({ cause: "budget", message });
    else if (profile.kind === "main") family.warn(message);
  }

  async function isRefused(signal: AbortSignal | undefined): Promise<boolean> {
    const reason = signal?.aborted ? undefined : await budget.refusal(core, signal);
    if (reason && !signal?.aborted) report(reason);
    return reason !== undefined;
  }

  async function holdTurn(ctx: ExtensionContext): Promise<void> {
    if (await isRefused(ctx.signal)) ctx.abort();
  }

  // pi's summaries and its cache warming are judged before they begin, where they can still be cancelled.
  const admit: RequestStep = async (request, next) => {
    if (request.origin === "turn") {
      budget.mentionUnpriced(request.ctx.model);
      await holdTurn(request.ctx);
    } else if (request.origin === "side") {
      const reason = await budget.refusal(core, request.options?.signal);
      if (reason) throw new Error(reason);
    }
    return next(request);
  };

  // A tool's own requests run against its deadline, so the wait comes before the tool.
  pi.on("tool_execution_start", (_event, ctx) => holdTurn(ctx));
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant" || ctx.signal?.aborted) return;
    // pi stores a reply only after this event. A script learns of an overrun even when no request is left to refuse.
    const reason = budget.check(message.usage.cost.total);
    if (!reason || core.can.reachUser) return;
    report(reason);
    ctx.abort();
  });
  const admitSummary: CompactStep = async ({ reason, signal }) => {
    if (reason === "manual") budget.askAgain();
    return (await isRefused(signal)) ? { cancel: true } : undefined;
  };
  if (profile.kind === "child") return { admit, admitSummary };

  pi.on("session_before_tree", async ({ preparation, signal }) => {
    if (!preparation.userWantsSummary) return undefined;
    budget.askAgain();
    return (await isRefused(signal)) ? { cancel: true } : undefined;
  });
  pi.on("cache_warming_decision", ({ warmCost }) => (budget.isOver(warmCost) ? { action: "stop" } : undefined));
  installOwner(core, budget);
  return { admit, admitSummary, askAgain: ({ isFromUser }) => void (isFromUser && budget.askAgain()) };
}

/** What only the main session does: it keeps the account and shows it. */
function installOwner(core: Core, budget: Budget): void {
  const { pi, family, session } = core;
  const { account } = budget;

  function show(): void {
    const cap = account.cap();
    family.screen()?.setStatus(STATUS, cap && `budget ${dollars(cap.usd)}`);
    account.changed().addEventListener("abort", show);
  }

  session.onStart((ctx) => {
    account.open(ctx, pi.appendEntry);
    show();
  });
  installCommand(core, budget);
}
