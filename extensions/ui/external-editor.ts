import { ExtensionEditorComponent } from "@earendil-works/pi-coding-agent";
import { Editor, type TUI } from "@earendil-works/pi-tui";
import type { DialogHost } from "#core/dialogs";

/**
 * Edits `text` in the user's editor, and gives it back unchanged if that fails. `key` is the press that asked for it,
 * which must match `app.editor.external`, and `command` is pi's `externalEditor` setting.
 *
 * An editor needs the controlling terminal, which our own child processes give up, and pi exports its routine only
 * inside this component. So one is made, never shown, and handed the key. It restarts the screen when it is done.
 */
export function editExternally(
  { tui, keybindings }: Pick<DialogHost<unknown>, "tui" | "keybindings">,
  request: { text: string; key: string; command: string | undefined },
): Promise<string> {
  return new Promise((resolve) => {
    const screen: Pick<TUI, "terminal" | "stop" | "start" | "requestRender"> = {
      terminal: tui.terminal,
      stop: () => tui.stop(),
      requestRender: (force) => tui.requestRender(force),
      start() {
        tui.start();
        resolve(component.children.find((child) => child instanceof Editor)?.getText() ?? request.text);
      },
    };
    const unused = (): void => undefined;
    const { text, key, command } = request;
    const component = new ExtensionEditorComponent(screen as TUI, keybindings, "", text, unused, unused, {}, command);
    component.handleInput(key);
  });
}
