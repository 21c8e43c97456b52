/**
 * How a dialog arrives in the terminal without taking keys that were meant for something else.
 *
 * While the prompt holds text, or one of pi's own dialogs is open, ours is only a widget above it and the keys stay
 * where they are. It then takes the prompt's place, and ignores what would answer it for a moment.
 */
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  type Focusable,
  isFocusable,
  isKeyRelease,
  matchesKey,
  type TUI,
  truncateToWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import type { Dialog, DialogHost } from "./dialog-types.ts";
import {
  closeKeepingPrompt,
  focusedComponent,
  focusedEditor,
  SENTENCE_GAP_MS,
  typeAtPrompt,
  typedIn,
} from "./typing.ts";

const WIDGET = "onecode:dialog";
const STATUS = "onecode is waiting for you";
const PROMPT_HAS_KEYS = "Keys go to your message. To answer: send it, clear it or stash it (ctrl+s).";
const PANEL_HAS_KEYS = `${STATUS}. Close this to answer.`;
const MOVEMENT_KEYS = ["up", "down", "left", "right", "shift+up", "shift+down"] as const;
/** These move between questions, but at an approval they lead to a Yes. */
const TAB_KEYS = ["tab", "shift+tab"] as const;
/** pi reports neither changes of focus nor changes to the prompt that no key caused. */
const POLL_MS = 100;
/** Lines that pi keeps around a dialog: one of transcript, the status and the footer. */
const RESERVED_ROWS = 6;
/** The prompt and the line that explains it. */
const PROMPT_ROWS = 4;
/** pi's list of queued messages, when it has one. */
const QUEUE_ROWS = 3;

/** Prompt text that the user has put aside until no dialog is left. */
export interface Stash {
  take(ui: ExtensionUIContext): void;
  restore(): void;
}

export function createStash(): Stash {
  const taken: { ui: ExtensionUIContext; text: string }[] = [];
  return {
    take(ui) {
      taken.push({ ui, text: ui.getEditorText() });
      ui.setEditorText("");
    },
    restore() {
      for (const { ui, text } of taken.splice(0).reverse()) {
        ui.setEditorText([text, ui.getEditorText()].filter(Boolean).join("\n\n"));
      }
    },
  };
}

interface Arrival {
  readonly signal: AbortSignal;
  readonly graceMs: number;
  readonly stash: Stash;
  hasQueuedMessages(): boolean;
}

type Screen = Pick<DialogHost<unknown>, "tui" | "theme" | "keybindings">;

/** One dialog on its way through the two places where it can stand. */
interface Showing extends Arrival, Screen {
  readonly ui: ExtensionUIContext;
  readonly component: Component;
  readonly blocked: { kind: Dialog<unknown>["kind"]; message: string };
  /** Ends the dialog unanswered, which aborts `signal`. */
  abandon(): void;
  toPrompt(keys: readonly string[]): void;
  /** Gives up the prompt's place. Set while the dialog has it. */
  leave?(): void;
}

/** Undefined if the dialog ends unanswered. */
export async function showInTerminal<T>(
  ui: ExtensionUIContext,
  dialog: Dialog<T>,
  arrival: Arrival,
): Promise<T | undefined> {
  const screen = await borrowScreen(ui);
  const ended = new AbortController();
  const signal = AbortSignal.any([arrival.signal, ended.signal]);
  let given: T | undefined;
  let hasKeys = false;
  // What is to be approved matters more than the transcript above it.
  const extraRows = dialog.kind === "permission" ? 1 : 0;
  const toPrompt = (keys: readonly string[]): void => {
    showing.leave?.();
    typeAtPrompt(screen.tui, keys);
    if (dialog.closesOnText) ended.abort();
  };
  const component = dialog.component({
    ...screen,
    toPrompt,
    rows: () => Math.max(5, freeRows(screen.tui, arrival) + (hasKeys ? extraRows : -PROMPT_ROWS)),
    done(answer) {
      if (!signal.aborted) given = answer;
      ended.abort();
    },
  });
  const blocked = { kind: dialog.kind, message: STATUS };
  const showing: Showing = {
    ...arrival,
    ...screen,
    ui,
    component,
    blocked,
    signal,
    toPrompt,
    abandon: () => ended.abort(),
  };
  try {
    while (!signal.aborted) {
      hasKeys = keysAreWith(showing) === "nobody";
      await (hasKeys ? takeKeys(showing) : waitForKeys(showing));
    }
    return given;
  } finally {
    component.dispose?.();
  }
}

function freeRows(tui: TUI, { hasQueuedMessages }: Arrival): number {
  return tui.terminal.rows - RESERVED_ROWS - (hasQueuedMessages() ? QUEUE_ROWS : 0);
}

/** pi hands these to a component's factory only. An overlay that ends at once leaves the screen as it is. */
function borrowScreen(ui: ExtensionUIContext): Promise<Screen> {
  return ui.custom<Screen>(
    (tui, theme, keybindings, done) => {
      done({ tui, theme, keybindings });
      return { render: () => [], invalidate: () => undefined };
    },
    { overlay: true },
  );
}

function keysAreWith({ tui, ui }: Showing): "prompt" | "panel" | "nobody" {
  if (focusedComponent(tui) && !focusedEditor(tui)) return "panel";
  return ui.getEditorText() === "" ? "nobody" : "prompt";
}

/** Shows the dialog above whatever has the keys, until they are free. */
async function waitForKeys(showing: Showing): Promise<void> {
  const { ui, tui, theme, component, signal, stash, blocked } = showing;
  const { promise: free, resolve } = Promise.withResolvers<void>();
  const look = (): void => {
    if (signal.aborted || keysAreWith(showing) === "nobody") resolve();
  };
  const render = (width: number): string[] => {
    if (keysAreWith(showing) === "panel") return [truncateToWidth(theme.fg("warning", ` ${PANEL_HAS_KEYS}`), width)];
    const note = wrapTextWithAnsi(theme.fg("warning", PROMPT_HAS_KEYS), width - 1).map((line) => ` ${line}`);
    const room = Math.max(1, freeRows(tui, showing) - PROMPT_ROWS + 1 - note.length);
    return [...component.render(width).slice(0, room), ...note];
  };
  ui.setWidget(WIDGET, () => ({ render, invalidate: () => component.invalidate() }));
  const stopListening = ui.onTerminalInput((data) => {
    queueMicrotask(look);
    if (isKeyRelease(data) || !matchesKey(data, "ctrl+s") || keysAreWith(showing) !== "prompt") return undefined;
    stash.take(ui);
    return { consume: true };
  });
  const timer = setInterval(look, POLL_MS);
  signal.addEventListener("abort", look);
  // A widget cannot report the terminal's waiting status. An overlay can, even one that is never seen.
  let isFree = false;
  try {
    await new Promise<void>((closed, failed) => {
      ui.custom<void>(
        (_tui, _theme, _keybindings, done) => {
          void free.then(() => {
            isFree = true;
            done();
            closed();
          });
          return { render: () => [], invalidate: () => undefined, dispose: () => isFree || showing.abandon() };
        },
        { overlay: true, overlayOptions: { nonCapturing: true, visible: () => false }, blocked },
      ).catch(failed);
    });
  } finally {
    signal.removeEventListener("abort", look);
    clearInterval(timer);
    stopListening();
    ui.setWidget(WIDGET, undefined);
  }
}

/** Puts the dialog in the prompt's place, until it ends or hands the keys back. */
function takeKeys(showing: Showing): Promise<void> {
  const { ui, signal, blocked } = showing;
  // When pi resets its screen it disposes of a dialog and never settles its promise, so this one is our own.
  return new Promise((resolve, reject) => {
    ui.custom<void>(
      (_tui, _theme, _keybindings, done) => {
        let left = false;
        const leave = (): void => {
          signal.removeEventListener("abort", leave);
          if (left) return;
          left = true;
          closeKeepingPrompt(ui, done);
          resolve();
        };
        signal.addEventListener("abort", leave);
        showing.leave = leave;
        return Object.assign(guarded(showing), { dispose: () => left || showing.abandon() });
      },
      { blocked },
    ).catch(reject);
  });
}

/** The dialog behind its grace period, which starts each time that it is first drawn with the keys. */
function guarded({ component, graceMs, toPrompt, blocked, tui }: Showing): Component & Focusable {
  const harmless = blocked.kind === "question" ? [...MOVEMENT_KEYS, ...TAB_KEYS] : MOVEMENT_KEYS;
  let focused = false;
  let seenAt: number | undefined;
  /** Digits and spaces that came too soon to answer. They may yet turn out to start a sentence. */
  let early = { keys: [] as string[], at: 0 };
  const isReady = (): boolean => graceMs === 0 || (seenAt !== undefined && performance.now() - seenAt >= graceMs);
  return {
    get focused() {
      return focused;
    },
    set focused(value) {
      focused = value;
      if (isFocusable(component)) component.focused = value;
      // pi also takes the focus away and gives it straight back, which is no new arrival.
      queueMicrotask(() => {
        if (!focused) seenAt = undefined;
      });
    },
    get capturesViewportInput() {
      return component.capturesViewportInput;
    },
    render(width) {
      if (focused) seenAt ??= performance.now();
      const lines = component.render(width);
      const hasRoom = lines.length < tui.terminal.rows - RESERVED_ROWS;
      return hasRoom && lines.at(-1) ? [...lines, ""] : lines;
    },
    invalidate: () => component.invalidate(),
    handleMouse: (event) => (isReady() ? component.handleMouse?.(event) : undefined),
    handleInput(data) {
      const typed = typedIn(data);
      const before = performance.now() - early.at < SENTENCE_GAP_MS ? early.keys : [];
      early = { keys: [], at: performance.now() };
      if (typed === undefined) {
        if (isReady() || harmless.some((key) => matchesKey(data, key))) component.handleInput?.(data);
      } else if (isReady() && before.length === 0) component.handleInput?.(data);
      else if (!isReady() && /^[\p{Nd}\s]$/u.test(typed)) early.keys = [...before, data];
      else toPrompt([...before, data]);
    },
  };
}
