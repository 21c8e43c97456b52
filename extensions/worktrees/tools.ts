import { Type } from "typebox";
import type { Core } from "#core/core";
import { jobName } from "#core/job-text";
import { type Access, type Tool, textResult } from "#core/tool";
import { type Checkouts, describeWork, isPresent, type Work } from "./checkouts.ts";
import type { Worktree } from "./location.ts";
import type { Stay } from "./stay.ts";

const LISTED_FILES = 20;
const ASKS: Access[] = [{ kind: "opaque" }];

const EnterInput = Type.Object({
  name: Type.Optional(Type.String({ description: "A new name, or an existing worktree's. Default: a random one" })),
});
const ExitInput = Type.Object({
  action: Type.Enum(["keep", "remove"], { type: "string", description: "remove deletes the worktree and its branch" }),
  discard_changes: Type.Optional(
    Type.Boolean({ description: "Remove it even with uncommitted or unmerged work. Only if the user said so" }),
  ),
});

export interface WorktreeParts {
  readonly checkouts: Checkouts;
  readonly stay: Stay;
  isPlanning(): boolean;
}

export function whereabouts({ path, branch }: Worktree): string {
  return `You work in the git worktree ${path}, on branch ${branch}. Commands and relative paths start there. Leave other checkouts alone.`;
}

export function enterTool({ session }: Core, { checkouts, stay, isPlanning }: WorktreeParts): Tool<typeof EnterInput> {
  return {
    name: "enter_worktree",
    label: "EnterWorktree",
    description:
      "Make a git worktree from HEAD under .claude/worktrees/ and move this session into it. Use it when the user asks for a worktree. Uncommitted and ignored files stay behind.",
    parameters: EnterInput,
    deferred: true,
    // The calls after it must be resolved and judged in the new place.
    executionMode: "sequential",
    access: () => (isPlanning() ? ASKS : []),
    subject: ({ name }) => name,
    async execute({ input: { name }, signal, ctx }) {
      const inside = stay.current();
      if (inside) throw new Error(`This session is already in the worktree ${inside.path}. Call exit_worktree first.`);
      const worktree = await checkouts.open(session.cwd(), name || undefined, signal);
      stay.move(ctx, worktree);
      const origin = worktree.base
        ? `It was made from ${worktree.base.slice(0, 12)}, without uncommitted or ignored files.`
        : "It holds earlier work under that name.";
      return textResult(`${whereabouts(worktree)} ${origin}`, { path: worktree.path, branch: worktree.branch });
    },
  };
}

export function exitTool({ family }: Core, { checkouts, stay, isPlanning }: WorktreeParts): Tool<typeof ExitInput> {
  async function remove(worktree: Worktree, discard: boolean): Promise<string> {
    const users = family.jobs
      .active()
      .filter(({ kind, state }) => kind !== "timer" && (state.phase !== "running" || state.startedAt >= stay.since()));
    if (users.length > 0) {
      throw new Error(
        `These tasks may be using the worktree: ${users.map(jobName).join(", ")}. Stop them, or keep it.`,
      );
    }
    const work = await checkouts.inspect(worktree);
    const lost = describeWork(work);
    if (lost && !discard) {
      throw new Error(
        `Nothing was removed. ${inventory(worktree, work)}\nKeep it, or ask the user before setting discard_changes.`,
      );
    }
    await checkouts.remove(worktree);
    const recovery = work.commits > 0 ? ` Its last commit was ${work.head}.` : "";
    return `Removed the worktree and branch ${worktree.branch}${lost && `, discarding ${lost}`}.${recovery}`;
  }

  return {
    name: "exit_worktree",
    label: "ExitWorktree",
    description: "Leave the worktree and return to where the session started, keeping it or removing it.",
    parameters: ExitInput,
    deferred: true,
    executionMode: "sequential",
    access: ({ action, discard_changes }) => (action === "remove" && (discard_changes || isPlanning()) ? ASKS : []),
    subject: ({ action }) => action,
    async preview() {
      const worktree = stay.current();
      if (!worktree || !isPresent(worktree)) return undefined;
      return {
        text: `Deletes the worktree and its branch. ${inventory(worktree, await checkouts.inspect(worktree))}`,
      };
    },
    async execute({ input: { action, discard_changes = false }, ctx }) {
      const worktree = stay.current();
      if (!worktree) throw new Error("This session has not entered a worktree.");
      let outcome = `The worktree ${worktree.path} is kept, on branch ${worktree.branch}.`;
      if (!isPresent(worktree)) outcome = `The worktree ${worktree.path} was already gone. Its branch is untouched.`;
      else if (action === "remove") outcome = await remove(worktree, discard_changes);
      stay.move(ctx, undefined);
      return textResult(`${outcome} You work in ${ctx.cwd} again.`);
    },
  };
}

function inventory({ path }: Worktree, work: Work): string {
  const more = work.files.length > LISTED_FILES ? ["…"] : [];
  const summary = `${path} has ${describeWork(work) || "no uncommitted or unmerged work"}.`;
  return [summary, ...work.files.slice(0, LISTED_FILES), ...more].join("\n");
}
