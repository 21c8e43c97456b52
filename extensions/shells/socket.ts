import type { JobResult } from "#core/job";

/** A close with one of these codes is no failure: normal, going away, or no code given. */
const CLEAN_CLOSES = [1000, 1001, 1005];

/** Passes on each message of a WebSocket as a line, until it closes or `signal` aborts. */
export function listen(url: string, signal: AbortSignal, onLine: (line: string) => void): Promise<JobResult> {
  return new Promise((resolve) => {
    const socket = new WebSocket(url);
    let wasOpen = false;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      wasOpen = true;
    };
    socket.onmessage = ({ data }: { data: string | ArrayBuffer }) => {
      onLine(typeof data === "string" ? data.replace(/\r?\n\s*/g, " ") : `[binary message, ${data.byteLength} bytes]`);
    };
    socket.onerror = () => {
      resolve({ status: "failed", detail: wasOpen ? "the connection was lost" : "the connection could not be opened" });
    };
    socket.onclose = ({ code }) => {
      resolve({ status: CLEAN_CLOSES.includes(code) ? "completed" : "failed", detail: `closed with code ${code}` });
    };
    signal.addEventListener("abort", () => {
      resolve({ status: "stopped" });
      socket.onmessage = null;
      socket.close();
    });
  });
}
