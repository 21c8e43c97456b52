import type { ExtensionAPI, ExtensionUIContext, KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import type { Component, TUI } from "@earendil-works/pi-tui";
import type { Family } from "./family.ts";
import type { Host } from "./host.ts";

/** What a dialog needs of the process that shows it. A `Core` is one; the inbox has no session. */
export interface Viewer {
  readonly host: Host;
  readonly family: Family;
  readonly pi: Pick<ExtensionAPI, "events" | "getSettings" | "appendEntry">;
  /** Takes text that was typed and not sent. Default: the main session's prompt. */
  keep?(text: string): void;
}

export interface DialogHost<T> {
  readonly tui: TUI;
  readonly theme: Theme;
  readonly keybindings: KeybindingsManager;
  /** How many lines fit on the screen now. Ask at each render. */
  rows(): number;
  done(answer: T): void;
  /** Gives keys to the prompt, for text that has no field here. A dialog then waits above it, and a panel closes. */
  toPrompt(keys: readonly string[]): void;
}

/** How one request is shown. */
export interface Dialog<T> {
  readonly kind: "permission" | "question";
  /** Whether it ends unanswered when it gives text to the prompt. */
  readonly closesOnText?: boolean;
  /** The dialog in the terminal. It gets no key or click that could answer until the user can have seen it. */
  component(host: DialogHost<T>): Component & { dispose?(): void };
  /** The same dialog for an RPC host, which has only `select`, `confirm` and `input`. */
  overRpc(ui: ExtensionUIContext, signal: AbortSignal | undefined): Promise<T>;
  /** Called once it is gone, with the answer if there is one. */
  closed?(answer: T | undefined): void;
}
