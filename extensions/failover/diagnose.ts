import {
  type AssistantMessage,
  isContextOverflow,
  isRetryableAssistantError,
  type ProviderResponse,
} from "@earendil-works/pi-ai";
import { parseJson } from "#core/json";
import { QUOTA_DELAY_MS, requestedDelay } from "#core/retry-after";

export type Diagnosis =
  /** `quota`: no retry will help. `busy`: an overload, a short rate limit or a broken connection. */
  | { readonly kind: "quota" | "busy"; readonly waitMs?: number }
  /** The credentials, or the model's name. */
  | { readonly kind: "refused"; readonly status: number }
  /** The request's own fault. */
  | { readonly kind: "invalid"; readonly status: number }
  /** More tokens than the account may send in a minute, so no wait will help. */
  | { readonly kind: "too-large" }
  /** An overflow in words that pi does not know for one. */
  | { readonly kind: "overflow" }
  /** An overflow, which pi answers by compacting, or a failure that no provider gave. */
  | { readonly kind: "other" };

const SPENT = new RegExp(
  [
    // Anthropic
    "credit balance is too low|billing_error|spend_limit|out of extra usage",
    // OpenAI. "Usage limit" is also how subscriptions and Anthropic's monthly caps put it.
    "insufficient_quota|billing_hard_limit|usage.?limit",
    // Gemini and Groq name the limit that was hit. A limit of 0 means that the plan lacks the model.
    "per.?day|\\blimit: 0\\b",
    // xAI and Alibaba
    "(?:n't|not) have any credits|\\bArrearage\\b|FreeTierOnly",
    // Gateways
    "insufficient.?(?:credits?|balance|funds)|out of budget|ExceededBudget|(?:key|budget|spend(?:ing)?) limit (?:exceeded|reached)|budget has been exceeded|monthly .{0,40}(?:allowance|limit)",
  ].join("|"),
  "i",
);
/** Gemini says this of a minute's limit too, and only the rest of the error tells them apart. */
const MAYBE_SPENT = /exceeded your current quota|quota exceeded/i;
/** pi words every 429 of a ChatGPT plan like this, even one that lasts a second. */
const PLAN_LIMIT = /hit your ChatGPT usage limit/;
/** Gemini and xAI say so with a 400. */
const BAD_KEY =
  /API_KEY_INVALID|API key (?:not valid|expired)|(?:incorrect|invalid) API key|API key was reported as leaked/i;
const TOO_LARGE = /request too large for .{0,200}\blimit:? [1-9]/i;
/** Anthropic, OpenAI, vLLM, TGI, llama.cpp and LM Studio. */
const OVERFLOW =
  /max_tokens. exceed context limit|input tokens exceed the configured limit|longer than the maximum model length|max_new_tokens. must be <=|context size has been exceeded|loaded with context length of only/i;
/** llama.cpp answers these with a 500. */
const NEVER_WORKS = /jinja exception|roles must alternate|tools param requires|input is not supported/i;
/** OpenRouter's words for any error of the provider behind it. pi retries them whatever that error was. */
const RELAYED = /provider returned (?:an )?error/gi;
const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 };

/** What a failed request says about the next one. Some providers give pi no `response`, only the error's text. */
export function diagnose(failed: AssistantMessage, response: ProviderResponse | undefined, now: number): Diagnosis {
  const text = failed.errorMessage ?? "";
  const status = response && response.status >= 400 ? response.status : statusIn(text);
  if (status !== 429 && isContextOverflow(failed)) return { kind: "other" };
  if (status !== 429 && OVERFLOW.test(text)) return { kind: "overflow" };
  // The headers of a stream that began well say nothing about how it ended.
  const headers = response && response.status >= 400 ? response.headers : {};
  const [asked, stated] = [requestedDelay(headers, now), delayIn(text, now)];
  const waitMs = asked ?? stated;
  if (PLAN_LIMIT.test(text) && waitMs) {
    const longest = Math.max(waitMs, stated ?? 0);
    return { kind: longest > QUOTA_DELAY_MS ? "quota" : "busy", waitMs: longest };
  }
  if (TOO_LARGE.test(text) && !/per.?day/i.test(text)) return { kind: "too-large" };
  if (BAD_KEY.test(text) && status !== 429) return { kind: "refused", status: 401 };
  if (NEVER_WORKS.test(text)) return { kind: "invalid", status: status ?? 500 };
  if (status === 402 || SPENT.test(text)) return { kind: "quota", waitMs };
  if (MAYBE_SPENT.test(text)) return { kind: waitMs || /per.?minute/i.test(text) ? "busy" : "quota", waitMs };
  const errorMessage = status === 400 || status === 422 ? text.replace(RELAYED, "") : text;
  if (isRetryableAssistantError({ ...failed, errorMessage }) || isServerTrouble(status))
    return { kind: "busy", waitMs };
  // pi knows more plans' words for a spent allowance, and declines to retry those.
  if (status === 429) return { kind: "quota", waitMs };
  if (status === 401 || status === 403 || status === 404) return { kind: "refused", status };
  return status && status < 500 ? { kind: "invalid", status } : { kind: "other" };
}

/** pi knows some of these only by their words, which a gateway may leave out. 501 and 505 do not pass. */
function isServerTrouble(status = 0): boolean {
  return status === 408 || (status >= 500 && status !== 501 && status !== 505);
}

function statusIn(text: string): number | undefined {
  const status = /(?:^|failed: |^[\w ]+ \(|"code\\*": ?)([45]\d\d)\b/.exec(text)?.[1];
  return status ? Number(status) : undefined;
}

function delayIn(text: string, now: number): number | undefined {
  const [, day, time = "00:00"] = /regain access on (\d{4}-\d\d-\d\d)(?: at (\d\d:\d\d))?/.exec(text) ?? [];
  const seconds = /resets_in_seconds\W+(\d+)/.exec(text)?.[1];
  const span =
    /(?:retryDelay\W+|(?:(?:retry|try again) (?:in|after)|please wait) ~?)((?:[\d.]+ ?(?:ms|min|[hms]))+)/i.exec(
      text,
    )?.[1] ?? "";
  const parts = [...span.matchAll(/([\d.]+) ?([a-z]+)/g)];
  const spanMs = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
  const delay = day ? Date.parse(`${day}T${time}Z`) - now : seconds ? Number(seconds) * 1000 : spanMs;
  return delay > 0 ? delay : undefined;
}

/** The provider's own sentence, out of the JSON (for Gemini, the JSON within JSON) around it. */
export function providerWords(error: string): string {
  // OpenRouter keeps the words of the provider behind it under `raw`.
  const quoted = [/"raw": ?("(?:[^"\\]|\\.)*")/, /"message": ?("(?:[^"\\]|\\.)*")/]
    .map((field) => field.exec(error)?.[1])
    .find(Boolean);
  const words = quoted === undefined ? undefined : parseJson(quoted);
  if (typeof words === "string") return providerWords(words);
  return error.replace(/\s+/g, " ").trim().slice(0, 400);
}
