/** What becomes of text that is typed while there is no model to send it to. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

export const KEY_DROPPED = "That looks like a key, so it was dropped. Paste it when the sign-in asks for it.";

/** One long word with a digit in it is a key in the wrong field. Kept as a prompt, it would be stored and sent. */
export function looksLikeKey(text: string): boolean {
  return /^(?=.*\d)[\w-][\w.-]{23,}$/.test(text.trim());
}

/** Adds the text to the prompt editor. */
export function keep({ ui }: ExtensionContext, text: string): void {
  ui.setEditorText([ui.getEditorText(), text].filter(Boolean).join("\n"));
}
