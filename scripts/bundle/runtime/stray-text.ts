import { type Component, fuzzyFilter, getKeybindings, type TUI } from "@earendil-works/pi-tui";
import { plainLine } from "#core/safe-text";
import { typeAtPrompt, typedIn } from "#core/typing";
import { startsWords } from "#ui/picker";

interface Selector {
  readonly baseTitle: string;
  readonly titleText: { setText(text: string): void };
  /** All that was typed, which goes to the prompt when the selector closes. */
  strayText?: string;
  /** From a printable key until any other but Enter. */
  isInSentence?: boolean;
}

export function isText(data: string): boolean {
  return typedIn(data) !== undefined;
}

/**
 * Keeps a sentence from choosing in pi's plain selector. Closing it would be an answer, and it can open before there
 * is a prompt, so the text is shown in place. Returns whether the key was part of the sentence.
 */
export function takesAsText(selector: Selector, data: string, paint: (title: string) => string): boolean {
  const keys = getKeybindings();
  const moves = keys.matches(data, "tui.select.up") || keys.matches(data, "tui.select.down");
  const typed = moves ? undefined : typedIn(data);
  if (typed === undefined && !selector.isInSentence) return false;
  if (keys.matches(data, "tui.select.confirm") || keys.matches(data, "tui.editor.deleteCharBackward")) return true;
  selector.isInSentence = typed !== undefined;
  selector.strayText = (selector.strayText ?? "") + (typed ?? "");
  const note = `\n\nTyping chooses nothing. Use ↑↓, then Enter: ${plainLine(selector.strayText)}`;
  selector.titleText.setText(paint(selector.baseTitle) + (selector.isInSentence ? note : ""));
  return selector.isInSentence;
}

/** pi's search takes letters from anywhere in a name, so that almost any short sentence would find one. */
export const filterByWords: typeof fuzzyFilter = (items, query, textOf, penaltyOf) =>
  fuzzyFilter(
    items.filter((item) => startsWords(textOf(item), query)),
    query,
    textOf,
    penaltyOf,
  );

/** Makes a selector that the user opened close at the first printable key, which goes on to the prompt. */
export function closeOnText(selector: Component, close: () => void, tui: TUI): void {
  const handleKey = selector.handleInput?.bind(selector);
  selector.handleInput = (data) => {
    if (isText(data)) {
      close();
      typeAtPrompt(tui, [data]);
    } else handleKey?.(data);
  };
}
