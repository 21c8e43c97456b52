import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { CheckResult, Finding } from "#core/finding";
import { foreignAddress, isGateway } from "#core/gateways/address";
import { widenWindow } from "#core/local-servers";
import { modelInUse } from "#core/models";
import { nameOf } from "#core/outage";
import { sideModelFor } from "#core/side-model";
import { counted } from "#ui/format";
import {
  CACHE_FIX,
  IMAGE_FIX,
  type Outcome,
  type Send,
  type Try,
  tryCache,
  tryImage,
  tryReply,
  tryTools,
} from "./trials.ts";

/** A local server may have to load the model first. */
const TIME_LIMIT_MS = 180_000;
/** Room for a little reasoning. */
const MAX_REPLY_TOKENS = 2048;

/** Makes real requests to the session's model and its side models. `readable` takes the JSON out of a provider's error. */
export async function checkLive(
  core: Core,
  ctx: ExtensionContext,
  readable: (error: string) => string,
): Promise<CheckResult> {
  const model = modelInUse(ctx);
  if (!model) {
    const message = "Nothing was tried, because the model's provider has no key.";
    const finding: Finding = {
      level: "error",
      area: "live",
      message,
      fix: 'Set its key, or run "onecode auth login".',
    };
    return { section: "Live", rows: [["Reply", "skip: no model has a key"]], findings: [finding] };
  }
  const rows: [string, string][] = [["Model", nameOf(model)]];
  const findings: Finding[] = [];
  const spent = { requests: 0, tokens: 0, dollars: 0 };
  const reasoning = core.pi.getThinkingLevel() === "off" ? undefined : ("low" as const);

  const send: Send = async (messages, side) => {
    const to = side ?? ctx.model ?? model;
    const options = {
      maxTokens: Math.min(MAX_REPLY_TOKENS, to.maxTokens),
      maxRetries: 0,
      ...(!side && { reasoning, sessionId: ctx.sessionManager.getSessionId() }),
      cacheRetention: "short",
    } as const;
    const request = { origin: side ? "side" : "turn", model: to, context: { messages }, options, ctx } as const;
    const reply = await core.requests.stream({ ...request, timeLimitMs: TIME_LIMIT_MS }).result();
    spent.requests++;
    spent.tokens += reply.usage.totalTokens;
    spent.dollars += reply.usage.cost.total;
    if (reply.stopReason === "error" || reply.stopReason === "aborted") throw new Error(reply.errorMessage);
    return reply;
  };
  const attempt: Try = async (name, fix, trial) => {
    const outcome = await Promise.resolve()
      .then(trial)
      .catch((error): Outcome => {
        const text = errorMessage(error);
        return { status: "fail", detail: readable(text).slice(0, 300), fix: fixFor(text, model) ?? fix };
      });
    rows.push([name, [outcome.status, outcome.detail].filter(Boolean).join(": ")]);
    if ("fix" in outcome) {
      const level = outcome.status === "fail" ? "error" : "warning";
      findings.push({ level, area: "live", message: `${name}: ${outcome.detail}`, fix: outcome.fix });
    }
    return outcome.status === "pass";
  };

  const named = 'Check the address, and the name of the model. "onecode --list-models" lists those that onecode knows.';
  if (await attempt("Reply", named, () => tryReply(send))) {
    await tryTools(attempt, send, model);
    await attempt("Image", IMAGE_FIX, () => tryImage(send, ctx.model ?? model));
    await attempt("Cache", CACHE_FIX, () => tryCache(send, ctx.model ?? model));
    for (const [name, role] of [
      ["Reader", "reader"],
      ["Classifier", "classifier"],
    ] as const) {
      const side = sideModelFor(role, core, ctx).model;
      const fix = `Set models.${role} in ~/.onecode/settings.json to a model that ${side.provider} offers you.`;
      await attempt(`${name} (${side.id})`, fix, () =>
        side.id === model.id ? { status: "pass", detail: "it is the main model" } : tryReply(send, side),
      );
    }
  }
  const cost = model.cost.output > 0 || spent.dollars > 0 ? `$${spent.dollars.toFixed(4)}` : "no known price";
  rows.push(["Spent", `${counted(spent.requests, "request")}, ${spent.tokens} tokens, ${cost}`]);
  return { section: "Live", rows, findings };
}

/** For the errors that mean the same whichever request met them. */
function fixFor(error: string, model: Model<Api>): string | undefined {
  const address = foreignAddress(model);
  if (/context (?:window|size|length)/i.test(error)) return widenWindow(model);
  if (/apiKeyHelper|_BASE_URL|_HEADERS|CLAUDE_CODE_|gcloud/.test(error)) return "Correct what the message names.";
  if (/\b(?:402|429)\b|quota|credit|billing/i.test(error))
    return "Wait for the limit to reset, or add credit to the account.";
  if (/access.{0,8} model/i.test(error)) return undefined;
  if (/\b40[13]\b|api.?key|unauthori[sz]ed/i.test(error)) {
    return isGateway(model)
      ? `Set a key that ${address} accepts. The row under Providers says where this one is from.`
      : `Correct the key that the row under Providers names, or run "onecode auth login ${model.provider}".`;
  }
  if (/connection|fetch failed|ECONN|ENOTFOUND|timed out|did not answer|certificate/i.test(error)) {
    return `See that ${address ?? model.baseUrl} is up and can be reached. A proxy needs HTTPS_PROXY, and a company's certificate NODE_EXTRA_CA_CERTS.`;
  }
  return /\b5\d\d\b/.test(error) && !/tool|template|image/i.test(error)
    ? "The server has trouble. Look at its log, or try again later."
    : undefined;
}
