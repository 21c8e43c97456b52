import type { ContextUsage, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { type Charge, CONVERSATION, chargeOf, costOf, tokensOf } from "#core/charges";
import { isInside } from "#core/paths";
import { plainLine } from "#core/safe-text";

/** What it takes a walk through the session to know. */
export interface Facts {
  /** Of every branch, and of earlier runs of this session. */
  readonly charges: readonly Charge[];
  readonly cost: number;
  /** The share of the conversation's input that the provider read from its cache. Undefined if it has cached nothing. */
  readonly cacheHits: number | undefined;
  readonly context: ContextUsage | undefined;
}

export function factsOf(ctx: ExtensionContext): Facts {
  const charges = chargesIn(ctx.sessionManager.getEntries());
  const { input, cacheRead, cacheWrite } = tokensOf(charges.filter(({ kind }) => kind === CONVERSATION));
  const cacheHits = cacheRead + cacheWrite > 0 ? cacheRead / (input + cacheRead + cacheWrite) : undefined;
  return { charges, cost: costOf(charges), cacheHits, context: ctx.getContextUsage() };
}

/** `factsOf` for every frame: it gives the same object until an entry is stored or the model changes. */
export function watchFacts(): (ctx: ExtensionContext) => Facts {
  let known: { key: string; facts: Facts } | undefined;
  return (ctx) => {
    const key = `${ctx.sessionManager.getLeafId()} ${ctx.model?.provider} ${ctx.model?.id}`;
    if (known?.key !== key) known = { key, facts: factsOf(ctx) };
    return known.facts;
  };
}

/** An absolute path for the screen, with `~` for the home. */
export function shownPath(path: string, home: string): string {
  return plainLine(home !== "/" && isInside(path, home) ? `~${path.slice(home.length)}` : path);
}

function chargesIn(entries: readonly SessionEntry[]): Charge[] {
  let current = { provider: "", model: "unknown" };
  return entries.flatMap((entry) => {
    if (entry.type === "model_change") current = { provider: entry.provider, model: entry.modelId };
    return chargeOf(entry, current) ?? [];
  });
}
