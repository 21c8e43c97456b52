import { setTimeout as sleep } from "node:timers/promises";
import { isObject, type JsonObject, objectOf } from "#core/json";
import { type Found, hitOf, MAX_RESULTS, objectsOf, type Query, stringOf, withOperators } from "./backend.ts";
import type { Service } from "./route.ts";

const BRAVE_RETRIES = 3;
const BRAVE_PAUSE_MS = 1100;

interface Reply {
  readonly status: number;
  readonly retryAfter: string | null;
  /** Undefined when it is not a JSON object, as from a proxy in front of the service. */
  readonly body: JsonObject | undefined;
}

/** The service's address for `path`. The configured one may already end in it. */
export function endpoint({ name, baseUrl }: Service, path: string): URL {
  const url = URL.parse(baseUrl);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error(`webSearch.baseUrls.${name} is not an http or https URL`);
  const base = url.pathname.replace(/\/+$/, "");
  url.pathname = base.endsWith(path) ? base : base + path;
  return url;
}

async function send(url: URL, init: RequestInit & { headers?: Record<string, string> }): Promise<Reply> {
  const login = url.username && `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
  const basic = login ? { authorization: `Basic ${Buffer.from(login).toString("base64")}` } : undefined;
  const headers = { accept: "application/json", ...basic, ...init.headers };
  // A redirect would carry the key to wherever it points.
  const response = await fetch(url.origin + url.pathname + url.search, { ...init, headers, redirect: "manual" });
  const body: unknown = await response.json().catch(() => init.signal?.throwIfAborted());
  const { status } = response;
  return { status, retryAfter: response.headers.get("retry-after"), body: isObject(body) ? body : undefined };
}

function bodyOf({ status, retryAfter, body }: Reply, meaning: string | undefined): JsonObject {
  if (status === 200 && body) return body;
  if (status === 200) throw new Error("its reply is not JSON");
  const why = meaning || (status === 429 ? "rate limit" : "");
  throw new Error(`HTTP ${status}${why && `, ${why}`}${retryAfter ? `, retry after ${retryAfter} s` : ""}`);
}

function resultsOf({ results }: JsonObject): Found {
  if (!Array.isArray(results)) throw new Error("its reply has no list of results");
  return { hits: objectsOf(results).map((result) => hitOf(result, result.content)) };
}

export async function searchSearxng(service: Service, query: Query, signal: AbortSignal): Promise<Found> {
  const url = endpoint(service, "/search");
  // Its engines agree on `site:` for one domain at most.
  url.searchParams.set("q", query.allowed.length === 1 ? withOperators({ ...query, blocked: [] }) : query.text);
  url.searchParams.set("format", "json");
  const reply = await send(url, { signal });
  const noJson = 'add "json" to search.formats in its settings.yml';
  const body = bodyOf(reply, reply.status === 403 ? noJson : stringOf(reply.body?.error));
  const found = resultsOf(body);
  const silent = Array.isArray(body.unresponsive_engines) ? body.unresponsive_engines : [];
  if (found.hits.length === 0 && silent.length > 0) throw new Error(`engines did not answer: ${silent.join("; ")}`);
  return found;
}

export async function searchBrave(service: Service, query: Query, signal: AbortSignal): Promise<Found> {
  const url = endpoint(service, "/res/v1/web/search");
  const filtered = withOperators(query);
  const q = filtered.length <= 400 && filtered.split(/\s+/).length <= 50 ? filtered : query.text;
  url.search = String(
    new URLSearchParams({ q, count: String(MAX_RESULTS), text_decorations: "false", result_filter: "web" }),
  );
  for (let attempt = 0; ; attempt++) {
    const reply = await send(url, { signal, headers: { "x-subscription-token": service.key ?? "" } });
    const { code, detail } = objectOf(reply.body?.error);
    if (code === "RATE_LIMITED" && attempt < BRAVE_RETRIES) {
      await sleep(BRAVE_PAUSE_MS, undefined, { signal });
      continue;
    }
    const isBadKey = code === "SUBSCRIPTION_TOKEN_INVALID" || reply.status === 401;
    const body = bodyOf(reply, isBadKey ? badKey(service) : `${stringOf(code)} ${stringOf(detail)}`.trim());
    return { hits: objectsOf(objectOf(body.web).results).map((result) => hitOf(result, result.description)) };
  }
}

export async function searchTavily(service: Service, query: Query, signal: AbortSignal): Promise<Found> {
  const reply = await send(endpoint(service, "/search"), {
    signal,
    method: "POST",
    headers: { authorization: `Bearer ${service.key}`, "content-type": "application/json" },
    body: JSON.stringify({
      query: query.text,
      max_results: MAX_RESULTS,
      include_domains: query.allowed,
      exclude_domains: query.blocked,
    }),
  });
  const spent = "the allowance is spent";
  const meanings: Record<number, string> = { 401: badKey(service), 432: spent, 433: spent };
  return resultsOf(bodyOf(reply, meanings[reply.status] ?? stringOf(objectOf(reply.body?.detail).error)));
}

function badKey({ keySource }: Service): string {
  return `the key in ${keySource} was rejected`;
}
