import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { PromptStep } from "#core/prompts";
import { complete } from "#ui/complete";
import { runCommand } from "./command.ts";
import { watchForInterruptions } from "./interrupted.ts";
import { createRuns, type RunNeeds, type Runs } from "./runs.ts";
import { workflowTool } from "./tool.ts";

/** The word by itself, and not as part of a path, a flag or a file's name. */
const KEYWORD = /(?<![\w/.-])ultracode(?![\w/-]|\.\w)/i;
const FOR_THIS_PROMPT =
  "The user wrote ultracode: do this task with the workflow tool, unless they are only talking about the word.";
const TURNED_ON =
  "The user has turned ultracode on: do every substantial task with the workflow tool, and have agents check each other's results. Answer small things directly.";
const TURNED_OFF = "The user has turned ultracode off: use the workflow tool only when asked.";
const ACTIONS = ["list", "stop", "log", "save"];

export interface WorkflowNeeds extends RunNeeds {
  isUltracode(): boolean;
}

/** Only the main session runs workflows. */
export function installWorkflows(core: Core, needs: WorkflowNeeds): { keyword?: PromptStep } {
  const { pi } = core;
  if (core.profile.kind === "child") return {};
  let made: Runs | undefined;
  const runs = (): Runs => (made ??= createRuns(core, needs));

  core.tools.add(workflowTool(core, { runs, started: watchForInterruptions(core) }));
  pi.registerCommand("workflows", {
    description: "Watch, stop and save workflow runs",
    getArgumentCompletions: (typed) => complete(ACTIONS, typed),
    async handler(args, ctx) {
      await runCommand(core, runs(), ctx, args).catch((error) => core.family.tell(errorMessage(error), "error"));
    },
  });
  return { keyword: announceUltracode(core, needs.isUltracode) };
}

function announceUltracode({ pi, notices }: Core, isOn: () => boolean): PromptStep {
  const isOffered = (): boolean => pi.getActiveTools().includes("workflow");
  let stated = false;
  notices.standing("ultracode", () => {
    stated = isOn();
    return stated ? TURNED_ON : undefined;
  });
  notices.poll(() => {
    if (stated === isOn()) return undefined;
    stated = isOn();
    return stated ? TURNED_ON : TURNED_OFF;
  });
  return ({ text, isFromUser, notice }) => {
    if (isFromUser && KEYWORD.test(text) && isOffered()) notice(FOR_THIS_PROMPT);
  };
}
