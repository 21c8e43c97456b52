import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { chargeOf, costOf } from "#core/charges";
import type { Family } from "#core/family";
import { isObject } from "#core/json";
import { MAX_BUDGET } from "./settings.ts";

const ENTRY = "onecode:budget";
const ANY_MODEL = { provider: "", model: "" };

export interface Cap {
  readonly usd: number;
  /** Where it was set, in words that lead the user there. */
  readonly source: string;
  /** The user has chosen to stop at it, and is not asked again while this holds. */
  isDeclined?: boolean;
}

/** A family's cap and spend. Both are read from the main session, on all of its branches: a rewind refunds nothing. */
export interface Account {
  cap(): Cap | undefined;
  /** Children book their spend in the main session, so this is the whole tree's. */
  spent(): number;
  /** Takes up the stored cap. `store` appends an entry to the main session. */
  open(main: ExtensionContext, store: (type: string, data: object) => void): void;
  /** For this session, also when it is resumed. Null lifts the cap. */
  set(usd: number | null): void;
  /** Aborts at the next `set`. */
  changed(): AbortSignal;
}

export function createAccount(family: Family): Account {
  const flag = family.host.options.maxBudgetUsd;
  let cap: Cap | undefined;
  let spent = 0;
  let store: ((type: string, data: object) => void) | undefined;
  let change = new AbortController();
  const chosen = (usd: number | null): Cap | undefined => (usd === null ? undefined : { usd, source: "/budget" });

  function configured(): Cap | undefined {
    if (flag !== undefined) return { usd: flag, source: "--max-budget-usd" };
    const [lowest] = family.settings.all(MAX_BUDGET).toSorted((a, b) => a.value - b.value);
    return lowest && { usd: lowest.value, source: `${MAX_BUDGET.key} in ${lowest.layer.file}` };
  }

  return {
    cap: () => cap,
    spent() {
      // A child can outlast the main session by a moment, and then the last sum stands.
      const entries = family.mainContext()?.sessionManager.getEntries();
      if (entries) spent = costOf(entries.flatMap((entry) => chargeOf(entry, ANY_MODEL) ?? []));
      return spent;
    },
    open(main, append) {
      store = append;
      cap = configured();
      for (const entry of main.sessionManager.getEntries()) {
        if (entry.type !== "custom" || entry.customType !== ENTRY || !isObject(entry.data)) continue;
        // The flag is a later word than whatever an earlier run stored.
        if (flag !== undefined && Date.parse(entry.timestamp) < performance.timeOrigin) continue;
        const { version, usd } = entry.data;
        if (version === 1 && (usd === null || typeof usd === "number")) cap = chosen(usd);
      }
    },
    set(usd) {
      cap = chosen(usd);
      store?.(ENTRY, { version: 1, usd });
      const past = change;
      change = new AbortController();
      past.abort();
    },
    changed: () => change.signal,
  };
}
