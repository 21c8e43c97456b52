import type { AgentSessionEvent } from "@earendil-works/pi-coding-agent";
import { onNextBeat } from "#ui/beat";

/** pi copies a reply's text and lines for each frame, so one of more characters than this moves at half the pace. */
const LONG = 50_000;

type Listener = (event: AgentSessionEvent) => unknown;

/**
 * Passes on a reply's deltas at a steady pace: each carries the whole reply so far, so the latest stands for the rest.
 * Every other event goes through at once, after the delta that was held.
 */
export function paced(listener: Listener): Listener {
  let held: AgentSessionEvent | undefined;
  let isWaiting = false;
  let length = 0;
  function release(): boolean {
    const event = held;
    held = undefined;
    if (event) listener(event);
    return event !== undefined;
  }
  function wait(): void {
    isWaiting = true;
    onNextBeat((beat) => {
      if (length > LONG && beat % 2 === 1) return wait();
      isWaiting = false;
      if (release()) wait();
    });
  }
  return (event) => {
    if (event.type !== "message_update" || !("delta" in event.assistantMessageEvent)) {
      release();
      length = 0;
      return listener(event);
    }
    held = event;
    length += event.assistantMessageEvent.delta.length;
    if (isWaiting) return undefined;
    wait();
    return release();
  };
}
