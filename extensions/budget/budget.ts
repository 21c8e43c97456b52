import type { Api, Model } from "@earendil-works/pi-ai";
import type { Core } from "#core/core";
import type { Family } from "#core/family";
import { type Account, type Cap, createAccount } from "./account.ts";
import { dollars } from "./amount.ts";
import { askToRaise } from "./dialog.ts";

const WARNING_SHARE = 0.8;

/** Decides, for a whole family, whether a request may start. */
export interface Budget {
  readonly account: Account;
  /** Why nothing may start, if the cap is reached. `unbooked` is a cost that pi has yet to store. Warns near the cap. */
  check(unbooked?: number): string | undefined;
  /** As `check`, but at the cap it first waits for the user to raise it, if one is there. */
  refusal(core: Core, signal: AbortSignal | undefined): Promise<string | undefined>;
  /** Whether this much more would reach the cap. */
  isOver(cost: number): boolean;
  /** Says, once for each model, that the cap cannot see what it spends. */
  mentionUnpriced(model: Model<Api> | undefined): void;
  /** After the user has chosen to stop, nobody asks again until this is called. */
  askAgain(): void;
}

export function createBudget(family: Family): Budget {
  const account = createAccount(family);
  let warnedOf: Cap | undefined;

  function check(unbooked = 0): string | undefined {
    const cap = account.cap();
    if (!cap) return undefined;
    const spent = account.spent() + unbooked;
    if (spent >= cap.usd) {
      const fix = family.host.frontend.can.reachUser ? "Raise it with /budget <usd>" : howToRaise(cap);
      return `Stopped at ${dollars(spent)}, the budget being ${dollars(cap.usd)}. ${fix} to go on.`;
    }
    if (spent >= cap.usd * WARNING_SHARE && warnedOf !== cap) {
      warnedOf = cap;
      const percent = Math.floor((spent / cap.usd) * 100 + 1e-9);
      family.warn(`${percent}% of the budget is spent: ${dollars(spent)} of ${dollars(cap.usd)}.`);
    }
    return undefined;
  }

  return {
    account,
    check,
    async refusal(core, signal) {
      for (let asked: Cap | undefined; ; ) {
        const [reason, cap] = [check(), account.cap()];
        if (!reason || !cap || cap === asked || cap.isDeclined || !core.can.ask("choice")) return reason;
        asked = cap;
        await family.holds.during(core.profile, askToRaise(core, account, cap, signal));
      }
    },
    isOver(cost) {
      const cap = account.cap();
      return cap !== undefined && account.spent() + cost >= cap.usd;
    },
    mentionUnpriced(model) {
      const note = account.cap() && unpricedNote(model);
      if (note) family.warnOnce(note);
    },
    askAgain() {
      const cap = account.cap();
      if (cap) cap.isDeclined = false;
    },
  };
}

function unpricedNote(model: Model<Api> | undefined): string | undefined {
  if (!model || model.cost.input > 0 || model.cost.output > 0) return undefined;
  const name = `${model.provider}/${model.id}`;
  return `${name} has no known price, so the budget does not count it. If it costs money, give it a "cost" in models.json.`;
}

function howToRaise({ source }: Cap): string {
  return source === "/budget" ? "Pass a higher --max-budget-usd" : `Raise ${source}`;
}
