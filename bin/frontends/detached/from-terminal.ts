/** The terminal's side of background sessions: `/detach`, and the record of a session that has been attached. */
import type { ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { killTrackedDetachedChildren } from "pi-internal/utils/shell.js";
import type { Controls } from "#core/controls";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { releaseSession } from "#core/live-sessions";
import { plainText } from "#core/safe-text";
import { choiceDialog } from "#ui/choice";
import { callsLeftOpen } from "../../../extensions/ask-user/history.ts";
import { aboutRunningWork } from "../../../extensions/background/ending.ts";
import { EXIT, warn } from "../../cli/exit.ts";
import type { Screen } from "../inbox/browse.ts";
import { record } from "./recorder.ts";
import { readSession, withoutProcess } from "./records.ts";
import { flagsNow, flagsToGoOn, startDetached, without } from "./start.ts";

const MOVED = "The work goes on in the background. To come back:";

/** Keeps `onecode sessions` true of a session that has been in the background. */
export async function recordIfListed(
  core: Core,
  ctx: ExtensionContext,
  { controls, flags }: { controls: Controls; flags: readonly string[] },
): Promise<void> {
  const listed = readSession(core.host, ctx.sessionManager.getSessionId());
  if (!listed) return;
  const { update } = await record(core, ctx, {
    flags,
    controls,
    isInTerminal: true,
    status: withoutProcess(listed).status,
    unsent: [],
    async serve(link) {
      while (await link.next()) link.send({ problem: "That session is open in a terminal. End it there." });
    },
  });
  let status: "done" | "failed" = "done";
  core.pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") status = message.stopReason === "error" ? "failed" : "done";
  });
  core.pi.on("agent_settled", ({ aborted }) => {
    const hasGivenUp = controls.proof.report().pursuit?.status === "failed";
    update({ status: aborted ? "interrupted" : hasGivenUp ? "failed" : status });
  });
}

/** The first thing that an attached session does. After a crash or a stop, only a request opens again by itself. */
export async function goOnHere(
  { host, family }: Core,
  ctx: ExtensionCommandContext,
  { controls, isLast }: { controls: Controls; isLast: boolean },
): Promise<void> {
  if (await controls.handoff.goOn()) return ctx.waitForIdle();
  const listed = readSession(host, ctx.sessionManager.getSessionId());
  const hasQuestion = callsLeftOpen(ctx.sessionManager.getBranch()).length > 0;
  if (isLast && listed?.status === "interrupted" && !hasQuestion && !family.dialogs.isOpen())
    family.tell("This session was interrupted, and nothing runs now. Send a message to have it go on.");
}

interface Detaching {
  readonly controls: Controls;
  readonly flags: readonly string[];
  readonly prompt: string;
  /** In the queue of requests, a question would wait behind the very one that the user wants to leave open. */
  readonly showInFront: Screen["show"];
}

export async function detach(
  core: Core,
  ctx: ExtensionCommandContext,
  { controls, flags, prompt, showInFront }: Detaching,
): Promise<void> {
  const { pi, host, family } = core;
  const { ui, sessionManager } = ctx;
  const file = sessionManager.getSessionFile();
  if (!file || host.unsaved) return family.tell("This session is not saved, so it cannot move.", "error");
  if (ctx.isIdle() && family.dialogs.isOpen())
    return family.tell("No turn is under way, so this request cannot move. Answer it first.");
  if (ctx.isIdle() && !prompt) return family.tell("Nothing is under way. To leave a task behind: /detach <prompt>");
  const hasJobs = family.jobs.active().some(({ foreground }) => !foreground);
  const question = hasJobs && aboutRunningWork(core, "detach");
  if (question) {
    const dialog = choiceDialog({ ...question, kind: "question", body: () => question.body });
    const answer = await showInFront(dialog, new AbortController().signal);
    if (answer?.value !== "stop") return void (prompt && !ui.getEditorText() && ui.setEditorText(`/detach ${prompt}`));
  }

  const cancelled = new AbortController();
  const stopListening = pi.on("agent_settled", ({ aborted }) => void (aborted && cancelled.abort()));
  ui.setStatus("detach", ui.theme.fg("warning", "detaching after this call"));
  // Stopping the turn hands the messages that were queued back to the prompt.
  let draft = "";
  const hasStopped = await controls.handoff
    .stop(cancelled.signal, () => {
      stopListening();
      draft = ui.getEditorText();
      ui.setEditorText("");
    })
    .finally(() => ui.setStatus("detach", undefined));
  if (!hasStopped) return family.tell("The turn was interrupted, so the session stays here.");
  const operands = [ui.getEditorText(), prompt].filter((text) => text.trim());
  // Going to the stop's mark moves nothing, but has pi draw the branch again, without what the abort left behind.
  const mark = sessionManager.getLeafEntry();
  if (mark?.type === "custom") {
    await ctx.navigateTree(mark.id).catch(() => undefined); // Only the look is at stake.
    ui.notify("Detaching", "info"); // In place of pi's line about navigating.
  }
  const id = sessionManager.getSessionId();
  const hasFile = sessionManager.getEntries().some(({ type }) => type === "message");
  const own = hasFile ? [...flagsToGoOn(flags), `--session=${file}`] : without(flags, "--continue", "--resume");
  const start = { cwd: host.cwd, operands, flags: flagsNow(own, controls) };

  // The last handler to run, when the screen is gone and every feature has written what it had to.
  pi.on("session_shutdown", async () => {
    releaseSession(host, file);
    const code = await startDetached(host, start).then(
      ({ sessionId }) => {
        process.stdout.write(`${MOVED}\nonecode attach ${sessionId}\n`);
        return EXIT.done;
      },
      (error) => {
        warn(`The session could not move: ${errorMessage(error)}\nTo go on here: onecode -r ${id}`);
        draft = [...operands, draft].join("\n\n");
        return EXIT.failed;
      },
    );
    if (draft.trim()) warn(`You typed this, and it was not sent:\n${plainText(draft.trim())}`);
    killTrackedDetachedChildren();
    // pi would go on to say how to resume it.
    process.exit(code);
  });
  ctx.shutdown();
}
