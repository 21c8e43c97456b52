import type { ExtensionContext, ExtensionUIContext, KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import type { Component, TUI } from "@earendil-works/pi-tui";

export interface DialogHost<T> {
  readonly tui: TUI;
  readonly theme: Theme;
  readonly keybindings: KeybindingsManager;
  done(answer: T): void;
}

export interface Dialog<T> {
  readonly kind: "permission" | "question";
  /** The subagent that asks, if it is not the main session. */
  readonly asker?: string;
  /** Closes the dialog, or drops it from the queue. */
  readonly signal?: AbortSignal;
  /** Called when the dialog's turn comes. An answer returned here settles it unseen. */
  reconsider?(): T | undefined;
  /** The dialog in the terminal. */
  component(host: DialogHost<T>): Component & { dispose?(): void };
  /** The same dialog for an RPC host, which has only `select`, `confirm` and `input`. */
  overRpc(ui: ExtensionUIContext, signal: AbortSignal | undefined): Promise<T>;
}

/** Only `answered` says anything about what the user wants. */
export type DialogOutcome<T> = { status: "answered"; answer: T } | { status: "aborted" } | { status: "unavailable" };

/** The first-in, first-out queue for everything that the agent asks the user. A family shares one. */
export interface Dialogs {
  /** Whether anyone is there to answer. */
  available(): boolean;
  ask<T>(dialog: Dialog<T>): Promise<DialogOutcome<T>>;
}

export function createDialogs(mainContext: () => ExtensionContext | undefined): Dialogs {
  let queue: Promise<unknown> = Promise.resolve();

  async function show<T>(dialog: Dialog<T>): Promise<DialogOutcome<T>> {
    const { signal } = dialog;
    if (signal?.aborted) return { status: "aborted" };
    const settled = dialog.reconsider?.();
    if (settled !== undefined) return { status: "answered", answer: settled };
    const ctx = mainContext();
    if (!ctx?.hasUI) return { status: "unavailable" };
    if (ctx.mode === "tui") return showInTerminal(ctx.ui, dialog);
    const answer = await dialog.overRpc(ctx.ui, signal);
    return signal?.aborted ? { status: "aborted" } : { status: "answered", answer };
  }

  return {
    available: () => mainContext()?.hasUI ?? false,
    ask(dialog) {
      const outcome = queue.then(() => show(dialog));
      queue = outcome.catch(() => undefined); // The asker gets the failure; the queue goes on.
      return outcome;
    },
  };
}

async function showInTerminal<T>(ui: ExtensionUIContext, dialog: Dialog<T>): Promise<DialogOutcome<T>> {
  const closed = new AbortController();
  try {
    return await ui.custom<DialogOutcome<T>>(
      (tui, theme, keybindings, done) => {
        dialog.signal?.addEventListener("abort", () => done({ status: "aborted" }), { signal: closed.signal });
        return dialog.component({ tui, theme, keybindings, done: (answer) => done({ status: "answered", answer }) });
      },
      { blocked: { kind: dialog.kind, message: "onecode is waiting for you" } },
    );
  } finally {
    closed.abort();
  }
}
