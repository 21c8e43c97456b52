import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isKeyRelease, matchesKey, type TUI } from "@earendil-works/pi-tui";
import { focusedEditor, screenOf } from "#core/typing";

/** pi's own limit for the second press. */
const DOUBLE_MS = 500;

/** Takes the second Esc at an idle, empty prompt before pi sees it. */
export function onDoubleEscape(ctx: ExtensionContext, isWanted: () => boolean, action: () => void): void {
  let tui: TUI | undefined;
  let pressedAt = 0;

  function isAtPrompt(): boolean {
    tui ??= screenOf(ctx.ui);
    return focusedEditor(tui) !== undefined && ctx.ui.getEditorText().trim() === "";
  }

  ctx.ui.onTerminalInput((data) => {
    if (isKeyRelease(data)) return undefined;
    // Over a slow link both presses arrive as one.
    const isPair = data === "\x1b\x1b";
    const counts = (isPair || matchesKey(data, "escape")) && ctx.isIdle() && isWanted() && isAtPrompt();
    const isSecond = counts && (isPair || Date.now() - pressedAt < DOUBLE_MS);
    pressedAt = counts && !isSecond ? Date.now() : 0;
    if (!isSecond) return undefined;
    action();
    return { consume: true };
  });
}
