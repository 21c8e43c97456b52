import type { Modes } from "#core/controls";
import type { Core } from "#core/core";
import { inheritPlan, readPlan } from "./plan-file.ts";
import { installReminders } from "./reminders.ts";
import { enterPlanMode, exitPlanMode } from "./tools.ts";

const CHILD_NOTICE = "Plan mode is on: only read and search. Edits, and commands that write, are refused.";

/** The tools and notices of plan mode. What the mode forbids is the gate's business. */
export function installPlanMode(core: Core, modes: Modes): void {
  const { pi, family, session, tools } = core;
  if (core.profile.kind === "child") {
    core.notices.standing("plan-mode", () => (modes.mode() === "plan" ? CHILD_NOTICE : undefined));
    return;
  }
  const reminders = installReminders(core, modes);
  tools.add(enterPlanMode(modes));
  tools.add(exitPlanMode(core, modes));
  session.onStart(() => inheritPlan(reminders.lastFile(), family.planFile()));
  if (!core.can.reachUser) {
    pi.on("agent_settled", () => {
      if (modes.mode() === "plan" && readPlan(family.planFile())) family.warn(`The plan is in ${family.planFile()}`);
    });
  }
}
