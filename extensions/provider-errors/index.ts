import { setTimeout as sleep } from "node:timers/promises";
import { type AssistantMessage, isRetryableAssistantError, retryDelayMs } from "@earendil-works/pi-ai";
import type { AfterProviderResponseEvent, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { SettingsManager } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { isOneShot } from "#core/host";
import { keySource } from "#core/models";
import { formatDelay, requestedDelay } from "#core/retry-after";

/**
 * Completes pi's handling of a failed request: a rejected key names its fix, and a retry is announced and waits as
 * long as the provider asked. pi alone retries on its own schedule, and in `-p` silently.
 */
export function installProviderErrors({ pi, host, family }: Core): void {
  let response: AfterProviderResponseEvent | undefined;
  let failures = 0;

  /** Returns the error to show in place of the provider's, if any. */
  async function beforeRetry(failed: AssistantMessage, ctx: ExtensionContext): Promise<string | undefined> {
    const settings = SettingsManager.inMemory(pi.getSettings());
    const retry = settings.getRetrySettings();
    if (!retry.enabled || ++failures > retry.maxRetries) return undefined;
    const asked = (response && requestedDelay(response.headers, Date.now())) ?? 0;
    const longest = settings.getProviderRetrySettings().maxRetryDelayMs;
    if (longest > 0 && asked > longest) {
      // pi decides on a retry by the words of the error, so these name neither the status nor a rate limit.
      return (
        `${failed.provider} takes no requests for the next ${formatDelay(asked)}, and onecode waits at most ` +
        `${formatDelay(longest)} (retry.provider.maxRetryDelayMs). Come back then, or choose another model.`
      );
    }
    const backoff = retryDelayMs(retry, failures);
    if (asked > backoff || isOneShot(host)) {
      const problem = response && response.status >= 400 ? `answered ${response.status}` : "did not answer in full";
      const wait = formatDelay(Math.max(asked, backoff));
      family.warn(`${failed.provider} ${problem}. Retry ${failures} of ${retry.maxRetries} in ${wait}.`);
    }
    // pi's own backoff follows. An interrupt ends the wait, and pi then cancels the retry.
    if (asked > backoff) await sleep(asked - backoff, undefined, { signal: ctx.signal }).catch(() => undefined);
    return undefined;
  }

  pi.on("turn_start", () => {
    response = undefined;
  });
  pi.on("after_provider_response", (event) => {
    response = event;
  });
  pi.on("agent_settled", () => {
    failures = 0;
  });
  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "assistant") return undefined;
    if (message.stopReason !== "error") {
      failures = 0;
      return undefined;
    }
    const errorMessage = isRetryableAssistantError(message)
      ? await beforeRetry(message, ctx)
      : rejectedKey(message, response?.status, ctx);
    return errorMessage ? { message: { ...message, errorMessage } } : undefined;
  });
}

function rejectedKey(failed: AssistantMessage, status: number | undefined, ctx: ExtensionContext): string | undefined {
  const { provider, errorMessage = "" } = failed;
  if (status !== 401 && !/^401\b/.test(errorMessage)) return undefined;
  const source = keySource(ctx.modelRegistry.getProviderAuthStatus(provider));
  const fix = `Correct the key in ${source}, or run "onecode auth login ${provider}".`;
  return `${errorMessage}\n${provider} rejected the credentials. ${fix}`;
}
