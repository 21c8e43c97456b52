import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { JobPanel } from "./panel.ts";
import { askBeforeReload } from "./reload.ts";

const WIDGET = "onecode:jobs";

/** Puts the panel under the editor when the first job starts, so a session without jobs pays nothing for it. */
export function createDock(core: Core): { focus(): void } {
  const { family } = core;
  let isMounted = false;
  let panel: JobPanel | undefined;

  family.jobs.onChange(() => {
    const ui = family.screen();
    if (!ui || isMounted) return;
    isMounted = true;
    try {
      ui.setWidget(
        WIDGET,
        (tui, theme) => {
          askBeforeReload(core, ui, tui);
          panel = new JobPanel({ tui, theme, ui, family });
          return panel;
        },
        { placement: "belowEditor" },
      );
    } catch (error) {
      family.warn(`The jobs panel cannot be shown: ${errorMessage(error)}`);
    }
  });

  return { focus: () => panel?.focus() };
}
