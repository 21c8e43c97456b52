import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { createCore } from "#core/core";
import { createFamily } from "#core/family";
import type { CheckContext, CheckResult } from "#core/finding";
import type { Host } from "#core/host";
import { modelInUse } from "#core/models";
import { checkLive } from "./doctor/live/index.ts";
import { installGateways } from "./gateways/index.ts";
import { installLocalServers } from "./local-servers/index.ts";
import { installProvider } from "./provider/index.ts";
import { readableError } from "./transcript/provider-error.ts";

export type LiveTrial = () => Promise<{ result: CheckResult; model: CheckContext["model"] }>;

/**
 * The part of onecode that lies between a session and its provider, for `doctor --live`: no tools, hooks or servers,
 * and no other model to stand in. Call what it returns once the session has started.
 */
export function composeLive(host: Host, pi: ExtensionAPI): LiveTrial {
  const family = createFamily(host);
  const core = createCore(pi, family, { kind: "main" });
  const gateways = installGateways(core);
  const localServers = installLocalServers(core);
  for (const step of [gateways.start, localServers.start]) if (step) core.session.onStart(step);
  core.requests.install([localServers.watch, installProvider(core).fit]);
  return async () => {
    const ctx = family.mainContext();
    if (!ctx) throw new Error("The session did not start.");
    const result = await checkLive(core, ctx, readableError);
    return { result, model: modelInUse(ctx) };
  };
}
