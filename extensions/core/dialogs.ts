import { unlessAborted } from "./abort.ts";
import type { Answer, Ask, Asking, AskOptions, Outcome } from "./ask.ts";
import { attempt } from "./errors.ts";
import type { Frontend } from "./frontend.ts";

export type { Dialog, DialogHost, Viewer } from "./dialog-types.ts";

/** The first-in, first-out queue of requests for the front end. A family shares one. Features ask with `core.ask`. */
export interface Dialogs {
  ask<A extends Asking>(request: Ask<A>, options: AskOptions<A>): Promise<Outcome<A>>;
  /** Whether a request is before the user. */
  isOpen(): boolean;
  /**
   * Calls `listener` as each request comes before the user, and with undefined when none is any longer. It is kept for
   * good, so a child's would keep that child's whole session in memory.
   */
  onWait(listener: (request: Ask | undefined) => void): void;
  /** Calls `listener` when the last request has left the queue. */
  onEmpty(listener: () => void): void;
  /** Aborts the open request and the queued ones. Called by core at shutdown. */
  close(): void;
}

/** `isLive` says whether the main session is running, outside which nobody can be asked. */
export function createDialogs(frontend: Frontend, isLive: () => boolean): Dialogs {
  const listeners: ((request: Ask | undefined) => void)[] = [];
  const whenEmpty: (() => void)[] = [];
  let shutdown = new AbortController();
  let queue: Promise<unknown> = Promise.resolve();
  let queued = 0;
  let open = 0;

  function announce(request: Ask | undefined): void {
    for (const listener of listeners) {
      // A bell or a hook that fails must not take the request with it.
      attempt(() => listener(request));
    }
  }

  async function show<A extends Asking>(
    request: Ask<A>,
    options: AskOptions<A>,
    signal: AbortSignal,
  ): Promise<Outcome<A>> {
    if (signal.aborted) return { status: "aborted" };
    if (options.isMoot?.()) return { status: "moot" };
    if (!isLive()) return { status: "unavailable" };
    open++;
    announce(request);
    try {
      const answer = (await unlessAborted(frontend.ask(request, signal), signal)) as Answer<A> | undefined;
      if (!answer || signal.aborted) return { status: "aborted" };
      options.onAnswer?.(answer);
      return { status: "answered", answer };
    } finally {
      if (--open === 0) announce(undefined);
    }
  }

  return {
    async ask(request, options) {
      if (!frontend.can.ask(request.kind)) return { status: "unavailable" };
      const signal = AbortSignal.any([shutdown.signal, ...(options.signal ? [options.signal] : [])]);
      queued++;
      const outcome = queue
        .then(() => show(request, options, signal))
        .finally(() => {
          if (--queued === 0) for (const listener of whenEmpty) listener();
        });
      if (!frontend.can.askSeveral) queue = outcome.catch(() => undefined); // The asker gets the failure.
      return (await unlessAborted(outcome, signal)) ?? { status: "aborted" };
    },
    isOpen: () => open > 0,
    onWait: (listener) => void listeners.push(listener),
    onEmpty: (listener) => void whenEmpty.push(listener),
    close() {
      shutdown.abort();
      shutdown = new AbortController();
      for (const listener of whenEmpty) listener();
    },
  };
}
