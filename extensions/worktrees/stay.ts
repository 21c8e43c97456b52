import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Core } from "#core/core";
import { followLinks, isInside } from "#core/paths";
import { check } from "#core/schema";
import { isPresent } from "./checkouts.ts";
import { type Worktree, worktreeAt } from "./location.ts";

const ENTRY = "onecode:worktree";
const EntrySchema = Type.Object({ version: Type.Literal(1), path: Type.Union([Type.String(), Type.Null()]) });

/** Which worktree the main session is in. It is kept in the session's branch, so it follows a resume and `/tree`. */
export interface Stay {
  current(): Worktree | undefined;
  /** When the session came to be where it is. */
  since(): number;
  /** Moves every tool there, or back to where the session started. */
  move(ctx: ExtensionContext, to: Worktree | undefined): void;
  /** Goes to where the session's branch says that it is. */
  restore(ctx: ExtensionContext): void;
}

export function createStay({ pi, session, family, notices }: Core): Stay {
  let current: Worktree | undefined;
  let since = 0;

  function settle(ctx: ExtensionContext, to: Worktree | undefined): void {
    if (to?.path === current?.path) return;
    [current, since] = [to, Date.now()];
    session.moveTo(to?.path ?? ctx.cwd);
    ctx.ui.setStatus(ENTRY, to && `worktree ${to.name}`);
  }

  function move(ctx: ExtensionContext, to: Worktree | undefined): void {
    pi.appendEntry(ENTRY, { version: 1, path: to?.path ?? null });
    settle(ctx, to);
  }

  /** The path becomes a working directory, and an imported session file can hold any. */
  function isUsable(worktree: Worktree): boolean {
    return isInside(followLinks(family.project().root), worktree.root) && isPresent(worktree);
  }

  function restore(ctx: ExtensionContext): void {
    const entry = ctx.sessionManager.getBranch().findLast((one) => one.type === "custom" && one.customType === ENTRY);
    const stored = entry?.type === "custom" ? check(EntrySchema, entry.data) : undefined;
    const path = stored?.ok ? stored.value.path : null;
    const worktree = path === null ? undefined : worktreeAt(path);
    if (path === null || (worktree && isUsable(worktree))) {
      settle(ctx, worktree);
      return;
    }
    const news = `The worktree ${path} is gone, so this session works in ${ctx.cwd} again.`;
    family.warn(news);
    notices.add(news);
    move(ctx, undefined);
  }

  return { current: () => current, since: () => since, move, restore };
}
