import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Core } from "#core/core";
import { succeeds } from "#core/errors";
import { noticeTexts } from "#core/notices";
import { gitSnapshot } from "./git-snapshot.ts";
import { memoryIndex } from "./memory.ts";
import memoryNote from "./memory-note.md";
import { GIT_SNAPSHOT } from "./settings.ts";

/** How long a request waits for git. A slower snapshot comes with the next notice. */
const GIT_WAIT_MS = 150;

/** The latest git snapshot of each directory. A family shares one, so that children start no git of their own. */
export type Snapshots = Map<string, Promise<string | undefined>>;

/** States the date, the scratch and memory folders and a git snapshot. A date or folder that changes is stated again. */
export function stateSurroundings(core: Core, snapshots: Snapshots): void {
  const { pi, host, family, session, notices, profile } = core;
  let stated: string | undefined;
  let folders: string[] | undefined;

  function facts(): string[] {
    folders ??= describeFolders(core);
    return [`Today is ${today()}.`, ...folders];
  }

  async function snapshot(): Promise<string | undefined> {
    if (family.settings.get(GIT_SNAPSHOT) === false) return undefined;
    const cwd = session.cwd();
    const taken = (profile.kind === "child" && snapshots.get(cwd)) || gitSnapshot(host, cwd);
    snapshots.set(cwd, taken);
    const soon = await Promise.race([taken, delay(GIT_WAIT_MS, false as const, { ref: false })]);
    if (soon === false) void taken.then((late) => late && notices.add(late));
    return soon || undefined;
  }

  notices.standing("surroundings", async () => {
    stated = facts().join("\n");
    return [stated, await snapshot()].filter(Boolean).join("\n");
  });
  notices.poll((ctx) => {
    const known = stated ?? noticeTexts(ctx).join("\n");
    const now = facts();
    stated = now.join("\n");
    return now.filter((fact) => !known.includes(fact)).join("\n");
  });
  pi.on("session_tree", () => {
    stated = undefined;
  });
}

function describeFolders({ host, family, profile }: Core): string[] {
  const index = profile.kind === "main" && memoryIndex({ host, project: family.project(), settings: family.settings });
  const memory = index ? [memoryNote.trim().replace("{folder}", () => dirname(index))] : [];
  // In a read-only home there is no such folder to offer.
  if (!succeeds(() => mkdirSync(family.scratchFolder(), { recursive: true, mode: 0o700 }))) return memory;
  return [`Keep temporary files in ${family.scratchFolder()}, which needs no approval.`, ...memory];
}

/** In the user's time zone. Not through `Intl`, whose first use is slow. */
function today(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return `${now.toDateString().slice(0, 3)} ${local.toISOString().slice(0, 10)}`;
}
