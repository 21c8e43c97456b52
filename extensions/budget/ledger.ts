import type { Usage } from "@earendil-works/pi-ai";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";

export interface Charge {
  readonly provider: string;
  readonly model: string;
  readonly usage: Usage;
}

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

export function costOf(charges: readonly Pick<Charge, "usage">[]): number {
  return charges.reduce((sum, { usage }) => sum + usage.cost.total, 0);
}

/** Entries that name no model are booked to `current`. */
function chargeOf(entry: SessionEntry, current: Omit<Charge, "usage">): Charge | undefined {
  if (entry.type === "usage") return entry;
  const source = entry.type === "message" ? entry.message : entry;
  if ("role" in source && source.role === "assistant") return source;
  return "usage" in source && source.usage ? { ...current, usage: source.usage } : undefined;
}
