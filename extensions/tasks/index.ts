import type { Core } from "#core/core";
import { complete } from "#ui/complete";
import { showReport, tell } from "#ui/report";
import { changeTask, isOpen, liveTasks } from "./list.ts";
import { createStore, type TaskStore } from "./store.ts";
import { addTaskTools, listForModel } from "./tools.ts";
import { fullList } from "./view.ts";
import { createWidget, type TaskWidget } from "./widget.ts";

const ACTIONS = ["hide", "show", "clear"];

/** The model's to-do list. Each session has its own, and the main session's is pinned above the editor. */
export function installTasks(core: Core): void {
  const widget = core.profile.kind === "main" ? createWidget(core) : undefined;
  const store = createStore(core, (tasks) => widget?.show(tasks));
  addTaskTools(core.tools, store);
  core.notices.standing("tasks", (_ctx, occasion) =>
    occasion === "compaction" && liveTasks(store.tasks()).some(isOpen)
      ? `Your task list:\n${listForModel(store.tasks())}`
      : undefined,
  );
  if (widget) addCommand(core, store, widget);
}

function addCommand({ pi, notices }: Core, store: TaskStore, widget: TaskWidget): void {
  pi.registerCommand("tasks", {
    description: "Show the task list, or hide, show or clear it",
    getArgumentCompletions: (typed) => complete(ACTIONS, typed),
    async handler(args, ctx) {
      const action = args.trim();
      const live = liveTasks(store.tasks());
      if (action && !ACTIONS.includes(action)) return tell(ctx, "Usage: /tasks [hide|show|clear]", "warning");
      if (action === "hide" || action === "show") widget.setHidden(action === "hide");
      if (action === "hide") return tell(ctx, "The task list is hidden. /tasks show brings it back.");
      if (live.length === 0) return tell(ctx, fullList(store.tasks()));
      if (!action) return showReport(ctx, "Task list", fullList(store.tasks()));
      if (action !== "clear") return;
      store.save(live.reduce((tasks, { id }) => changeTask(tasks, id, { status: "deleted" }), store.tasks()));
      notices.add("The user cleared the task list.");
      tell(ctx, "The task list is cleared.");
    },
  });
}
