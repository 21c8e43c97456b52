/** What the inbox adds to a session in the terminal. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { showPanel } from "#ui/panel";
import { browseInbox, type Screen } from "./browse.ts";
import { watchWaiting } from "./client.ts";

/** Counts in the footer what waits in other sessions. Returns the way to stop. */
export function countInFooter({ host }: Core, { ui, sessionManager }: ExtensionContext): () => void {
  const own = sessionManager.getSessionId();
  let shown = 0;
  return watchWaiting(host, (waiting) => {
    const { length } = waiting.filter(({ sessionId }) => sessionId !== own);
    if (length === shown) return;
    shown = length;
    ui.setStatus("inbox", length > 0 ? ui.theme.fg("warning", `${length} waiting in /inbox`) : undefined);
  });
}

export async function showInbox(core: Core, { ui }: ExtensionContext, show: Screen["show"]): Promise<void> {
  const keep = (text: string): void => ui.setEditorText([ui.getEditorText(), text].filter(Boolean).join("\n\n"));
  await browseInbox(
    { viewer: { ...core, keep }, show, panel: (create) => showPanel(ui, create) },
    { canAttach: false },
  );
}
