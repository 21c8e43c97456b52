import { McpClient, StreamableHttpTransport } from "@earendil-works/pi-mcp";
import { textOf } from "#core/tool";
import { type Found, MAX_RESULTS, type Query } from "./backend.ts";
import type { Service } from "./route.ts";
import { endpoint } from "./services.ts";

/** Its tool has no domain filter, so ask for more to filter from. */
const FILTERED_RESULTS = 25;

export async function searchExa(
  service: Service,
  query: Query,
  { signal, version }: { signal: AbortSignal; version: string },
): Promise<Found> {
  let limited: Error | undefined;
  const transport = new StreamableHttpTransport({
    url: endpoint(service, "/mcp"),
    headers: service.key ? { "x-api-key": service.key } : {},
    openGetStream: false,
    async fetch(url, init) {
      const response = await fetch(url, { ...init, signal, redirect: "manual" });
      const wait = response.headers.get("retry-after");
      if (response.status === 429) limited = new Error(`HTTP 429, rate limit${wait ? `, retry after ${wait} s` : ""}`);
      return response;
    },
  });
  const client = new McpClient({ name: "onecode", version });
  const isFiltered = query.allowed.length + query.blocked.length > 0;
  try {
    await client.connect(transport);
    const { content, isError } = await client.callTool(
      "web_search_exa",
      { query: [query.text, ...query.allowed].join(" "), numResults: isFiltered ? FILTERED_RESULTS : MAX_RESULTS },
      { signal },
    );
    if (isError) throw new Error(textOf(content));
    return parseRecords(textOf(content));
  } catch (error) {
    throw limited ?? error;
  } finally {
    void client.close().catch(() => undefined); // The search is over either way.
  }
}

function parseRecords(text: string): Found {
  if (text.startsWith("No search results found")) return { hits: [] };
  const hits = text.split(/\n\n---\n\n(?=Title: )/).flatMap((record) => {
    const [, title = "", url] = /^Title: (.*)\nURL: (.+)/.exec(record) ?? [];
    const snippet = /^(?:Highlights|Text):(.*)/ms.exec(record)?.[1] ?? "";
    return url ? [{ title: title === "N/A" ? "" : title, url, snippet }] : [];
  });
  if (hits.length === 0) throw new Error(`its reply holds no results: ${text}`);
  return { hits };
}
