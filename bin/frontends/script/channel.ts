import { randomUUID } from "node:crypto";
import { watching } from "#core/abort";
import { isObject, type JsonObject } from "#core/json";

/** onecode's own control requests, which wait for the program on stdin. */
export interface Channel {
  /** Gives the response, or undefined once stdin has ended. Rejects with the program's error, or when `signal` aborts. */
  request(request: JsonObject, signal: AbortSignal | undefined, id?: string): Promise<JsonObject | undefined>;
  /** Takes the `response` of a `control_response`. */
  settle(response: JsonObject): void;
  /** stdin has ended. */
  close(): void;
  isClosed(): boolean;
}

export function createChannel(send: (message: JsonObject) => void): Channel {
  const waiting = new Map<unknown, (response: JsonObject | undefined) => void>();
  let isClosed = false;

  async function request(
    body: JsonObject,
    signal: AbortSignal | undefined,
    id: string = randomUUID(),
  ): Promise<JsonObject | undefined> {
    signal?.throwIfAborted();
    // A program that can no longer answer may still be listening, as for a hook at the session's end.
    send({ type: "control_request", request_id: id, request: body });
    if (isClosed) return undefined;
    const { promise, resolve, reject } = Promise.withResolvers<JsonObject | undefined>();
    const cancel = (): void => {
      send({ type: "control_cancel_request", request_id: id });
      reject(signal?.reason);
    };
    waiting.set(id, resolve);
    const reply = await watching(signal, cancel, promise).finally(() => waiting.delete(id));
    return reply && bodyOf(reply);
  }

  return {
    request,
    settle: (response) => waiting.get(response.request_id)?.(response),
    close() {
      isClosed = true;
      for (const resolve of waiting.values()) resolve(undefined);
    },
    isClosed: () => isClosed,
  };
}

function bodyOf({ subtype, error, response }: JsonObject): JsonObject {
  const body = response ?? {};
  if (subtype === "success" && isObject(body)) return body;
  throw new Error(typeof error === "string" ? error : (JSON.stringify(error) ?? "no reply"));
}
