/** Tells typing from choosing, for every dialog and panel: a sentence never picks anything, whatever it starts with. */
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { type Component, decodePrintableKey, getKeybindings, type TUI } from "@earendil-works/pi-tui";
import { plainText } from "./safe-text.ts";

/** Printable keys that come closer together than this are a sentence. */
export const SENTENCE_GAP_MS = 300;

const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";

/** The text that `data` enters: a character, a composed word or a paste. Undefined for any other key. */
export function typedIn(data: string): string | undefined {
  if (data.startsWith(PASTE_START)) return plainText(data) || undefined;
  return decodePrintableKey(data) ?? (/^\P{Cc}+$/u.test(data) ? data : undefined);
}

/** The digit from 1 to 9 that `data` is, full-width ones included. */
export function digitIn(data: string): number | undefined {
  const character = decodePrintableKey(data) ?? data;
  return /^[1-9１-９]$/.test(character) ? Number(character.normalize("NFKC")) : undefined;
}

export function asPaste(text: string): string {
  return PASTE_START + text + PASTE_END;
}

/** `data` for pi's editor, which drops a paste's escape characters but keeps the rest of each sequence, and 8-bit controls. */
export function forEditor(data: string): string {
  if (!data.startsWith(PASTE_START)) return data.replace(/[\x80-\x9f]/g, "");
  // biome-ignore lint/suspicious/noControlCharactersInRegex: tmux can send a pasted line break as this key sequence
  return asPaste(plainText(data.replace(/\x1b\[10[69];5u/g, "\n")));
}

/** Both of pi's renderers have this method, but the interface that they share leaves it out. */
export function focusedComponent(tui: TUI): Component | null {
  return (tui as TUI & { getFocusedComponent(): Component | null }).getFocusedComponent();
}

/** pi hands its screen only to a component's factory. Throws where there is none. */
export function screenOf(ui: ExtensionUIContext): TUI {
  let screen: TUI | undefined;
  ui.setWidget("onecode:screen", (tui) => {
    screen = tui;
    return { render: () => [], invalidate: () => undefined };
  });
  ui.setWidget("onecode:screen", undefined);
  if (!screen) throw new Error("There is no terminal.");
  return screen;
}

/** The prompt editor, if it has the keys. */
export function focusedEditor(tui: TUI): Component | undefined {
  const focused = focusedComponent(tui);
  return focused && "getText" in focused && "setText" in focused ? focused : undefined;
}

/** pi ends a dialog by setting the prompt as it was before, which would drop text that was handed to it meanwhile. */
export function closeKeepingPrompt(ui: ExtensionUIContext, close: () => void): void {
  const text = ui.getEditorText();
  close();
  if (text && text !== ui.getEditorText()) ui.setEditorText(text);
}

/** Types into the prompt, once a dialog has given the keys back to it. */
export function typeAtPrompt(tui: TUI, keys: readonly string[]): void {
  for (const key of keys) focusedEditor(tui)?.handleInput?.(key);
  tui.requestRender();
}

/**
 * What a printable key is on a list of choices. One that `waits` acts only if no other printable key follows it. An
 * `instant` one acts at once, so the dialog must be able to take it back.
 */
export type Role = "text" | "waits" | "instant";

export interface Choices {
  /** Whether a text field has the keys, where nothing needs telling apart. */
  isTyping(): boolean;
  /** `before` holds the printable keys that came just ahead of this one. */
  roleOf(data: string, before: readonly string[]): Role;
  /** Handles a key as a key. */
  press(data: string): void;
  /** Takes the start of a sentence, from its first key. Instant keys among them have been pressed already. */
  write(keys: readonly string[]): void;
}

export interface KeyReader {
  read(data: string): void;
  /** Drops a key that still waits. */
  reset(): void;
}

export function createKeyReader(choices: Choices): KeyReader {
  let recent: string[] = [];
  let waiting: string | undefined;
  let timer: NodeJS.Timeout | undefined;

  function reset(): void {
    clearTimeout(timer);
    recent = [];
    waiting = undefined;
  }

  /** Returns whether a key was waiting. */
  function settle(): boolean {
    const key = waiting;
    reset();
    if (key !== undefined) choices.press(key);
    return key !== undefined;
  }

  function readPrintable(data: string): void {
    const role = waiting === undefined ? choices.roleOf(data, recent) : "text";
    const keys = [...recent, data];
    reset();
    if (role === "text") {
      choices.write(keys);
      return;
    }
    if (role === "waits") waiting = data;
    else choices.press(data);
    if (choices.isTyping()) return;
    recent = keys;
    timer = setTimeout(settle, SENTENCE_GAP_MS);
  }

  return {
    reset,
    read(data) {
      if (!choices.isTyping() && typedIn(data) !== undefined) return readPrintable(data);
      const bindings = getKeybindings();
      const takesBack =
        bindings.matches(data, "tui.select.cancel") || bindings.matches(data, "tui.editor.deleteCharBackward");
      if (takesBack) reset();
      // The Enter of "2⏎" belongs to that digit, and must not answer whatever comes next.
      else if (settle() && bindings.matches(data, "tui.select.confirm") && !choices.isTyping()) return;
      choices.press(data);
    },
  };
}
