import type { Content } from "./page.ts";

const KEEP_MS = 15 * 60_000;
const MAX_CHARS = 24_000_000;

export interface Page {
  /** Where the redirects ended. */
  readonly url: string;
  readonly status: number;
  readonly bytes: number;
  readonly content: Content;
  readonly fetchedAt: number;
}

export interface PageCache {
  get(url: string): Page | undefined;
  set(url: string, page: Page): void;
}

export function createPageCache(): PageCache {
  const pages = new Map<string, Page>();
  const isFresh = ({ fetchedAt }: Page): boolean => Date.now() - fetchedAt < KEEP_MS;
  return {
    get(url) {
      const page = pages.get(url);
      return page && isFresh(page) ? page : undefined;
    },
    set(url, page) {
      pages.delete(url);
      pages.set(url, page);
      let chars = 0;
      for (const [key, kept] of [...pages].reverse()) {
        chars += (kept.content.kind === "image" ? kept.content.base64 : kept.content.text).length;
        if (!isFresh(kept) || (chars > MAX_CHARS && kept !== page)) pages.delete(key);
      }
    },
  };
}
