import { truncateToWidth } from "@earendil-works/pi-tui";
import type { Core } from "#core/core";
import { focusedEditor } from "#core/typing";
import { NO_PAINT } from "#ui/pages";
import { isOpen, liveTasks, type Tasks } from "./list.ts";
import { widgetLines } from "./view.ts";

const KEY = "onecode:tasks";
const MAX_ROWS = 6;
/** The share of the terminal's height that the rows may take. */
const HEIGHT_SHARE = 1 / 6;

export interface TaskWidget {
  show(tasks: Tasks): void;
  setHidden(hidden: boolean): void;
}

/** Pins the list above the editor. A finished list stays until the next prompt. */
export function createWidget({ pi, family, can }: Core): TaskWidget {
  let tasks: Tasks = new Map();
  let hidden = false;
  let dismissed = false;
  let pinned = false;

  function draw(): void {
    const ctx = family.mainContext();
    const live = liveTasks(tasks);
    const wanted = !hidden && live.length > 0 && (!dismissed || live.some(isOpen));
    if (!ctx || !(wanted || pinned)) return;
    pinned = wanted;
    if (!wanted) ctx.ui.setWidget(KEY, undefined);
    else if (!can.draw) ctx.ui.setWidget(KEY, widgetLines(tasks, MAX_ROWS, NO_PAINT));
    else {
      ctx.ui.setWidget(KEY, (tui, theme) => ({
        invalidate() {},
        render(width) {
          // A dialog or a panel needs the room more.
          const isCovered = family.dialogs.isOpen() || !focusedEditor(tui);
          const rows = isCovered ? 0 : Math.min(MAX_ROWS, Math.floor(tui.terminal.rows * HEIGHT_SHARE));
          return rows === 0
            ? []
            : widgetLines(tasks, rows, theme).map((line) => truncateToWidth(` ${line}`, width, "…"));
        },
      }));
    }
  }

  pi.on("before_agent_start", () => {
    dismissed = true;
    if (!liveTasks(tasks).some(isOpen)) draw();
  });

  return {
    show(next) {
      tasks = next;
      dismissed = false;
      draw();
    },
    setHidden(next) {
      hidden = next;
      dismissed = false;
      draw();
    },
  };
}
