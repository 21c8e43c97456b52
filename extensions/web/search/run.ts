import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { ellipsized, plainLine } from "#core/safe-text";
import { textResult } from "#core/tool";
import { counted } from "#ui/format";
import { deadline, rootCause } from "../failure.ts";
import { untrusted } from "../untrusted.ts";
import { domainsOf, type Found, type Hit, isWanted, MAX_RESULTS, type Query } from "./backend.ts";
import { searchExa } from "./exa.ts";
import { searchProvider } from "./provider.ts";
import { type Backend, HOW_TO_SET_UP, isKeyless, labelOf, searchRoute } from "./route.ts";
import { searchBrave, searchSearxng, searchTavily } from "./services.ts";

const SERVICE_SECONDS = 30;
const PROVIDER_SECONDS = 90;
const SNIPPET_CHARS = 500;

export interface SearchInput {
  readonly query: string;
  readonly allowed_domains?: readonly string[];
  readonly blocked_domains?: readonly string[];
}

export interface SearchDetails {
  readonly version: 1;
  readonly backend: string;
  readonly count: number;
  /** For the transcript. */
  readonly summary: string;
}

/** What searches share for as long as the process runs. */
export interface SearchMemory {
  warnedOfKeyless: boolean;
  /** A free key for Brave allows no two requests at once. */
  braveQueue(search: () => Promise<Found>): Promise<Found>;
}

export interface SearchCall {
  readonly core: Core;
  readonly ctx: ExtensionContext;
  readonly memory: SearchMemory;
  readonly signal: AbortSignal | undefined;
}

export async function runSearch(input: SearchInput, call: SearchCall): Promise<AgentToolResult<SearchDetails>> {
  const { family, host } = call.core;
  const [allowed, blocked] = [domainsOf(input.allowed_domains), domainsOf(input.blocked_domains)];
  const query: Query = { text: input.query.trim(), allowed, blocked };
  const route = searchRoute(family.settings, host.env, call.ctx.model);
  // Services quote a rejected key back.
  const redact = (text: string): string =>
    route.reduce((rest, one) => (one.name !== "provider" && one.key ? rest.replaceAll(one.key, "[key]") : rest), text);

  const skipped: string[] = [];
  for (const backend of route) {
    const label = labelOf(backend);
    const seconds = backend.name === "provider" ? PROVIDER_SECONDS : SERVICE_SECONDS;
    const signal = deadline(call.signal, seconds);
    try {
      const { text, count } = present(await ask(backend, query, call, signal), query, label);
      const summary = `${counted(count, "result")} from ${label}${skipped.length > 0 ? `, after ${skipped.length} failed` : ""}`;
      return textResult(redact([text, ...skipped].join("\n")), { version: 1, backend: backend.name, count, summary });
    } catch (error) {
      if (call.signal?.aborted) throw new Error("The search was interrupted.");
      const why = signal.aborted ? `it timed out after ${seconds} s` : redact(rootCause(error));
      skipped.push(`Skipped ${label}: ${plainLine(why).slice(0, 300)}`);
    }
  }
  const problem = route.length === 0 ? "No search backend is set up." : "No search backend answered.";
  throw new Error([problem, ...skipped, `The user can add one. ${HOW_TO_SET_UP}`].join("\n"));
}

function ask(backend: Backend, query: Query, { core, ctx, memory }: SearchCall, signal: AbortSignal): Promise<Found> {
  switch (backend.name) {
    case "provider":
      return searchProvider(backend.dialect, query, { core, ctx, signal });
    case "searxng":
      return searchSearxng(backend, query, signal);
    case "tavily":
      return searchTavily(backend, query, signal);
    case "brave":
      return memory.braveQueue(() => searchBrave(backend, query, signal));
    case "exa":
      if (isKeyless(backend) && !memory.warnedOfKeyless) {
        memory.warnedOfKeyless = true;
        core.family.warn(
          `Web searches go to Exa's keyless endpoint, a third party with a small daily allowance. ${HOW_TO_SET_UP} To stop this, leave "exa" out of webSearch.order.`,
        );
      }
      return searchExa(backend, query, { signal, version: core.host.installation.version });
  }
}

function present({ hits, summary }: Found, query: Query, label: string): { text: string; count: number } {
  const pages = [...Map.groupBy(hits, ({ url }) => url)].filter(([url]) => url).map(merge);
  const wanted = pages.filter((hit) => isWanted(hit, query));
  const dropped = pages.length - wanted.length;
  const note = dropped > 0 ? ` ${dropped} outside the wanted domains left out.` : "";
  if (wanted.length === 0) return { text: `No results from ${label}.${note}`, count: 0 };
  const rows = wanted
    .slice(0, MAX_RESULTS)
    .map(({ title, url, snippet }, index) => [`${index + 1}. ${title}`, url, snippet].filter(Boolean).join("\n   "));
  // The summary may rest on a page that was left out.
  const account = summary && dropped === 0 ? [`A model's summary of these: ${summary}`] : [];
  const heading = `${counted(rows.length, "result")} from ${label}.${note}`;
  return {
    text: `${heading} Link the ones that you use.\n${untrusted([...rows, ...account].join("\n"))}`,
    count: rows.length,
  };
}

function merge([url, mentions]: [string, Hit[]]): Hit {
  const title = mentions.find((hit) => hit.title)?.title ?? URL.parse(url)?.hostname ?? "";
  const snippet = plainLine([...new Set(mentions.map((hit) => hit.snippet))].join(" "));
  return {
    url: plainLine(url),
    origin: mentions[0]?.origin,
    title: plainLine(title).slice(0, 200),
    snippet: ellipsized(snippet, SNIPPET_CHARS),
  };
}
