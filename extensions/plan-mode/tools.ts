import { Type } from "typebox";
import type { Choice, PlanAsk, PlanVerdict } from "#core/ask";
import type { Modes } from "#core/controls";
import type { Core } from "#core/core";
import type { PermissionMode } from "#core/host";
import { type Tool, textResult } from "#core/tool";
import { readPlan, writePlan } from "./plan-file.ts";

export function enterPlanMode(modes: Modes): Tool {
  return {
    name: "enter_plan_mode",
    label: "EnterPlanMode",
    description:
      "Switch to read-only planning, for a change that is large or could be made in several ways, so that the user approves a plan first. Not for small or clear tasks.",
    parameters: Type.Object({}),
    deferred: true,
    executionMode: "sequential",
    access: () => [],
    async execute() {
      modes.setMode("plan");
      return textResult("You are in plan mode.");
    },
  };
}

/** Offered only to a user who was in that mode before. */
const RETURNS: Partial<Record<PermissionMode, string>> = {
  dontAsk: "Yes, in don't ask mode",
  bypassPermissions: "Yes, and bypass permissions",
};

/** Asks for the mode to go on in. The cursor starts on the mode from before. */
function proposal(callId: string, file: string, text: string, before: PermissionMode, offersAuto: boolean): PlanAsk {
  const returning = RETURNS[before];
  const choices: Choice<PlanVerdict>[] = [
    { value: "default", label: "Yes, and ask before edits" },
    { value: "acceptEdits", label: "Yes, and accept edits" },
    { value: "revise", label: "No, keep planning", feedback: "What should change?" },
    ...(returning ? [{ value: before, label: returning }] : []),
    ...(offersAuto || before === "auto" ? [{ value: "auto", label: "Yes, in auto mode" } as const] : []),
  ];
  const cancel = { value: "stop", hint: "stop" } as const;
  return { kind: "plan", title: "Go ahead with this plan?", callId, file, text, choices, initial: before, cancel };
}

const EXIT_PARAMETERS = Type.Object({
  plan: Type.Optional(
    Type.String({ description: "Markdown that replaces the plan file. Omit it if the file is written." }),
  ),
});

export function exitPlanMode(core: Core, modes: Modes): Tool<typeof EXIT_PARAMETERS> {
  return {
    name: "exit_plan_mode",
    label: "Plan",
    description: "Show the plan file to the user for approval. Plan mode ends only if they approve.",
    parameters: EXIT_PARAMETERS,
    deferred: true,
    executionMode: "sequential",
    access: () => [],
    async execute(call) {
      const {
        id,
        input: { plan },
        signal,
        ctx,
      } = call;
      const file = core.family.planFile();
      if (modes.mode() !== "plan")
        throw new Error("Plan mode is off, so there is nothing to approve. Go on with the task.");
      if (plan?.trim()) await writePlan(file, plan);
      const proposed = readPlan(file);
      if (!proposed) throw new Error(`There is no plan yet. Write it to ${file}, then call this again.`);
      const request = proposal(id, file, proposed, modes.modeBeforePlan(), modes.offersAuto(ctx));
      const outcome = await core.ask(request, { signal, call });
      if (outcome.status === "unavailable") {
        return textResult(
          `Nobody can approve a plan in this run, so plan mode stays on. Sum up the plan, say that it is in ${file}, and stop.`,
        );
      }
      if (outcome.status !== "answered") throw new Error("The plan was not approved: the question was withdrawn.");
      const { value, feedback, input, by } = outcome.answer;
      if (typeof input?.plan === "string") await writePlan(file, input.plan);
      const who = by === "hook" ? "A hook" : "The user";
      const current = readPlan(file);
      const edits = current === proposed ? "" : `\n\n${who} edited the plan. It now reads:\n\n${current}`;
      if (value === "revise" || value === "stop") {
        // Later, or pi would replace this result with its own words.
        if (value === "stop") setImmediate(() => ctx.abort());
        const said = feedback ? `They say: ${feedback}` : "Ask what they would change.";
        const details = { status: "unapproved", summary: `Not approved${feedback ? `: ${feedback}` : ""}` };
        const result = textResult(`${who} did not approve the plan, and plan mode stays on. ${said}${edits}`, details);
        return { ...result, terminate: value === "stop" };
      }
      modes.setMode(value);
      const note = feedback && !by ? ` They add: ${feedback}` : "";
      const details = { status: "approved", summary: `Approved${note && `: ${feedback}`}` };
      return textResult(`${who} approved the plan. Carry it out.${note}${edits}`, details);
    },
  };
}
