import { type JsonObject, objectOf } from "#core/json";
import { type Hit, hitOf, objectsOf, type Query, stringOf } from "./backend.ts";
import type { Dialect } from "./route.ts";

/** What a provider's raw stream says about its searches. pi's finished message keeps none of it. */
export interface Evidence {
  /** How many searches ran. With none, any answer came from the model's memory. */
  readonly searches: number;
  /** Those that the answer cites come first. A page may appear more than once. */
  readonly hits: readonly Hit[];
  readonly problem?: string;
}

export interface Grounding {
  /** The request with the search tool in it. */
  request(payload: JsonObject, query: Query): JsonObject;
  read(events: readonly JsonObject[]): Evidence;
  /** The list price, which comes on top of the tokens. */
  readonly dollarsPerSearch: number;
}

const MAX_XAI_DOMAINS = 5;

const anthropic: Grounding = {
  dollarsPerSearch: 0.01,
  request(payload, { allowed, blocked }) {
    // It refuses both lists together.
    const filter = allowed.length ? { allowed_domains: allowed } : blocked.length ? { blocked_domains: blocked } : {};
    return { ...payload, tools: [{ type: "web_search_20250305", name: "web_search", max_uses: 3, ...filter }] };
  },
  read(events) {
    const blocks = events.map((event) => objectOf(event.content_block));
    const outcomes = blocks.filter(({ type }) => type === "web_search_tool_result").map(({ content }) => content);
    const citations = objectsOf([
      ...blocks.flatMap((block) => block.citations),
      ...events.map((event) => objectOf(event.delta).citation),
    ]);
    const cited = citations.map((citation) => hitOf(citation, citation.cited_text));
    return {
      searches: outcomes.filter(Array.isArray).length,
      hits: [...cited, ...outcomes.flatMap(objectsOf).map((result) => hitOf(result))],
      problem: outcomes.map((outcome) => stringOf(objectOf(outcome).error_code)).find(Boolean),
    };
  },
};

function readResponses(events: readonly JsonObject[]): Evidence {
  const items = events.filter(({ type }) => type === "response.output_item.done").map(({ item }) => objectOf(item));
  const calls = items.filter(({ type }) => type === "web_search_call");
  const done = calls.filter(({ status }) => status !== "failed" && status !== "incomplete");
  const cited = items.flatMap(({ content }) => objectsOf(content)).flatMap((part) => citedIn(part));
  const sources = done.flatMap(({ action }) => objectsOf(objectOf(action).sources));
  const listed = events.flatMap(({ response }) => objectOf(response).citations ?? []).map((url) => ({ url }));
  return {
    searches: done.length,
    hits: [...cited, ...[...sources, ...listed].map((source) => hitOf(source))],
    problem: calls.length > done.length ? "the search call failed" : undefined,
  };
}

/** A citation marks the link itself, so the snippet is the line that leads up to it. */
function citedIn({ text, annotations }: JsonObject): Hit[] {
  return objectsOf(annotations).map((citation) => {
    const before = stringOf(text).slice(0, Number(citation.start_index) || 0);
    return hitOf(citation, before.trimEnd().split("\n").at(-1));
  });
}

function responsesRequest(payload: JsonObject, filters: JsonObject | undefined): JsonObject {
  // pi asks for the least reasoning, with which some models refuse to search.
  const { reasoning: _, ...rest } = payload;
  const tools = [{ type: "web_search", filters }];
  return { ...rest, tools, tool_choice: "required", include: ["web_search_call.action.sources"] };
}

const hostsOf = (domains: readonly string[]): string[] => domains.map((domain) => domain.replace(/\/.*/, ""));

const openai: Grounding = {
  dollarsPerSearch: 0.01,
  request: (payload, { allowed }) =>
    responsesRequest(payload, allowed.length > 0 ? { allowed_domains: hostsOf(allowed) } : undefined),
  read: readResponses,
};

const xai: Grounding = {
  dollarsPerSearch: 0.005,
  request: (payload, query) =>
    openai.request(payload, query.allowed.length > MAX_XAI_DOMAINS ? { ...query, allowed: [] } : query),
  read: readResponses,
};

export function withGeminiTool(payload: JsonObject, tool: JsonObject): JsonObject {
  return { ...payload, config: { ...objectOf(payload.config), tools: [tool] } };
}

/** One field of the candidate, from each chunk that has it. */
export function geminiMetadata(events: readonly JsonObject[], field: string): JsonObject[] {
  return objectsOf(events.map(({ candidates }) => objectsOf(candidates)[0]?.[field]));
}

const gemini: Grounding = {
  dollarsPerSearch: 0.014,
  request: (payload) => withGeminiTool(payload, { googleSearch: {} }),
  read(events) {
    const metadata = geminiMetadata(events, "groundingMetadata");
    const queries = new Set(metadata.flatMap(({ webSearchQueries }) => webSearchQueries ?? []));
    const hits = metadata.flatMap(({ groundingChunks, groundingSupports }) =>
      objectsOf(groundingChunks).map((chunk, index): Hit => {
        const { uri, title } = objectOf(chunk.web);
        const support = objectsOf(groundingSupports).find((one) => [one.groundingChunkIndices].flat().includes(index));
        const hit = hitOf({ url: uri, title }, objectOf(support?.segment).text);
        // The address is then Google's own, and the title is the page's host.
        return hit.url.includes("/grounding-api-redirect/") && /^[\w.-]+$/.test(hit.title)
          ? { ...hit, origin: `https://${hit.title}/` }
          : hit;
      }),
    );
    return { searches: queries.size || Math.min(hits.length, 1), hits };
  },
};

export const GROUNDINGS: Readonly<Record<Dialect, Grounding>> = { anthropic, openai, xai, gemini };
