import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Charge, chargeOf } from "#core/charges";

/** What this process has spent: replies, compactions, and whatever was booked with `pi.appendUsage`. */
export interface Ledger {
  /** Takes in what the main session has stored since the last call. */
  update(main: ExtensionContext): void;
  /** In the order of booking. */
  charges(): readonly Charge[];
}

export function createLedger(): Ledger {
  // By entry id, because a reload shows the same entries again and a fork copies them.
  const charges = new Map<string, Charge>();
  const since = new Date().toISOString();
  return {
    update(main) {
      for (const entry of main.sessionManager.getEntries()) {
        if (entry.timestamp < since || charges.has(entry.id)) continue;
        const charge = chargeOf(entry, { provider: main.model?.provider ?? "", model: main.model?.id ?? "" });
        if (charge) charges.set(entry.id, charge);
      }
    },
    charges: () => [...charges.values()],
  };
}
