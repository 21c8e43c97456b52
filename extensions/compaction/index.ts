import type { Core } from "#core/core";
import type { CompactStep } from "#core/pipeline";
import type { ModelRequest, RequestStep } from "#core/requests";
import type { Stop } from "#core/session";
import { longSummary } from "./long-summary.ts";
import { forOneSummary, withOpenPrompt, withoutHugeTail } from "./prepare.ts";
import { restate } from "./restate.ts";
import { type CheckWindow, watchWindow } from "./small-window.ts";
import { NO_SUMMARY, requestSummary } from "./summary-request.ts";

/** Shapes pi's summaries, and says when the window is too small for them to help. */
export function installCompaction(
  core: Core,
  stop: Stop,
): { prepare: CompactStep; summarise: RequestStep; checkWindow: CheckWindow } {
  const { pi, can, family, notices, requests } = core;
  const pieces = new WeakSet<ModelRequest>();
  let hasGivenUp = false;

  const checkWindow = watchWindow(core, stop);
  const inPieces = longSummary(core, (request) => {
    pieces.add(request);
    return requests.stream(request);
  });
  const prepare: CompactStep = (event, ctx) => {
    // pi would ask again before every reply. The rest of the turn waits until the window overflows.
    if (hasGivenUp && event.reason === "threshold") return { cancel: true };
    // pi goes on with this very object, and so keeps its retries, its errors and its choice of model.
    Object.assign(event.preparation, withOpenPrompt(event, ctx));
    Object.assign(event.preparation, withoutHugeTail(pi, event, ctx));
    Object.assign(event.preparation, forOneSummary(event.preparation));
    return inPieces(event, ctx);
  };
  pi.on("session_compact_failed", ({ errorMessage, reason }) => {
    if (!errorMessage?.includes(NO_SUMMARY) || reason === "manual") return;
    hasGivenUp = true;
    if (!can.reachUser) family.warn(errorMessage);
  });
  pi.on("agent_settled", () => {
    hasGivenUp = false;
  });
  notices.standing("skills-and-reports", (ctx, occasion) =>
    occasion === "compaction" ? restate(core, ctx) : undefined,
  );

  return {
    prepare,
    checkWindow,
    summarise: (request, next) =>
      request.origin === "summary" || pieces.has(request) ? requestSummary(core, request, next) : next(request),
  };
}
