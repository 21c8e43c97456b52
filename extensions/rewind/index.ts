import type { Loss } from "#core/approval";
import type { Controls } from "#core/controls";
import type { Core } from "#core/core";
import { followLinks, isInside } from "#core/paths";
import type { AfterStep, ToolCall } from "#core/pipeline";
import { isReadOnly } from "#core/shell/effects";
import { parseShell } from "#core/shell/parse";
import type { Access } from "#core/tool";
import type { Checkpoints } from "./checkpoints.ts";
import { runCommand } from "./commands.ts";
import { onDoubleEscape } from "./double-escape.ts";
import { rewindFiles } from "./files.ts";
import { takeNews } from "./journal.ts";
import type { Finish } from "./tracker.ts";

const PRUNE_AFTER_MS = 10_000;
const PRUNE_EVERY_MS = 60 * 60 * 1000;

export interface Rewind {
  /** The last step before a call, and the last after it: what a hook does to the file then counts as the call's. */
  before(call: ToolCall): Promise<void>;
  readonly after: AfterStep;
  readonly files: Controls["rewindFiles"];
}

/** What a call would destroy that has no other copy. With `unlessKept`, only if onecode cannot keep one. */
export async function lossOf(
  { host, session }: Core,
  checkpoints: Checkpoints,
  { accesses }: ToolCall,
  unlessKept: boolean,
): Promise<Loss | undefined> {
  const access = accesses.find((each) => each.kind === "command");
  const line = access && parseShell(access.command, { cwd: access.cwd, home: host.paths.home });
  if (!line || isReadOnly(line)) return undefined;
  return checkpoints.tracker()?.lossOf(session.cwd(), line, unlessKept);
}

export function installRewind(core: Core, checkpoints: Checkpoints): Rewind {
  const { pi, host, family, session } = core;
  const watched = new Map<ToolCall, () => Promise<void>>();

  async function watch(access: Access): Promise<Finish | undefined> {
    if (access.kind === "write") {
      // Plans and scratch files are no part of the user's work.
      if (isInside(followLinks(access.path), followLinks(host.paths.state))) return undefined;
      return checkpoints.tracker()?.watchFile(session.cwd(), access.path);
    }
    if (access.kind !== "command") return undefined;
    const line = parseShell(access.command, { cwd: access.cwd, home: host.paths.home });
    if (isReadOnly(line)) return undefined;
    const finish = await checkpoints.tracker()?.watchCommand(session.cwd(), line);
    const earlier = new Set(family.jobs.active());
    return () => {
      const left = family.jobs.active().filter((job) => !earlier.has(job) && job.owner.notices === core.notices);
      return finish?.(left.length > 0 ? Promise.all(left.map(({ ended }) => ended)) : undefined) ?? Promise.resolve();
    };
  }

  async function finish(isOver: (call: ToolCall) => boolean): Promise<undefined> {
    for (const [call, end] of watched) if (isOver(call) && watched.delete(call)) await end();
    return undefined;
  }

  // A call that is interrupted between its approval and its start gets no step after it.
  pi.on("tool_execution_end", ({ toolCallId }) => finish(({ id }) => id === toolCallId));
  pi.on("agent_end", () => finish(() => true));
  if (core.profile.kind === "main") installMain(core, checkpoints);

  return {
    async before(call) {
      const ends: Finish[] = [];
      for (const access of call.accesses) {
        const end = await watch(access);
        if (end) ends.push(end);
      }
      if (ends.length > 0) watched.set(call, async () => void (await Promise.all(ends.map((end) => end()))));
    },
    after: (call) => finish((each) => each === call),
    files: (ctx, to) => rewindFiles(core, checkpoints, ctx, to),
  };
}

function installMain(core: Core, checkpoints: Checkpoints): void {
  const { pi } = core;
  let pruning: NodeJS.Timeout | undefined;
  const pruneIn = (delay: number): void => {
    pruning = setTimeout(() => {
      pruneIn(PRUNE_EVERY_MS);
      void checkpoints.prune();
    }, delay).unref();
  };

  core.session.onStart((ctx) => {
    checkpoints.open(ctx.sessionManager.getSessionId());
    pruneIn(PRUNE_AFTER_MS);
    if (!core.can.draw) return;
    const isWanted = (): boolean => pi.getSettings().doubleEscapeAction === undefined;
    onDoubleEscape(ctx, isWanted, () => pi.sendUserMessage("/rewind", { expandPromptTemplates: true }));
  });
  core.notices.poll(() => takeNews(checkpoints.journal()));
  const catchUp = async (): Promise<void> => checkpoints.started()?.catchUp();
  // What a background command has done so far belongs to the prompt before this one.
  pi.on("before_agent_start", catchUp);
  // No scan may still be due when the user takes over.
  pi.on("agent_end", catchUp);
  pi.on("session_shutdown", async () => {
    clearTimeout(pruning);
    const tracker = checkpoints.started();
    await tracker?.close();
    // Short runs never reach the timer, and must not fill the store for ever.
    if (tracker) await checkpoints.prune();
  });

  const descriptions = {
    rewind: "Restore the code, the conversation or both to before a prompt",
    redo: "Undo the last rewind",
  };
  for (const command of ["rewind", "redo"] as const) {
    pi.registerCommand(command, {
      description: descriptions[command],
      handler: (args, ctx) => runCommand(command, args, { core, ctx, tracker: checkpoints.started() }),
    });
  }
}
