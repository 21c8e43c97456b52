import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { StartStep } from "#core/session";
import { spillIfLong } from "#core/spill";
import { answerLastReply } from "./answer-command.ts";
import { showDemo } from "./demo.ts";
import { restateDecisions, submittedResults } from "./history.ts";
import { stopWhenParked, waitingCalls } from "./park.ts";
import { TOOL_NAME } from "./questions.ts";
import { reopenQuestions } from "./reopen.ts";
import type { Result } from "./result.ts";
import { STRINGS } from "./strings.ts";
import { createTool, explainStrayCalls } from "./tool.ts";
import { renderers, showLateAnswers } from "./transcript.ts";
import { unpark } from "./unpark.ts";

export interface AskUser {
  readonly offer?: StartStep;
  /** What the user submitted on this branch, oldest first. Never what a hook or another program answered. */
  userAnswers(ctx: ExtensionContext): Result[];
}

/** `hasOutsideAnswerer` says whether a hook may answer where no dialog can be shown. The tool is then offered. */
export function installAskUser(core: Core, hasOutsideAnswerer: () => boolean): AskUser {
  explainStrayCalls(core);
  if (core.profile.kind === "main") {
    registerCommands(core);
    core.notices.standing("decisions", (ctx, occasion) => {
      const text = occasion === "compaction" ? restateDecisions(ctx.sessionManager.getBranch()) : undefined;
      return text && spillIfLong(text, core.family.folder());
    });
  }
  return {
    offer: core.profile.kind === "main" ? offerTool(core, hasOutsideAnswerer) : undefined,
    userAnswers: (ctx) =>
      submittedResults(ctx.sessionManager.getBranch()).filter(({ answeredBy }) => answeredBy === "user"),
  };
}

/** Only once the session starts: pi refuses to start if two extensions load with the same tool. */
function offerTool(core: Core, hasOutsideAnswerer: () => boolean): StartStep {
  const { pi, family, host } = core;
  const parks = host.options.onQuestion === "park";
  if (parks) stopWhenParked(core);
  // A resumed transcript can be drawn before that.
  pi.registerToolRenderer((name, next) => next() ?? (name === TOOL_NAME ? renderers : undefined));
  showLateAnswers(pi);
  return (ctx, { reason }) => {
    if (core.tools.get(TOOL_NAME)) return;
    if (pi.getAllTools().some(({ name }) => name === TOOL_NAME)) return family.warn(STRINGS.otherExtension);
    const canBeAnswered = parks || core.can.ask("questions") || hasOutsideAnswerer();
    if (canBeAnswered) core.tools.add(createTool(core));
    if (!core.can.draw || reason === "reload") return;
    (isWaiting(ctx) ? unpark : reopenQuestions)(core, ctx).catch((error) =>
      family.warn(STRINGS.failed(STRINGS.reopening, errorMessage(error))),
    );
  };
}

function isWaiting(ctx: ExtensionContext): boolean {
  return waitingCalls(ctx.sessionManager.getBranch()).length > 0;
}

function registerCommands(core: Core): void {
  const { pi, family, host } = core;
  const hasUi = (name: string): boolean => {
    if (!core.can.reachUser) family.tell(`/${name} ${STRINGS.needsUi}`, "error");
    return core.can.reachUser;
  };
  pi.registerCommand("answer", {
    description: STRINGS.answerCommand,
    async handler(_args, ctx) {
      // `onecode answer --answers` runs this command, and pi's print mode ends when it returns.
      if (host.options.answers) return unpark(core, ctx).then(() => ctx.waitForIdle());
      if (!hasUi("answer")) return;
      if (isWaiting(ctx)) return unpark(core, ctx);
      await answerLastReply(core, ctx);
    },
  });
  pi.registerCommand("ask-demo", {
    description: STRINGS.demoCommand,
    async handler() {
      if (hasUi("ask-demo")) await showDemo(core);
    },
  });
}
