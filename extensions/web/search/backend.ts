import { isObject, type JsonObject } from "#core/json";
import { isWithin } from "../urls.ts";

export const MAX_RESULTS = 10;

export interface Query {
  readonly text: string;
  /** Without a scheme. An entry may have a path. */
  readonly allowed: readonly string[];
  readonly blocked: readonly string[];
}

export interface Hit {
  readonly title: string;
  readonly url: string;
  readonly snippet: string;
  /** The page's own address, where `url` only redirects to it. */
  readonly origin?: string;
}

/** What a search that really ran has found. A backend throws in any other case. */
export interface Found {
  readonly hits: readonly Hit[];
  /** A model's account of the hits. */
  readonly summary?: string;
}

/** Replies are read tolerantly: these give an empty value for a field that is missing or of another type. */
export const stringOf = (value: unknown): string => (typeof value === "string" ? value : "");
export const objectsOf = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);

export function hitOf(source: JsonObject, snippet?: unknown): Hit {
  return { title: stringOf(source.title), url: stringOf(source.url), snippet: stringOf(snippet) };
}

export function domainsOf(entries: readonly string[] = []): string[] {
  return entries.map((entry) => entry.trim().replace(/^(?:\w+:\/\/)?(?:\*?\.)?|\/+$/g, "")).filter(Boolean);
}

/** Few backends can filter, and those that can may not, so every hit is checked here. */
export function isWanted({ url, origin }: Hit, { allowed, blocked }: Query): boolean {
  const parsed = URL.parse(origin ?? url);
  if (!parsed || !/^https?:$/.test(parsed.protocol)) return false;
  const covers = (entry: string): boolean => {
    const [domain = "", ...path] = entry.split("/");
    return isWithin(parsed.hostname, domain) && parsed.pathname.startsWith(`/${path.join("/")}`);
  };
  return (allowed.length === 0 || allowed.some(covers)) && !blocked.some(covers);
}

/** The query for a backend that knows only operators. */
export function withOperators({ text, allowed, blocked }: Query): string {
  const sites = allowed.map((domain) => `site:${domain}`).join(" OR ");
  return [text, sites, ...blocked.map((domain) => `NOT site:${domain}`)].filter(Boolean).join(" ");
}
