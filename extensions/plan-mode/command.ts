import type { Modes } from "#core/controls";
import type { Core } from "#core/core";
import { displayPath } from "#core/paths";
import { revealedText } from "#core/safe-text";
import { showPages } from "#ui/pages";
import { readPlan } from "./plan-file.ts";
import { renderPlan } from "./view.ts";

/** `/plan [task]`. Gives the task, which goes on to the model as the user's prompt. */
export async function runPlanCommand(core: Core, modes: Modes, task: string): Promise<string | undefined> {
  const { family } = core;
  const wasPlanning = modes.mode() === "plan";
  if (!wasPlanning) modes.setMode("plan");
  if (task) return task;
  const text = readPlan(family.planFile());
  if (wasPlanning && text) await showPlan(core, revealedText(text));
  else family.tell(`Plan mode is on. ${text ? "/plan again shows the plan." : "Say what you want planned."}`);
  return undefined;
}

async function showPlan({ family, host, session, can }: Core, plan: string): Promise<void> {
  if (!can.draw) return family.tell(plan);
  const title = `Plan  ${displayPath(family.planFile(), session.cwd(), host.paths.home)}`;
  await showPages(family, title, [{ name: "Plan", draw: (_paint, width) => renderPlan(plan, width) }]);
}
