import { existsSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Modes } from "#core/controls";
import type { Core } from "#core/core";
import { storedIn } from "#core/entries";
import { isObject } from "#core/json";
import planning from "./planning.md";

/** The session entry that records what the model was last told: `{version: 1, planning, file}`. */
const TOLD = "onecode:plan-mode";

interface Told {
  readonly planning: boolean;
  readonly file: string;
}

/**
 * Tells the model when plan mode starts or ends, and where the plan is after a compaction. The mode is not saved with a
 * session, so a resumed conversation may believe in a plan mode that is over: hence the record of what was said.
 */
export function installReminders(
  { pi, family, session, notices }: Core,
  modes: Modes,
): { lastFile(): string | undefined } {
  let told: Told | undefined;
  const recall = (ctx: ExtensionContext): void => {
    told = lastTold(ctx);
  };

  function state(): string {
    const file = family.planFile();
    told = { planning: modes.mode() === "plan", file };
    pi.appendEntry(TOLD, { version: 1, ...told });
    const hasPlan = existsSync(file);
    if (!told.planning) return `Plan mode is off.${hasPlan ? ` The plan is in ${file}.` : ""}`;
    return planning.trim().replace("{{file}}", () => file) + (hasPlan ? "\nThat file holds a plan already." : "");
  }

  session.onStart(recall);
  pi.on("session_tree", (_event, ctx) => recall(ctx));
  notices.standing("plan-mode", (_ctx, occasion) => (occasion === "compaction" && told ? state() : undefined));
  notices.poll(() => {
    const changed = (told?.planning ?? false) !== (modes.mode() === "plan");
    return changed || (told && told.file !== family.planFile()) ? state() : undefined;
  });
  return { lastFile: () => told?.file };
}

function lastTold(ctx: ExtensionContext): Told | undefined {
  const data = storedIn(ctx.sessionManager.getBranch(), TOLD).at(-1);
  if (!isObject(data) || data.version !== 1 || typeof data.file !== "string") return undefined;
  return { planning: data.planning === true, file: data.file };
}
