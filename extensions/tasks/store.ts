import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Core } from "#core/core";
import { check } from "#core/schema";
import { type Task, TaskSchema, type Tasks } from "./list.ts";

const ENTRY = "onecode:tasks";
/** Holds the tasks that one change touched, each in full. */
const EntrySchema = Type.Object({ version: Type.Literal(1), tasks: Type.Array(TaskSchema) });

export interface TaskStore {
  tasks(): Tasks;
  save(next: Tasks): void;
}

/** Keeps the list in the session's branch, so that it follows a resume, a fork and `/tree`, and outlasts compaction. */
export function createStore({ pi, session, family }: Core, onChange: (tasks: Tasks) => void): TaskStore {
  let tasks: Tasks = new Map();

  function restore(ctx: ExtensionContext): void {
    const stored = new Map<string, Task>();
    let unreadable = 0;
    for (const entry of ctx.sessionManager.getBranch()) {
      if (entry.type !== "custom" || entry.customType !== ENTRY) continue;
      const checked = check(EntrySchema, entry.data);
      if (checked.ok) for (const task of checked.value.tasks) stored.set(task.id, task);
      else unreadable++;
    }
    if (unreadable > 0)
      family.warn("Part of this session's task list is damaged or from a newer onecode, and was left out.");
    tasks = stored;
    onChange(tasks);
  }
  session.onStart(restore);
  pi.on("session_tree", (_event, ctx) => restore(ctx));

  return {
    tasks: () => tasks,
    save(next) {
      const changed = [...next.values()].filter((task) => task !== tasks.get(task.id));
      if (changed.length > 0) pi.appendEntry(ENTRY, { version: 1, tasks: JSON.parse(JSON.stringify(changed)) });
      tasks = next;
      onChange(tasks);
    },
  };
}
