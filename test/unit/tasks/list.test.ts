import { expect, test } from "vitest";
import { changeTask, createTask, getTask, openBlockers } from "../../../extensions/tasks/list.ts";

/** Each waits for the one before. */
const chain = ["a", "b", "c"].reduce(
  (tasks, subject, index) => createTask(tasks, { subject, addBlockedBy: index ? [String(index)] : [] }).tasks,
  new Map(),
);

test.each([
  ["1", { addBlockedBy: ["1"] }, "(#1 waits for #1)"],
  ["1", { addBlockedBy: ["3"] }, "(#1 waits for #3 waits for #2 waits for #1)"],
  ["3", { addBlocks: ["1"] }, "cycle"],
  ["1", { addBlocks: ["9"] }, "no task #9"],
  ["9", {}, "no task #9"],
  ["1", { subject: " " }, "needs a subject"],
])("task %s refuses %j", (id, change, message) => {
  expect(() => changeTask(chain, id, change)).toThrow(message);
});

test("a deleted task blocks nothing and keeps its id, and a dependency can be removed", () => {
  const deleted = changeTask(chain, "2", { status: "deleted" });
  expect(openBlockers(deleted, getTask(deleted, "3"))).toEqual([]);
  expect(() => getTask(deleted, "2")).toThrow("was deleted");
  expect(createTask(changeTask(chain, "3", { status: "deleted" }), { subject: "d" }).id).toBe("4");
  expect(getTask(changeTask(chain, "3", { removeBlockedBy: ["#2"] }), "3").blockedBy).toEqual([]);
});
