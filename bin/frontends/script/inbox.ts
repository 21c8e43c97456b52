import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "#core/errors";
import { isObject, type JsonObject } from "#core/json";
import { linesOf, parseLine, promptOf } from "./input.ts";
import type { Parts } from "./parts.ts";
import type { Prompt } from "./prompt.ts";
import { readInitialize } from "./setup.ts";

/** A program sends `initialize` at once, if at all. With `--agent` the start can fail for want of it. */
const FIRST_LINE_MS = { plain: 200, withAgent: 3000 };

export type Incoming =
  | { readonly kind: "prompt"; readonly message: JsonObject; readonly prompt: Prompt }
  | { readonly kind: "request"; readonly message: JsonObject }
  /** `isLate`: the session was set up without it. */
  | { readonly kind: "initialize"; readonly message: JsonObject; readonly isLate: boolean };

export interface Inbox {
  /** Starts to read, and resolves once the first line has been taken in or is not worth waiting for. */
  open(): Promise<void>;
  /** Resolves when stdin ends, or with what is wrong with the line at which the reading stopped. */
  readonly ended: Promise<string | undefined>;
}

/**
 * Reads stdin from before the session starts, and never waits for it: a hook at the start needs its response, and
 * `initialize` shapes the set-up. All that needs a session goes to `deliver`, in order.
 */
export function createInbox({ args, setup, channel, output }: Parts, deliver: (next: Incoming) => void): Inbox {
  const first = Promise.withResolvers<void>();
  const ended = Promise.withResolvers<string | undefined>();
  let isLate = false;

  function take(message: JsonObject): void {
    const { type, request, response, request_id } = message;
    if (type === "user") deliver({ kind: "prompt", message, prompt: promptOf(message) });
    else if (type === "control_response" && isObject(response)) {
      if (args.replayUserMessages) output.send(message);
      channel.settle(response);
    } else if (type === "control_request" && isObject(request) && request.subtype === "initialize") {
      try {
        readInitialize(request, setup, channel);
      } catch (error) {
        output.send({
          type: "control_response",
          response: { subtype: "error", request_id, error: errorMessage(error) },
        });
        // The SDK sends its first prompt without waiting for this reply, and it must not run without its set-up.
        throw error;
      }
      deliver({ kind: "initialize", message, isLate });
    } else if (type === "control_request") deliver({ kind: "request", message });
    else if (type !== "keep_alive" && type !== "control_cancel_request") {
      throw new Error(`messages of type "${type}" are not supported`);
    }
  }

  async function read(): Promise<string | undefined> {
    let number = 0;
    try {
      for await (const line of linesOf(process.stdin)) {
        number++;
        if (!line.trim()) continue;
        take(parseLine(line));
        first.resolve();
      }
      return undefined;
    } catch (error) {
      return `Line ${number} of stdin: ${errorMessage(error)}`;
    } finally {
      channel.close();
      first.resolve();
    }
  }

  return {
    ended: ended.promise,
    async open() {
      ended.resolve(read());
      const patience = args.agent ? FIRST_LINE_MS.withAgent : FIRST_LINE_MS.plain;
      await Promise.race([
        first.promise,
        ...(args.awaitInitialize ? [] : [sleep(patience, undefined, { ref: false })]),
      ]);
      isLate = true;
    },
  };
}
