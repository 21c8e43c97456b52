import type { Core } from "#core/core";
import { diagnose } from "./diagnose.ts";
import { installLongSummary } from "./long-summary.ts";
import { configuredFallbacks, findFallback, isOut, nameOf, type Outages, spentQuota } from "./outages.ts";
import { installRecovery } from "./recovery.ts";
import { installRoute } from "./route.ts";

export { createOutages } from "./outages.ts";

/** Keeps a session going when its model fails. Install it after whatever may cancel a compaction. */
export function installFailover(core: Core, outages: Outages): void {
  const { pi, family, session, profile } = core;
  const route = installRoute(core, outages);
  installRecovery(core, outages, route);
  installLongSummary(core);
  if (profile.kind === "child") return;

  // A mistake is said now, not hours later when the fallback is needed.
  session.onStart((ctx) => {
    const provider = route.chain(ctx)[0]?.provider;
    if (!provider) return;
    for (const name of configuredFallbacks(family)) {
      if (findFallback(name, provider, ctx.modelRegistry.getAvailable())) continue;
      const problem = name.includes("/") ? "no connected provider has it" : `${provider} does not have it`;
      family.warn(
        `The fallback model "${name}" is passed over: ${problem}. Use a provider/id from "onecode --list-models".`,
      );
    }
  });
  pi.on("input", ({ source }, ctx) => void (source !== "extension" && ctx.isIdle() && outages.decisions.clear()));
  family.requests.isOut = (model) => isOut(outages, nameOf(model));
  family.requests.failed = (reply) => {
    const found = diagnose(reply, undefined, Date.now());
    const name = nameOf({ provider: reply.provider, id: reply.model });
    if (found.kind === "quota") outages.known.set(name, spentQuota(found.waitMs, Date.now()));
  };
}
