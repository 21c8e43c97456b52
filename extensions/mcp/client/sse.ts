/** The legacy HTTP+SSE transport, which pi lacks: one long GET carries the server's messages, and ours are POSTs. */
import {
  type AuthProvider,
  type JsonRpcMessage,
  McpAuthRequiredError,
  McpHttpError,
  type McpTransport,
  parseJsonRpcMessage,
} from "@earendil-works/pi-mcp";

const MAX_EVENT_LENGTH = 16 * 1024 * 1024;

interface SseOptions {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly authProvider?: AuthProvider;
}

export async function* readEvents(body: AsyncIterable<Uint8Array>): AsyncGenerator<{ event: string; data: string }> {
  const decoder = new TextDecoder();
  let [rest, event, data, afterReturn] = ["", "", "", false];
  for await (const bytes of body) {
    const text = decoder.decode(bytes, { stream: true });
    // A CRLF can be split between two chunks.
    const lines = (afterReturn ? text.replace(/^\n/, "") : text).split(/\r\n|\r|\n/);
    if (text) afterReturn = text.endsWith("\r");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("event:")) event = line.slice("event:".length).trim();
      else if (line.startsWith("data:")) data += `${line.slice("data:".length).replace(/^ /, "")}\n`;
      else if (line === "") {
        if (data) yield { event: event || "message", data: data.slice(0, -1) };
        [event, data] = ["", ""];
      }
    }
    if (rest.length + data.length > MAX_EVENT_LENGTH) throw new Error("it sent a message of more than 16 MB");
  }
}

/** A 401 goes to the auth provider once, and the request is repeated with the token that this leaves. */
async function request(
  { url, headers, authProvider }: SseOptions,
  target: URL,
  init: RequestInit & { headers: Record<string, string> },
): Promise<Response> {
  for (let attempt = 1; ; attempt++) {
    const token = await authProvider?.token();
    const bearer = token ? { authorization: `Bearer ${token}` } : undefined;
    const response = await fetch(target, { ...init, headers: { ...headers, ...bearer, ...init.headers } });
    if (response.ok) return response;
    await response.body?.cancel();
    if (response.status !== 401) throw new McpHttpError(response.status, `it answered HTTP ${response.status}`);
    if (attempt > 1 || !authProvider?.onUnauthorized) throw new McpAuthRequiredError(response);
    await authProvider.onUnauthorized({ response, serverUrl: new URL(url), fetch, token });
  }
}

export function sseTransport(options: SseOptions): McpTransport {
  const url = new URL(options.url);
  const stop = new AbortController();
  const endpoint = Promise.withResolvers<URL>();
  endpoint.promise.catch(() => undefined); // It is for `start` to report, if that gets so far.
  const messageListeners = new Set<(message: JsonRpcMessage) => void>();
  const errorListeners = new Set<(error: Error) => void>();
  const closeListeners = new Set<() => void>();
  const adding =
    <T>(listeners: Set<T>) =>
    (listener: T): (() => void) => {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    };

  async function close(): Promise<void> {
    if (stop.signal.aborted) return;
    stop.abort();
    endpoint.reject(new Error("its event stream ended before it named an endpoint"));
    for (const listener of closeListeners) listener();
  }

  function receive(data: string): void {
    try {
      const message = parseJsonRpcMessage(JSON.parse(data));
      for (const listener of messageListeners) listener(message);
    } catch (cause) {
      for (const listener of errorListeners) listener(new Error("An event was not a JSON-RPC message", { cause }));
    }
  }

  async function follow(body: AsyncIterable<Uint8Array>): Promise<void> {
    for await (const { event, data } of readEvents(body)) {
      if (event === "message") receive(data);
      if (event !== "endpoint") continue;
      const named = new URL(data, url);
      // The headers hold credentials, which are for the configured server alone.
      if (named.origin !== url.origin) throw new Error(`it named an endpoint on another origin, ${named.origin}`);
      endpoint.resolve(named);
    }
  }

  return {
    async start() {
      const { body } = await request(options, url, { headers: { accept: "text/event-stream" }, signal: stop.signal });
      if (!body) throw new Error("it sent no event stream");
      void follow(body).catch(endpoint.reject).finally(close);
      await endpoint.promise;
    },
    async send(message) {
      const headers = { "content-type": "application/json" };
      const init = { method: "POST", headers, body: JSON.stringify(message), signal: stop.signal };
      await (await request(options, await endpoint.promise, init)).body?.cancel();
    },
    close,
    onMessage: adding(messageListeners),
    onError: adding(errorListeners),
    onClose: adding(closeListeners),
  };
}
