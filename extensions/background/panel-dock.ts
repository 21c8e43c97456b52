import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { JobPanel } from "./panel.ts";

const WIDGET = "onecode:jobs";

export interface Dock {
  focus(): Promise<void>;
}

/** Puts the panel under the editor when the first job starts, so a session without jobs pays nothing for it. */
export function createDock({ family }: Core): Dock {
  let mounted: Promise<JobPanel | undefined> | undefined;

  async function mount(): Promise<JobPanel | undefined> {
    const { JobPanel } = await import("./panel.ts");
    const ui = family.mainContext()?.ui;
    let panel: JobPanel | undefined;
    ui?.setWidget(
      WIDGET,
      (tui, theme) => {
        panel = new JobPanel({ tui, theme, ui, family });
        return panel;
      },
      { placement: "belowEditor" },
    );
    return panel;
  }

  family.jobs.onChange(() => {
    if (family.mainContext()?.mode !== "tui") return;
    mounted ??= mount().catch((error) => void family.warn(`The jobs panel cannot be shown: ${errorMessage(error)}`));
  });

  return { focus: async () => (await mounted)?.focus() };
}
