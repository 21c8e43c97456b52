import { type Dispatcher, WebSocket } from "undici";
import type { JobResult } from "#core/job";
import { rootCause } from "./failure.ts";
import { createDispatcher, type Network } from "./fetch/network.ts";

/** A close with one of these codes is no failure: normal, going away, or no code given. */
const CLEAN_CLOSES = [1000, 1001, 1005];

/** Passes on each message of a WebSocket as a line, until it closes or `signal` aborts. */
export async function listen(
  url: string,
  network: Network,
  signal: AbortSignal,
  onLine: (line: string) => void,
): Promise<JobResult> {
  signal.throwIfAborted();
  const { promise, resolve } = Promise.withResolvers<JobResult>();
  const dispatcher = createDispatcher(network);
  const fail = (why: string): void => resolve({ status: "failed", detail: `it could not connect: ${why}` });
  const socket = new WebSocket(url, { dispatcher: dispatcher.compose(reportingFailure(fail)) });
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }: { data: string | ArrayBuffer }) => {
    onLine(typeof data === "string" ? data.replace(/\r?\n\s*/g, " ") : `[binary message, ${data.byteLength} bytes]`);
  };
  socket.onerror = () => resolve({ status: "failed", detail: "the connection was lost" });
  socket.onclose = ({ code }) => {
    resolve({ status: CLEAN_CLOSES.includes(code) ? "completed" : "failed", detail: `closed with code ${code}` });
  };
  signal.addEventListener("abort", () => resolve({ status: "stopped" }));
  try {
    return await promise;
  } finally {
    socket.onmessage = null;
    socket.close();
    await dispatcher.destroy();
  }
}

/** A WebSocket's own error never says why its handshake failed. */
function reportingFailure(fail: (why: string) => void): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (options, handler) => {
    const { onResponseStart, onResponseError } = handler;
    handler.onResponseStart = (controller, status, ...rest) => {
      if (status >= 200) fail(`the server answered ${status}`);
      onResponseStart?.call(handler, controller, status, ...rest);
    };
    handler.onResponseError = (controller, error) => {
      fail(rootCause(error));
      onResponseError?.call(handler, controller, error);
    };
    return dispatch(options, handler);
  };
}
