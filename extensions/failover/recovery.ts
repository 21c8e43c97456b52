import { setTimeout as sleep } from "node:timers/promises";
import {
  type AssistantMessage,
  isRetryableAssistantError,
  type ProviderResponse,
  retryDelayMs,
} from "@earendil-works/pi-ai";
import { type ExtensionContext, SettingsManager } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { keySource } from "#core/models";
import { noticeMessage } from "#core/notices";
import { formatDelay, QUOTA_DELAY_MS } from "#core/retry-after";
import { adviceFor, tooLarge, withAdvice } from "./advice.ts";
import { diagnose, providerWords } from "./diagnose.ts";
import { offerWayOut } from "./offer.ts";
import { describeOutage, isOut, nameOf, type Outage, type Outages, outageOf, spentQuota } from "./outages.ts";
import type { Route } from "./route.ts";

const RESUME = "The last request failed at the provider, and none of its reply was kept. Go on with the task.";

interface Failed {
  readonly message: AssistantMessage;
  readonly ctx: ExtensionContext;
  /** Of the model that failed. */
  readonly name: string;
  readonly response: ProviderResponse | undefined;
}

/**
 * Completes pi's handling of a failed request: a retry waits as long as the provider asked, a model that is out gives
 * way to the next, and a refusal names its fix. pi decides on a retry by the words of the error, so it is steered
 * by rewording that.
 */
export function installRecovery(core: Core, outages: Outages, route: Route): void {
  const { pi } = core;
  let response: ProviderResponse | undefined;
  let retries = 0;

  /** Returns the error to show in place of the provider's, if any. */
  async function recover(failed: Failed): Promise<string | undefined> {
    const { message, ctx, name } = failed;
    const now = Date.now();
    const found = diagnose(message, response, now);
    const giveWay = (outage: Outage): Promise<string | undefined> => {
      retries = 0;
      return failOver(core, outages, route, failed, outage);
    };
    if (found.kind === "other") return undefined;
    // pi compacts for these words, and asks once more.
    if (found.kind === "overflow") return `Context length exceeded: ${providerWords(message.errorMessage ?? "")}`;
    if (found.kind === "too-large") return tooLarge(message);
    if (found.kind === "invalid") return withAdvice(message, found.status, adviceFor(message, found.status));
    if (found.kind === "refused") {
      // A fallback that cannot be used must not hide the ones after it.
      if (route.isAway()) await giveWay(outageOf("down", undefined, now));
      return withAdvice(
        message,
        found.status,
        found.status === 401 ? rejectedKey(failed) : adviceFor(message, found.status),
      );
    }
    if (found.kind === "quota") return giveWay(spentQuota(found.waitMs, now));

    const settings = SettingsManager.inMemory(pi.getSettings());
    const retry = settings.getRetrySettings();
    const asked = found.waitMs ?? 0;
    const hasOther = route.chain(ctx).some((model) => nameOf(model) !== name && !isOut(outages, nameOf(model)));
    const patience = settings.getProviderRetrySettings().maxRetryDelayMs || Number.POSITIVE_INFINITY;
    if (asked > (hasOther ? Math.min(patience, QUOTA_DELAY_MS) : patience))
      return giveWay(outageOf("quota", asked, now));
    if (!retry.enabled || ++retries > retry.maxRetries) return giveWay(outageOf("down", undefined, now));
    await beforeRetry(core, failed, asked, retryDelayMs(retry, retries), `${retries} of ${retry.maxRetries}`);
    // pi would not retry a bare 529, nor Gemini's limit for a minute, which mentions billing.
    return isRetryableAssistantError(message) ? undefined : `${name} is overloaded, or at a short rate limit.`;
  }

  function startAfresh(): void {
    retries = 0;
    route.failed.clear();
  }

  pi.on("turn_start", () => {
    response = undefined;
  });
  pi.on("after_provider_response", (event) => {
    response = event;
  });
  pi.on("agent_settled", startAfresh);
  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "assistant" || message.stopReason === "aborted") return undefined;
    const name = nameOf({ provider: message.provider, id: message.model });
    if (message.stopReason === "error") {
      const errorMessage = await recover({ message, ctx, name, response });
      return errorMessage ? { message: { ...message, errorMessage } } : undefined;
    }
    startAfresh();
    // A reply that was under way before the outage does not show that it is over.
    if (message.timestamp > (outages.known.get(name)?.since ?? 0)) outages.known.delete(name);
    return undefined;
  });
}

async function beforeRetry(
  { family, can }: Core,
  failed: Failed,
  asked: number,
  backoff: number,
  count: string,
): Promise<void> {
  const { message, ctx, response } = failed;
  if (asked > backoff || !can.reachUser) {
    const problem = response && response.status >= 400 ? `answered ${response.status}` : "did not answer in full";
    family.warn(`${message.provider} ${problem}. Retry ${count} in ${formatDelay(Math.max(asked, backoff))}.`);
  }
  // pi's own backoff follows. An interrupt ends the wait, and pi then cancels the retry.
  if (asked > backoff) await sleep(asked - backoff, undefined, { signal: ctx.signal }).catch(() => undefined);
}

/** Goes on with another model, or later, if it can. Returns the error to show in place of the provider's, if any. */
async function failOver(
  core: Core,
  outages: Outages,
  route: Route,
  failed: Failed,
  outage: Outage,
): Promise<string | undefined> {
  const { pi, family, profile } = core;
  const { message, ctx, name } = failed;
  const { model, signal } = ctx;
  outages.known.set(name, outage);
  route.failed.add(name);
  const problem = `${describeOutage(name, outage)} ${providerWords(message.errorMessage ?? "")}`;

  async function moveOn(): Promise<boolean> {
    for (let next = route.best(ctx); next && !signal?.aborted; next = route.best(ctx)) {
      if (await route.moveTo(next, ctx)) return true;
    }
    return false;
  }

  // A virtual model routes its own requests, and would lead straight back to the one that failed.
  const isRouted = !model || (nameOf(model) !== name && model.api === "pi-virtual");
  if (isRouted && model) route.failed.add(nameOf(model));
  let goesOn = await moveOn();
  if (!goesOn && !isRouted && model && !signal?.aborted && family.screen()) {
    const offer = offerWayOut({ core, ctx, outages, route, model, problem });
    goesOn = (await family.holds.during(profile, offer)) && (await moveOn());
  }
  if (goesOn) {
    // A queued message is what makes pi continue the run, after it has compacted for the new window if it must.
    pi.sendMessage(noticeMessage(RESUME), { deliverAs: "steer" });
  }
  if (outage.kind === "down") return undefined;
  // pi never retries "quota exceeded", and does not suggest a bug report for what was "cancelled".
  const said = `Quota exceeded, request cancelled: ${providerWords(message.errorMessage ?? "")}`;
  const fix = "Come back later, choose another model, or name a fallback (--fallback-model, fallbackModels).";
  return goesOn ? said : `${said}\n${describeOutage(name, outage)} ${fix}`;
}

function rejectedKey({ message: { provider }, ctx }: Failed): string {
  const source = keySource(ctx.modelRegistry.getProviderAuthStatus(provider));
  const fix = `Correct the key in ${source}, or run "onecode auth login ${provider}".`;
  return `${provider} rejected the credentials. ${fix}`;
}
