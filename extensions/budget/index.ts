import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Charge, costOf } from "#core/charges";
import type { Core } from "#core/core";
import type { Ledger } from "./ledger.ts";

/** Enforces `--max-budget-usd`: no request starts, and no tool runs, once the limit is passed. */
export function installBudget({ pi, host, family, profile }: Core, ledger: Ledger): void {
  const limit = host.options.maxBudgetUsd;
  if (limit === undefined) return;

  const enforce = (ctx: ExtensionContext, unbooked: Pick<Charge, "usage">[] = []): void => {
    const main = family.mainContext();
    if (main) ledger.update(main);
    const spent = costOf([...ledger.charges(), ...unbooked]);
    if (spent < limit || ctx.signal?.aborted) return;
    const message = `Stopped at $${Number(spent.toPrecision(3))}, the budget being $${limit}. Raise --max-budget-usd to go on.`;
    if (host.caller) host.caller.fail({ cause: "budget", message });
    else family.warn(message);
    ctx.abort();
  };

  pi.on("turn_start", (_event, ctx) => enforce(ctx));
  // pi stores a reply only after this event.
  pi.on("message_end", ({ message }, ctx) => void (message.role === "assistant" && enforce(ctx, [message])));
  // What a child spends is booked in the main session too.
  if (profile.kind === "main") pi.on("session_shutdown", (_event, ctx) => ledger.update(ctx));
}
