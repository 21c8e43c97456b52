import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { createStash, showInTerminal } from "./dialog-arrival.ts";
import type { Dialog, DialogOutcome } from "./dialog-types.ts";
import type { Env } from "./process.ts";

export type { Dialog, DialogHost, DialogOutcome } from "./dialog-types.ts";

export type Waiting = Pick<Dialog<unknown>, "kind" | "asker">;

/** The first-in, first-out queue for everything that the agent asks the user. A family shares one. */
export interface Dialogs {
  /** Whether anyone is there to answer. */
  available(): boolean;
  /** Waits for pi's own dialogs and panels to close, so never await it from inside one. */
  ask<T>(dialog: Dialog<T>): Promise<DialogOutcome<T>>;
  /** Whether a dialog is waiting for the user. */
  isOpen(): boolean;
  /** Calls `listener` as each dialog starts to wait for the user, and with undefined as it ends. */
  onWait(listener: (waiting: Waiting | undefined) => void): void;
  /** Aborts the open dialog and the queued ones. Called by core at shutdown. */
  close(): void;
}

/** Nobody reads a dialog in less, so a key that comes sooner was meant for something else. */
const GRACE_MS = 300;

export function createDialogs(mainContext: () => ExtensionContext | undefined, env: Env = {}): Dialogs {
  const graceMs = /^\d+$/.test(env.ONECODE_DIALOG_GRACE_MS ?? "") ? Number(env.ONECODE_DIALOG_GRACE_MS) : GRACE_MS;
  const listeners: ((waiting: Waiting | undefined) => void)[] = [];
  const stash = createStash();
  let shutdown = new AbortController();
  let queue: Promise<unknown> = Promise.resolve();
  let queued = 0;
  let open = false;

  function announce(waiting: Waiting | undefined): void {
    open = waiting !== undefined;
    for (const listener of listeners) {
      try {
        listener(waiting);
      } catch {
        // A bell or a hook that fails must not take the dialog with it.
      }
    }
  }

  async function show<T>(dialog: Dialog<T>, signal: AbortSignal): Promise<DialogOutcome<T>> {
    if (signal.aborted) return { status: "aborted" };
    const settled = dialog.reconsider?.();
    if (settled !== undefined) return { status: "answered", answer: settled };
    const ctx = mainContext();
    if (!ctx?.hasUI) return { status: "unavailable" };
    announce({ kind: dialog.kind, asker: dialog.asker });
    try {
      const hasQueuedMessages = (): boolean => mainContext()?.hasPendingMessages() ?? false;
      if (ctx.mode === "tui")
        return await showInTerminal(ctx.ui, dialog, { signal, graceMs, stash, hasQueuedMessages });
      const answer = await unlessAborted(dialog.overRpc(ctx.ui, signal), signal);
      return answer && !signal.aborted ? { status: "answered", answer: answer.value } : { status: "aborted" };
    } finally {
      announce(undefined);
    }
  }

  return {
    available: () => mainContext()?.hasUI ?? false,
    async ask(dialog) {
      const signal = AbortSignal.any([shutdown.signal, ...(dialog.signal ? [dialog.signal] : [])]);
      queued++;
      const outcome = queue
        .then(() => show(dialog, signal))
        .finally(() => {
          if (--queued === 0) stash.restore();
        });
      queue = outcome.catch(() => undefined); // The asker gets the failure; the queue goes on.
      return (await unlessAborted(outcome, signal))?.value ?? { status: "aborted" };
    },
    isOpen: () => open,
    onWait: (listener) => void listeners.push(listener),
    close() {
      shutdown.abort();
      shutdown = new AbortController();
      stash.restore();
    },
  };
}

/** Settles as `work` does, or with undefined as soon as `signal` aborts. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<{ value: T } | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp);
    work.then((value) => resolve({ value }), reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
}
