import { type Static, type TSchema, Type } from "typebox";
import { type Tool, type Tools, textResult } from "#core/tool";
import {
  changeTask,
  createTask,
  getTask,
  liveTasks,
  openBlockers,
  refs,
  replaceTasks,
  STATUSES,
  type Task,
  type Tasks,
} from "./list.ts";
import type { TaskStore } from "./store.ts";

const taskId = Type.String();
const subject = Type.String({ maxLength: 200, description: "A short imperative title" });
const ids = (description: string) => Type.Optional(Type.Array(taskId, { description }));
const status = Type.Enum(STATUSES, { type: "string" });
const todos = Type.Array(
  Type.Object({
    content: Type.String({ maxLength: 1000 }),
    status,
    activeForm: Type.Optional(Type.String({ maxLength: 200 })),
  }),
  {
    description: "Instead of the other arguments: the whole list, which replaces the present one",
  },
);
const common = {
  description: Type.Optional(Type.String({ maxLength: 10_000 })),
  activeForm: Type.Optional(Type.String({ maxLength: 200, description: 'Shown while in progress: "Running tests"' })),
  owner: Type.Optional(Type.String({ maxLength: 100 })),
};

const CreateInput = Type.Object({
  subject: Type.Optional(subject),
  ...common,
  blockedBy: ids("Tasks to finish first"),
  todos: Type.Optional(todos),
});
const UpdateInput = Type.Object({
  taskId,
  status: Type.Optional(status),
  subject: Type.Optional(subject),
  ...common,
  addBlockedBy: ids("Tasks to finish before this one"),
  addBlocks: ids("Tasks that must wait for this one"),
  removeBlockedBy: ids("Tasks to stop waiting for"),
});
const GetInput = Type.Object({ taskId });
const ListInput = Type.Object({});

/** One line for the model. */
function lineOf(tasks: Tasks, task: Task): string {
  const blockers = openBlockers(tasks, task);
  const owner = task.owner ? ` (owner: ${task.owner})` : "";
  return `#${task.id} [${task.status}] ${task.subject}${owner}${blockers.length > 0 ? ` (blocked by ${refs(blockers)})` : ""}`;
}

export function listForModel(tasks: Tasks): string {
  return liveTasks(tasks)
    .map((task) => lineOf(tasks, task))
    .join("\n");
}

export function addTaskTools(tools: Tools, store: TaskStore): void {
  type Own<P extends TSchema> = Pick<Tool<P>, "name" | "label" | "description" | "parameters" | "subject">;
  function add<P extends TSchema>(tool: Own<P>, run: (input: Static<P>, tasks: Tasks) => string): void {
    tools.add<P, undefined>({
      ...tool,
      deferred: true,
      access: () => [],
      execute: async ({ input }) => textResult(run(input, store.tasks())),
    });
  }

  add(
    {
      name: "task_create",
      label: "TaskCreate",
      description:
        "Add a task to the to-do list that the user sees. Use it to plan and track work of three or more steps. " +
        "Ids count up from 1, so one reply can create several tasks that depend on each other.",
      parameters: CreateInput,
      subject: (input) => input.subject || (input.todos && "the whole list"),
    },
    ({ blockedBy, todos: list, ...fields }, before) => {
      if (list?.length && fields.subject)
        throw new Error("Give subject for one task or todos for the whole list, not both.");
      if (list && !fields.subject) {
        store.save(
          replaceTasks(
            before,
            list.map(({ content, ...rest }) => ({ subject: content, ...rest })),
          ),
        );
        return listForModel(store.tasks()) || "The task list is empty.";
      }
      const { tasks, id } = createTask(before, { ...fields, addBlockedBy: blockedBy });
      store.save(tasks);
      return `Created ${lineOf(tasks, getTask(tasks, id))}`;
    },
  );

  add(
    {
      name: "task_update",
      label: "TaskUpdate",
      description:
        "Change a task on the to-do list. Mark it in_progress when you start it, and completed only when it is really done.",
      parameters: UpdateInput,
      subject: (input) => input.taskId && `#${input.taskId} ${input.status ?? ""}`.trim(),
    },
    (input, before) => {
      const { id } = getTask(before, input.taskId);
      const tasks = changeTask(before, id, input);
      store.save(tasks);
      const task = tasks.get(id);
      const isFreed = (other: Task): boolean =>
        other.id !== id && openBlockers(before, other).includes(id) && openBlockers(tasks, other).length === 0;
      const freed = liveTasks(tasks)
        .filter(isFreed)
        .map((other) => other.id);
      return `${task && lineOf(tasks, task)}${freed.length > 0 ? `\nNo longer blocked: ${refs(freed)}` : ""}`;
    },
  );

  add(
    {
      name: "task_get",
      label: "TaskGet",
      description: "Read one task on the to-do list, with its description and dependencies.",
      parameters: GetInput,
      subject: (input) => input.taskId && `#${input.taskId}`,
    },
    (input, tasks) => {
      const task = getTask(tasks, input.taskId);
      const waiting = liveTasks(tasks).flatMap((other) => (other.blockedBy.includes(task.id) ? other.id : []));
      return [lineOf(tasks, task), task.description, waiting.length > 0 && `Blocks ${refs(waiting)}`]
        .filter(Boolean)
        .join("\n");
    },
  );

  add(
    {
      name: "task_list",
      label: "TaskList",
      description: "List the to-do list's tasks with their status, owner and what blocks them.",
      parameters: ListInput,
    },
    (_input, tasks) => listForModel(tasks) || "The task list is empty.",
  );
}
