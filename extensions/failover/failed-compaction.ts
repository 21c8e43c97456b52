import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { Core } from "#core/core";
import { diagnose } from "./diagnose.ts";
import { nameOf, type Outages, outageOf, spentQuota } from "./outages.ts";
import type { Route } from "./route.ts";

/** pi shows nothing of a summary's requests but the last error, after its retries. The next turn acts on the outage. */
export function installFailedCompaction({ pi, family }: Core, outages: Outages, route: Route): void {
  pi.on("session_compact_failed", async ({ errorMessage, reason }, ctx) => {
    if (!errorMessage || !ctx.model) return;
    const now = Date.now();
    const found = diagnose({ stopReason: "error", errorMessage } as AssistantMessage, undefined, now);
    if (found.kind !== "quota" && found.kind !== "busy") return;
    const outage = found.kind === "quota" ? spentQuota(found.waitMs, now) : outageOf("down", undefined, now);
    outages.known.set(nameOf(ctx.model), outage);
    const next = reason === "manual" && route.best(ctx);
    if (next && (await route.moveTo(next, ctx))) family.warn("Run /compact again to compact with it.");
  });
}
