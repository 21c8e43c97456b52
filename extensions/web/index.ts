import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Core } from "#core/core";
import type { JobResult } from "#core/job";
import { createQueue } from "#core/queue";
import type { StartStep } from "#core/session";
import { type Access, textResult } from "#core/tool";
import { deadline } from "./failure.ts";
import { createPageCache, type PageCache } from "./fetch/cache.ts";
import { networkOf } from "./fetch/network.ts";
import { runFetch } from "./fetch/run.ts";
import { dialectOf } from "./search/route.ts";
import { runSearch, type SearchMemory } from "./search/run.ts";
import { askAboutUrls } from "./search/url-context.ts";
import { listen } from "./socket.ts";
import { webUrl } from "./urls.ts";

const URL_CONTEXT_SECONDS = 120;

const FetchInput = Type.Object({
  url: Type.String(),
  prompt: Type.Optional(Type.String({ description: "Get a small model's answer to this in place of the page" })),
  offset: Type.Optional(Type.Integer({ minimum: 0, description: "Characters to skip" })),
});
const SearchInput = Type.Object({
  query: Type.String({ pattern: "\\S", maxLength: 400 }),
  allowed_domains: Type.Optional(Type.Array(Type.String(), { description: "Only these, with subdomains" })),
  blocked_domains: Type.Optional(Type.Array(Type.String())),
});
const UrlContextInput = Type.Object({
  urls: Type.Array(Type.String(), { minItems: 1, maxItems: 20 }),
  prompt: Type.String({ description: "The question" }),
});

/** What every session of the process shares. */
export interface WebMemory extends SearchMemory {
  readonly pages: PageCache;
}

export interface Web {
  readonly start: StartStep;
  /** Whether the session's model cannot have this tool. */
  withholds(tool: string): boolean;
  /** Follows a WebSocket through the proxy and the address check of a fetch. */
  listen(url: string, signal: AbortSignal, onLine: (line: string) => void): Promise<JobResult>;
}

export function createWebMemory(): WebMemory {
  return { pages: createPageCache(), warnedOfKeyless: false, braveQueue: createQueue() };
}

export function installWeb(core: Core, memory: WebMemory): Web {
  let model: ExtensionContext["model"];
  core.pi.on("model_select", (event) => {
    model = event.model;
  });
  addFetch(core, memory.pages);
  addSearch(core, memory);
  addUrlContext(core);
  return {
    start(ctx) {
      model = ctx.model;
    },
    withholds: (tool) => tool === "url_context" && dialectOf(model) !== "gemini",
    listen: (url, signal, onLine) => listen(url, networkOf(core), signal, onLine),
  };
}

function addFetch(core: Core, cache: PageCache): void {
  core.tools.add({
    name: "web_fetch",
    label: "Fetch",
    deferred: true,
    description:
      "Fetch a URL: web pages as Markdown, PDFs as text, images, and JSON or source as is. Sends no cookies and runs no JavaScript. A long page comes in parts.",
    parameters: FetchInput,
    normalize: (input) => ({ ...input, url: webUrl(input.url).href }),
    access: ({ url }) => [{ kind: "url", url }],
    subject: ({ url }) => url,
    execute: ({ input, signal, ctx }) => runFetch(input, { core, ctx, cache, signal }),
  });
}

function addSearch(core: Core, memory: SearchMemory): void {
  core.tools.add({
    name: "web_search",
    label: "WebSearch",
    deferred: true,
    description: "Search the web, for titles, URLs and snippets. Read a result with web_fetch.",
    parameters: SearchInput,
    access: () => [{ kind: "opaque" }],
    subject: ({ query }) => query,
    execute: ({ input, signal, ctx }) => runSearch(input, { core, ctx, memory, signal }),
  });
}

function addUrlContext(core: Core): void {
  core.tools.add({
    name: "url_context",
    countsAs: "web_fetch",
    label: "ReadUrls",
    deferred: true,
    description: "Have Gemini retrieve public web pages, PDFs or images and answer a question about them together.",
    parameters: UrlContextInput,
    normalize: (input) => ({ ...input, urls: input.urls.map((url) => webUrl(url).href) }),
    // Gemini also retrieves what the question links to.
    access: ({ urls, prompt }) =>
      [...urls, ...(prompt.match(/https?:\/\/[^\s"'<>)]+/gi) ?? [])].map((url): Access => ({ kind: "url", url })),
    subject: ({ urls }) => (Array.isArray(urls) ? urls.join(", ") : undefined),
    async execute({ input: { urls, prompt }, signal, ctx }) {
      return textResult(await askAboutUrls(urls, prompt, { core, ctx, signal: deadline(signal, URL_CONTEXT_SECONDS) }));
    },
  });
}
