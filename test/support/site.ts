import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Json } from "./model/request.ts";

export interface SiteRequest {
  method: string;
  /** As sent: absolute when the site is used as a proxy. */
  target: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: Json;
}

/** An object `body` is sent as JSON, and `events` as a stream of server-sent events. */
export interface SiteReply {
  status?: number;
  headers?: Record<string, string>;
  type?: string;
  body?: string | Uint8Array | object;
  events?: Json[];
}

/** A handler that returns nothing leaves the response open. */
type Route = SiteReply | ((request: SiteRequest, response: ServerResponse) => SiteReply | undefined);

/** A web site or service on loopback, by path, until the test ends. `*` takes every other path. */
export async function startSite(routes: Record<string, Route>) {
  const requests: SiteRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const { method = "", url: target = "", headers } = incoming;
    const { pathname: path, searchParams } = new URL(target, "http://site.invalid");
    const body = JSON.parse((await text(incoming)) || "null");
    const request = { method, target, path, query: Object.fromEntries(searchParams), headers, body };
    requests.push(request);
    const route = routes[path] ?? routes["*"] ?? { status: 404 };
    const reply = typeof route === "function" ? route(request, response) : route;
    if (reply) send(response, reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port, requests };
}

function send(response: ServerResponse, { status = 200, headers, type, body = "", events }: SiteReply): void {
  const isJson = typeof body === "object" && !(body instanceof Uint8Array);
  const contentType = events ? "text/event-stream" : isJson ? "application/json" : "text/html";
  const frames = events?.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
  );
  response.writeHead(status, { "content-type": type ?? contentType, ...headers });
  response.end(frames?.join("") ?? (isJson ? JSON.stringify(body) : body));
}
