import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { type Authorization, refuse } from "#core/pipeline";
import { plainLine, revealedText } from "#core/safe-text";
import { type Choice, choiceDialog } from "#ui/choice";
import { wrap } from "#ui/layout";
import type { ApprovalRequest } from "./approval.ts";
import type { Gate } from "./gate.ts";
import { decide } from "./policy/decide.ts";
import type { Decision } from "./policy/types.ts";
import { describeRequest } from "./prompt-body.ts";
import { saveEntries } from "./saved.ts";

type Answer = "once" | "session" | "always" | "accept-edits" | "no" | "stop" | "covered" | "forbidden";

/** What a queued request comes to when the rules have changed by its turn. */
const SETTLED = { allow: { value: "covered" }, deny: { value: "forbidden" }, ask: undefined } as const;

/** Puts a request to the user, and keeps whatever they grant. */
export async function askUser(
  core: Core,
  gate: Gate,
  request: ApprovalRequest,
  redecide: () => Decision,
): Promise<Authorization> {
  const { family } = core;
  const { call, suggestions, agent } = request;
  const lines = await describeRequest(core, request);
  const editsWouldRun =
    !agent && gate.mode() === "default" && decide(call, { ...gate.policy(), mode: "acceptEdits" }).verdict === "allow";
  let release: (() => void) | undefined;
  const outcome = await family.dialogs.ask(
    choiceDialog<Answer>({
      kind: "permission",
      asker: agent,
      signal: call.ctx.signal,
      reconsider: () => SETTLED[redecide().verdict],
      title: plainLine(`Allow ${call.name}${agent ? ` for agent ${agent}` : ""}?`),
      body: () => lines.map(({ text }) => text).join("\n"),
      styledBody: (theme, width) =>
        lines.flatMap(({ text, color }) => wrap(text, width).map((row) => (color ? theme.fg(color, row) : row))),
      choices: choicesFor(suggestions),
      shortcut: editsWouldRun ? { key: "shift+tab", hint: "accept all edits", value: "accept-edits" } : undefined,
      cancel: { value: "stop", hint: "deny and stop" },
      // Before the next dialog's turn, so that a grant settles the queued requests that it covers.
      onAnswer({ value }) {
        if (value === "accept-edits") gate.setMode("acceptEdits");
        else if (value === "session" || value === "always") release = gate.grant(suggestions);
      },
    }),
  );
  if (outcome.status !== "answered") return refuse("The request was withdrawn before the user answered it.");
  const { value, feedback } = outcome.answer;
  if (value === "forbidden") return refuse(`Permission denied. ${redecide().reason}`);
  if (value === "no" || value === "stop") {
    const reason = `The user denied this call, so it did not run.${feedback ? ` They say: ${feedback}` : ""}`;
    if (value === "stop" && agent) family.mainContext()?.abort();
    return { kind: "refuse", reason, stopTurn: value === "stop" };
  }
  if (value === "always") {
    try {
      await saveEntries(family, "local", "allow", suggestions);
      // With `--setting-sources` the saved file may not be one that is read.
      if (family.settings.layers().some(({ source }) => source === "onecode-local")) release?.();
    } catch (error) {
      family.warn(`The rule holds for this session only, because it could not be saved: ${errorMessage(error)}`);
    }
  }
  return { kind: "allow" };
}

function choicesFor(suggestions: readonly string[]): Choice<Answer>[] {
  const rules = revealedText(suggestions.join(", ")).replaceAll("\n", "\\n");
  const lasting: Choice<Answer>[] = [
    { value: "session", label: "Yes, for this session" },
    { value: "always", label: `Always: save ${rules}` },
  ];
  return [
    { value: "once", label: "Yes, once" },
    ...(suggestions.length > 0 ? lasting : []),
    { value: "no", label: "No", feedback: "What to do instead (optional)" },
  ];
}
