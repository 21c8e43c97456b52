import type { Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";

/** The `kind` of the session's own replies. */
export const CONVERSATION = "conversation";

export interface Charge {
  /** What it was spent on: the `kind` given to `pi.appendUsage`, `CONVERSATION`, `tool`, or the type of a summary. */
  readonly kind: string;
  readonly provider: string;
  readonly model: string;
  readonly usage: Usage;
}

export function costOf(charges: readonly Pick<Charge, "usage">[]): number {
  return charges.reduce((sum, { usage }) => sum + usage.cost.total, 0);
}

export type Tokens = Pick<Usage, "input" | "output" | "cacheRead" | "cacheWrite">;

export function tokensOf(charges: readonly Charge[]): Tokens {
  const sum = (field: keyof Tokens): number => charges.reduce((total, { usage }) => total + usage[field], 0);
  return { input: sum("input"), output: sum("output"), cacheRead: sum("cacheRead"), cacheWrite: sum("cacheWrite") };
}

/** What an entry cost, if anything. One that names no model is booked to `current`. */
export function chargeOf(entry: SessionEntry, current: Pick<Charge, "provider" | "model">): Charge | undefined {
  if (entry.type === "usage") return entry;
  const source = entry.type === "message" ? entry.message : entry;
  if (!("usage" in source) || !source.usage) return undefined;
  const isReply = "role" in source && source.role === "assistant";
  const { provider, model } = isReply ? source : current;
  const kind = isReply ? CONVERSATION : entry.type === "message" ? "tool" : entry.type;
  return { kind, provider, model, usage: source.usage };
}
