import type { AgentSessionRuntime } from "@earendil-works/pi-coding-agent";
import type { Answer } from "#core/ask";
import { ownSettings } from "#core/catalog";
import type { Controls } from "#core/controls";
import type { Core } from "#core/core";
import { createStash, showInTerminal } from "#core/dialog-arrival";
import { errorMessage } from "#core/errors";
import { type Frontend, UNATTENDED } from "#core/frontend";
import type { Host } from "#core/host";
import type { Env } from "#core/process";
import { showsBanner } from "../../extensions/status/settings.ts";
import type { Arguments } from "../cli/arguments.ts";
import { detach, goOnHere, recordIfListed } from "./detached/from-terminal.ts";
import type { Screen } from "./inbox/browse.ts";
import { countInFooter, showInbox } from "./inbox/in-terminal.ts";
import { post } from "./inbox/post.ts";
import { dialogFor } from "./views.ts";

/** Nobody reads a dialog in less, so a key that comes sooner was meant for something else. */
const GRACE_MS = 300;

/** The command with which `onecode attach` has a turn go on. It exists only in a run that starts with it. */
export const GO_ON = "attached";

export const TERMINAL_COMMANDS = {
  inbox: "Answer what waits in your other sessions",
  detach: "Send this session to the background: /detach [prompt]",
};

export function graceOf({ ONECODE_DIALOG_GRACE_MS: given = "" }: Env): number {
  return /^\d+$/.test(given) ? Number(given) : GRACE_MS;
}

/** pi's interactive mode draws the conversation. This adds onecode's dialogs and messages to it, and the inbox. */
export function createTerminal(env: Env): Frontend {
  const graceMs = graceOf(env);
  const stash = createStash();
  let main: Core | undefined;
  const tell: Frontend["tell"] = (text, level) => {
    const ui = main?.family.screen();
    if (ui) ui.notify(text, level);
    else UNATTENDED.tell(text, level);
  };

  const show: Screen["show"] = async (dialog, signal) => {
    const ui = main?.family.screen();
    const hasQueuedMessages = (): boolean => main?.family.mainContext()?.hasPendingMessages() ?? false;
    return ui && showInTerminal(ui, dialog, { signal, graceMs, stash, hasQueuedMessages });
  };

  /** Closes the open request's dialog, which comes back once `inFront` has ended. */
  let stepAside: AbortController | undefined;
  let inFront: Promise<unknown> | undefined;
  const showInFront: Screen["show"] = (dialog, signal) => {
    stepAside?.abort();
    const answer = show(dialog, signal);
    inFront = answer.catch(() => undefined); // The caller gets the failure.
    return answer;
  };

  return {
    can: { ask: () => true, askSeveral: false, reachUser: true, draw: true, outliveTurn: true },
    attach(core, controls) {
      main = core;
      core.family.dialogs.onEmpty(stash.restore);
      joinOtherSessions(core, controls, { showInFront, show: (...shown) => show(...shown).finally(stash.restore) });
    },
    async ask(request, signal) {
      const ctx = main?.family.mainContext();
      if (!main || !ctx) return undefined;
      // The set-up's questions are no part of any work. Without the inbox, the dialog here is still enough.
      const isPrivate = request.kind === "questions" && request.drafts === false;
      const posted = isPrivate ? undefined : await post(main, ctx, request, signal).catch(() => undefined);
      const elsewhere = new AbortController();
      void posted?.answered.then((taken) => taken && elsewhere.abort());
      const viewer = main;
      let dialog = dialogFor(viewer, request);
      async function answerHere(): Promise<Answer | undefined> {
        await inFront;
        const aside = new AbortController();
        stepAside = aside;
        const answer = await show(dialog, AbortSignal.any([signal, elsewhere.signal, aside.signal]));
        const command = detachIn(answer);
        if (!command && (answer || !aside.signal.aborted)) return answer;
        dialog.closed?.(answer);
        dialog = dialogFor(viewer, request);
        if (command) viewer.pi.sendUserMessage(command, { expandPromptTemplates: true });
        return answerHere();
      }
      const own = await answerHere().catch((error) => {
        posted?.close();
        throw error;
      });
      posted?.close(own && "in its own terminal");
      const taken = await posted?.answered;
      dialog.closed?.(taken ? undefined : own);
      if (taken) tell(`That request was answered ${taken.where}.`, "info");
      return (taken?.answer ?? own) as Answer<typeof request> | undefined;
    },
    tell,
    fail: ({ message }) => tell(message, "error"),
    quit: UNATTENDED.quit,
  };
}

/** What is typed at a dialog goes into its text field. Whoever types `/detach` there wants to answer later. */
function detachIn(answer: Answer | undefined): string | undefined {
  const typed =
    answer &&
    ("answers" in answer ? answer.answers.map(({ custom }) => custom) : "feedback" in answer ? [answer.feedback] : []);
  return typed?.map((text) => text?.trim() ?? "").find((text) => /^\/detach(?:\s|$)/.test(text));
}

/** `/inbox`, `/detach`, and the footer's count. */
function joinOtherSessions(
  core: Core,
  controls: Controls,
  { show, showInFront }: Record<"show" | "showInFront", Screen["show"]>,
): void {
  const { pi, session } = core;
  const { flags = [], operands = [] }: Arguments = core.host.options;
  pi.registerCommand("inbox", {
    description: TERMINAL_COMMANDS.inbox,
    handler: (_args, ctx) => showInbox(core, ctx, show),
  });
  pi.registerCommand("detach", {
    description: TERMINAL_COMMANDS.detach,
    handler: (prompt, ctx) => detach(core, ctx, { controls, flags, prompt: prompt.trim(), showInFront }),
  });
  if (operands[0] === `/${GO_ON}`) {
    pi.registerCommand(GO_ON, {
      description: "Go on with the turn that was moved here",
      // The prompts that it had not sent follow this one.
      handler: (_args, ctx) => goOnHere(core, ctx, { controls, isLast: operands.length === 1 }),
    });
  }
  let stopCounting: (() => void) | undefined;
  pi.on("session_shutdown", () => stopCounting?.());
  session.onStart(async (ctx) => {
    try {
      stopCounting = countInFooter(core, ctx);
      await recordIfListed(core, ctx, { controls, flags });
    } catch (error) {
      core.family.warn(`The inbox cannot be followed here: ${errorMessage(error)}`);
    }
  });
}

/** pi would show its own header until the banner replaces it, at every start and `/clear`. */
export function hidePiHeader(host: Host, { cwd, services: { settingsManager } }: AgentSessionRuntime): void {
  if (!showsBanner(host, ownSettings(host, cwd)) || settingsManager.getQuietStartup() !== "header") return;
  // pi records this at its first start, and any save drops an override.
  if (!settingsManager.getLastChangelogVersion()) settingsManager.setLastChangelogVersion(host.installation.piVersion);
  settingsManager.applyOverrides({ quietStartup: true });
}
