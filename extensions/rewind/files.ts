import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { diffLines } from "diff";
import type { RewoundFiles } from "#core/controls";
import type { Core } from "#core/core";
import type { Checkpoints } from "./checkpoints.ts";
import { contentOf, worthNaming } from "./describe.ts";
import { readHistory } from "./history.ts";
import { planRewind, type Step } from "./plan.ts";
import { restore } from "./restore.ts";
import { REWIND_ENABLED } from "./settings.ts";
import type { Store } from "./store.ts";

/** Beyond this, a file counts as replaced whole. */
const MAX_EDIT_LENGTH = 2000;

/** `Controls.rewindFiles`. Nobody is asked, so a file that someone else has changed since is left alone. */
export async function rewindFiles(
  { host, family }: Core,
  checkpoints: Checkpoints,
  ctx: ExtensionContext,
  { entryId, isDryRun }: { entryId: string; isDryRun: boolean },
): Promise<RewoundFiles> {
  if (host.unsaved) throw new Error(`There are no checkpoints, because ${host.unsaved}.`);
  if (family.settings.get(REWIND_ENABLED) === false) throw new Error(`${REWIND_ENABLED.key} is false.`);
  if (!isDryRun && !ctx.isIdle()) throw new Error("Interrupt the turn, or wait for its end, before a rewind.");
  const tracker = checkpoints.started();
  await tracker?.catchUp();
  const history = readHistory(host, family.project(), family.settings, ctx.sessionManager);
  const prompt = history.prompts.find((each) => each.entryId === entryId);
  if (!prompt) throw new Error("That message is no prompt of this conversation.");

  const plan = planRewind(history, prompt);
  const outcome = isDryRun ? undefined : restore(history, { kind: "rewind", plan, overwrite: false });
  if (outcome) await tracker?.adopt(outcome.done.map(({ path }) => path));
  const steps = worthNaming(outcome?.done ?? plan.steps.filter(({ conflict }) => !conflict));
  const conflicts = plan.steps.flatMap(({ path, conflict }) => (conflict ? { path, reason: conflict } : []));
  return {
    changed: steps.map((step) => ({ path: step.path, ...countLines(history.store, step) })),
    left: [...conflicts, ...plan.skipped, ...(outcome?.failed ?? [])],
    caveats: plan.caveats,
  };
}

function countLines(store: Store, { before, after }: Step): { added: number; removed: number } {
  const [from, to] = [contentOf(store, before), contentOf(store, after)];
  if (from.includes(0) || to.includes(0)) return { added: 0, removed: 0 };
  const parts = diffLines(`${from}`, `${to}`, { maxEditLength: MAX_EDIT_LENGTH }) ?? [
    ...diffLines(`${from}`, ""),
    ...diffLines("", `${to}`),
  ];
  const total = (kind: "added" | "removed"): number =>
    parts.reduce((sum, part) => sum + (part[kind] ? part.count : 0), 0);
  return { added: total("added"), removed: total("removed") };
}
