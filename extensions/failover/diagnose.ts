import {
  type AssistantMessage,
  isContextOverflow,
  isRetryableAssistantError,
  type ProviderResponse,
} from "@earendil-works/pi-ai";
import { requestedDelay } from "#core/retry-after";

export type Diagnosis =
  /** `quota`: no retry will help. `busy`: an overload, a short rate limit or a broken connection. */
  | { readonly kind: "quota" | "busy"; readonly waitMs?: number }
  /** The credentials, or the model's name. */
  | { readonly kind: "refused"; readonly status: number }
  /** The request's own fault, which another model would not cure. */
  | { readonly kind: "other" };

const SPENT = new RegExp(
  [
    // Anthropic
    "credit balance is too low|billing_error|spend_limit|out of extra usage",
    // OpenAI. "Usage limit" is also how subscriptions and Anthropic's monthly caps put it.
    "insufficient_quota|billing_hard_limit|usage.?limit",
    // Gemini and Groq name the limit that was hit. A limit of 0 means that the plan lacks the model.
    "per.?day|\\blimit: 0\\b",
    // Gateways
    "insufficient.?(?:credits?|balance|funds)|out of budget|monthly .{0,40}(?:allowance|limit)",
  ].join("|"),
  "i",
);
/** Gemini says this of a minute's limit too, and only the rest of the error tells them apart. */
const MAYBE_SPENT = /exceeded your current quota|quota exceeded/i;
const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 };

/** What a failed request says about the next one. Some providers give pi no `response`, only the error's text. */
export function diagnose(failed: AssistantMessage, response: ProviderResponse | undefined, now: number): Diagnosis {
  const text = failed.errorMessage ?? "";
  const status = response && response.status >= 400 ? response.status : statusIn(text);
  if (status !== 429 && isContextOverflow(failed)) return { kind: "other" };
  // The headers of a stream that began well say nothing about how it ended.
  const headers = response && response.status >= 400 ? response.headers : {};
  const waitMs = requestedDelay(headers, now) ?? delayIn(text, now);
  if (status === 402 || SPENT.test(text)) return { kind: "quota", waitMs };
  if (MAYBE_SPENT.test(text)) return { kind: waitMs || /per.?minute/i.test(text) ? "busy" : "quota", waitMs };
  if (isRetryableAssistantError(failed) || isServerTrouble(status)) return { kind: "busy", waitMs };
  // pi knows more plans' words for a spent allowance, and declines to retry those.
  if (status === 429) return { kind: "quota", waitMs };
  return status === 401 || status === 403 || status === 404 ? { kind: "refused", status } : { kind: "other" };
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
  const span = /(?:retryDelay\W+|(?:retry|try again) in ~?)((?:[\d.]+ ?(?:ms|min|[hms]))+)/i.exec(text)?.[1] ?? "";
  const parts = [...span.matchAll(/([\d.]+) ?([a-z]+)/g)];
  const spanMs = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
  const delay = day ? Date.parse(`${day}T${time}Z`) - now : seconds ? Number(seconds) * 1000 : spanMs;
  return delay > 0 ? delay : undefined;
}

/** The provider's own sentence, out of the JSON (for Gemini, the JSON within JSON) around it. */
export function providerWords(error: string): string {
  const quoted = /"message": ?("(?:[^"\\]|\\.)*")/.exec(error)?.[1];
  try {
    if (quoted) return providerWords(String(JSON.parse(quoted)));
  } catch {
    // It only looked like JSON, so it is shown as it is.
  }
  return error.replace(/\s+/g, " ").trim().slice(0, 400);
}
