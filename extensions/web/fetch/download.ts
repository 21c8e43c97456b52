import { fetch, type Response } from "undici";
import { webUrl } from "../urls.ts";
import { createDispatcher, type Network } from "./network.ts";

const MAX_MEGABYTES = 20;
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Body {
  readonly kind: "body";
  /** Where the redirects ended. */
  readonly url: string;
  readonly status: number;
  readonly contentType: string;
  readonly retryAfter: string | null;
  readonly bytes: Buffer;
}

export type Download = Body | { readonly kind: "redirect"; readonly url: string };

/** Follows redirects only as far as the approval for `start` reaches. */
export async function download(start: URL, network: Network, signal: AbortSignal): Promise<Download> {
  const dispatcher = createDispatcher(network);
  const headers = { "user-agent": network.userAgent, accept: "text/markdown, text/html;q=0.9, */*;q=0.8" };
  try {
    let url = start;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const response = await fetch(url, { dispatcher, headers, signal, redirect: "manual" });
      const { status } = response;
      const location = response.headers.get("location");
      if (!REDIRECTS.includes(status) || location === null) {
        const [contentType, retryAfter] = [response.headers.get("content-type"), response.headers.get("retry-after")];
        const bytes = await readCapped(response);
        return { kind: "body", url: url.href, status, contentType: contentType ?? "", retryAfter, bytes };
      }
      await response.body?.cancel();
      const next = webUrl(new URL(location, url).href);
      const isDowngrade = url.protocol === "https:" && next.protocol === "http:";
      if (next.host !== url.host || isDowngrade) return { kind: "redirect", url: next.href };
      url = next;
    }
    throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
  } finally {
    await dispatcher.destroy();
  }
}

/** Counts what comes out of the decompressor. */
async function readCapped({ body, headers }: Response): Promise<Buffer> {
  const limit = MAX_MEGABYTES * 1024 * 1024;
  const tooLarge = new Error(
    `it is larger than the limit of ${MAX_MEGABYTES} MB. Download it with bash if it is needed`,
  );
  if (Number(headers.get("content-length")) > limit) throw tooLarge;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > limit) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
