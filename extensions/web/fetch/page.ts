import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import sniffEncoding from "html-encoding-sniffer";
import { imageType } from "#core/image-type";
import { parseJson } from "#core/json";
import type { Conversion } from "./convert.worker.ts";
import type { Body } from "./download.ts";

/** `data` is JSON or source, which no model may paraphrase. */
export type Content =
  | { readonly kind: "prose" | "data"; readonly text: string }
  | { readonly kind: "image"; readonly mimeType: string; readonly base64: string };

const PROSE_PATH = /(?:\/[^./]*|\.(?:md|mdx|markdown|txt|rst|adoc))$/i;
const WORKER_MEGABYTES = 1024;
const MARKDOWN_MS = 20_000;

/** What the model should see of a response. Servers mislabel files, so signatures win over the content type. */
export async function contentOf(body: Body, bundle: string, signal: AbortSignal): Promise<Content> {
  const { bytes, contentType, url } = body;
  const type = contentType.replace(/;.*/s, "").trim().toLowerCase();
  const head = bytes.toString("latin1", 0, 1024);
  const mimeType = imageType(bytes.toString("base64", 0, 12));
  if (mimeType) return { kind: "image", mimeType, base64: bytes.toString("base64") };
  if (head.startsWith("%PDF-") || type === "application/pdf") {
    return { kind: "prose", text: await convert({ kind: "pdf", bytes }, bundle, signal) };
  }

  const isHtml = type ? /^(?:text\/html|application\/xhtml\+xml)$/.test(type) : /<(?:!doctype )?html/i.test(head);
  const text = decode(bytes, contentType, isHtml);
  if (text.includes("\0")) {
    throw new Error(`it is a binary file (${type || "no type"}, ${bytes.length} bytes). Download it with bash`);
  }
  if (isJson(text)) return { kind: "data", text };
  if (isHtml) return { kind: "prose", text: await convertPage({ html: text, url }, bundle, signal) };
  const isProse = type.endsWith("markdown") || (type === "text/plain" && PROSE_PATH.test(new URL(url).pathname));
  return { kind: isProse ? "prose" : "data", text };
}

function decode(bytes: Buffer, contentType: string, isHtml: boolean): string {
  const declared =
    /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType) ??
    /^<\?xml[^>]*encoding=["']([\w.-]+)/.exec(bytes.toString("latin1", 0, 200));
  const decoder = new TextDecoder(
    sniffEncoding(bytes, {
      xml: !isHtml,
      transportLayerEncodingLabel: declared?.[1],
      defaultEncoding: isUtf8(bytes) ? "UTF-8" : "windows-1252",
    }),
  );
  // Streaming avoids a shortcut in Node 22 that reads windows-1252 as Latin-1.
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

function isJson(text: string): boolean {
  return typeof parseJson(text) === "object";
}

/** Markdown, or the bare text of a page on which the converters fail or take too long. */
function convertPage(page: { html: string; url: string }, bundle: string, signal: AbortSignal): Promise<string> {
  const inTime = AbortSignal.any([signal, AbortSignal.timeout(MARKDOWN_MS)]);
  return convert({ kind: "html", ...page }, bundle, inTime).catch(() =>
    convert({ kind: "bare-html", ...page }, bundle, signal),
  );
}

/** A heavy page takes seconds of CPU, which only a worker can spend without freezing the terminal. */
async function convert(workerData: Conversion, bundle: string, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  const worker = new Worker(join(bundle, "convert.worker.cjs"), {
    workerData,
    resourceLimits: { maxOldGenerationSizeMb: WORKER_MEGABYTES },
    // The libraries print warnings, which would mark the screen.
    stdout: true,
    stderr: true,
  });
  try {
    return await new Promise<string>((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason), { once: true });
      worker.once("message", resolve);
      worker.on("error", (error) => reject(new Error(`its ${workerData.kind} could not be read: ${error.message}`)));
    });
  } finally {
    void worker.terminate();
  }
}
