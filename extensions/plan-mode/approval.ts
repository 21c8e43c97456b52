import { getMarkdownTheme } from "@earendil-works/pi-coding-agent";
import { Markdown, Marked } from "@earendil-works/pi-tui";
import type { Caller } from "#core/caller";
import type { Core } from "#core/core";
import type { DialogOutcome } from "#core/dialogs";
import { errorMessage } from "#core/errors";
import { PERMISSION_MODES, type PermissionMode } from "#core/host";
import { isObject } from "#core/json";
import { revealedText } from "#core/safe-text";
import { type Choice, type Chosen, choiceDialog } from "#ui/choice";
import { editExternally } from "#ui/external-editor";
import { wrap } from "#ui/layout";
import { readPlan, writePlan } from "./plan-file.ts";

type Answer = PermissionMode | "revise" | "stop";

interface Proposal {
  /** The tool call's. */
  readonly id: string;
  readonly file: string;
  readonly before: PermissionMode;
  readonly signal: AbortSignal | undefined;
}

/** Offered only to a user who was in that mode before. */
const RETURNS: Partial<Record<PermissionMode, string>> = {
  auto: "Yes, in auto mode",
  dontAsk: "Yes, in don't ask mode",
  bypassPermissions: "Yes, and bypass permissions",
};

/** Shows the plan, and asks for the mode to go on in. The cursor starts on the mode from before. */
export function askApproval({ pi, host, family }: Core, proposal: Proposal): Promise<DialogOutcome<Chosen<Answer>>> {
  if (host.caller?.ask) return askCaller(host.caller.ask, proposal);
  const { file, before, signal } = proposal;
  const body = (): string => revealedText(readPlan(file));
  const returning = RETURNS[before];
  const choices: Choice<Answer>[] = [
    { value: "default", label: "Yes, and ask before edits" },
    { value: "acceptEdits", label: "Yes, and accept edits" },
    { value: "revise", label: "No, keep planning", feedback: "What should change?" },
    ...(returning ? [{ value: before, label: returning }] : []),
  ];
  return family.dialogs.ask(
    choiceDialog<Answer>({
      kind: "permission",
      signal,
      title: "Go ahead with this plan?",
      body,
      styledBody: (_theme, width) => renderPlan(body(), width),
      choices,
      initial: before,
      cancel: { value: "stop", hint: "stop" },
      action: {
        key: "app.editor.external",
        hint: "edit",
        async run(screen, key) {
          try {
            const text = readPlan(file);
            const edited = await editExternally(screen, { text, key, command: pi.getSettings().externalEditor });
            if (edited.trim() !== text) await writePlan(file, edited);
          } catch (error) {
            family.warn(`Your changes to the plan could not be saved: ${errorMessage(error)}`);
          }
        },
      },
    }),
  );
}

/** Rendering drops comments, link definitions and titles. They are approved with the rest, so they follow as written. */
function renderPlan(plan: string, width: number): string[] {
  const marked = new Marked();
  const dropped: string[] = [];
  void marked.walkTokens(marked.lexer(plan), (token) => {
    const isComment = token.type === "html" && token.raw.includes("<!--");
    if (isComment || token.type === "def" || ("title" in token && token.title)) dropped.push(token.raw.trim());
  });
  const rest = dropped.length > 0 ? ["", ...wrap(["Also in the file:", ...dropped].join("\n"), width)] : [];
  return [...new Markdown(plan, 0, 0, getMarkdownTheme()).render(width), ...rest];
}

/** A program approves a plan as it does any call, and may name the next mode among its permission updates. */
async function askCaller(
  ask: NonNullable<Caller["ask"]>,
  { id, file, before, signal }: Proposal,
): Promise<DialogOutcome<Chosen<Answer>>> {
  const reply = await ask({
    call: { id, name: "exit_plan_mode", input: { plan: readPlan(file), planFilePath: file } },
    signal,
  });
  if (reply.behavior === "deny") {
    return { status: "answered", answer: { value: reply.interrupt ? "stop" : "revise", feedback: reply.message } };
  }
  if (typeof reply.input?.plan === "string") await writePlan(file, reply.input.plan);
  const named = reply.updates.filter(isObject).findLast(({ type }) => type === "setMode")?.mode;
  return { status: "answered", answer: { value: PERMISSION_MODES.find((mode) => mode === named) ?? before } };
}
