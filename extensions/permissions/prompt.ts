import type { Loss } from "#core/approval";
import { type Answer, type ApprovalAsk, type Choice, type Consent, DENIED } from "#core/ask";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { type Authorization, refuse, type ToolCall } from "#core/pipeline";
import { plainLine, revealedLine } from "#core/safe-text";
import { shellQuote } from "#core/shell/quote";
import type { Gate } from "./gate.ts";
import { decide } from "./policy/decide.ts";
import type { Decision } from "./policy/types.ts";
import { saveEntries } from "./saved.ts";
import { applyUpdates } from "./updates.ts";

/** A call that the rules neither allow nor deny. */
export interface ApprovalRequest {
  readonly call: ToolCall;
  readonly decision: Decision;
  /** Allow rules that would let it run. Empty when no rule can help. */
  readonly suggestions: readonly string[];
  readonly hooksMayAnswer: boolean;
  readonly loss?: Loss;
  /** The decision under the rules and the mode as they are now. */
  redecide(): Decision;
}

/** Asks for approval, and keeps whatever is granted. */
export async function askApproval(core: Core, gate: Gate, request: ApprovalRequest): Promise<Authorization> {
  const { family, profile } = core;
  const { call, suggestions, redecide } = request;
  let release: (() => void) | undefined;
  const outcome = await core.ask(await approvalOf(core, gate, request), {
    signal: call.ctx.signal,
    call: request.hooksMayAnswer ? call : undefined,
    isMoot: () => redecide().verdict !== "ask",
    // Before the next request's turn, so that a grant settles the queued ones that it covers.
    onAnswer({ value, updates = [] }) {
      if (value === "accept-edits") gate.setMode("acceptEdits");
      else if (value === "session" || value === "always") release = gate.grant(suggestions);
      applyUpdates(family, gate, updates);
    },
  });
  if (outcome.status === "unavailable") return unattended(core, request);
  if (outcome.status === "moot" && redecide().verdict === "allow") return { kind: "allow" };
  if (outcome.status === "moot") return refuse(`Permission denied. ${redecide().reason}`);
  if (outcome.status !== "answered") return refuse("The request was withdrawn before the user answered it.");
  const { value, input, by, feedback } = outcome.answer;
  if (value === "no" || value === "stop") {
    if (value === "stop" && !by && profile.kind === "child") family.mainContext()?.abort();
    return { ...refuse(refusalText(outcome.answer)), stopTurn: value === "stop" };
  }
  if (feedback && !by) {
    const note = `The user approved your call of ${call.name}, and added this note, which you should follow: ${feedback}`;
    core.notices.add(note, { summary: `Your note: ${feedback}` });
  }
  if (value === "always" && (await save(core, suggestions))) release?.();
  return input ? { kind: "amend", input } : { kind: "allow" };
}

async function approvalOf({ profile, session }: Core, gate: Gate, request: ApprovalRequest): Promise<ApprovalAsk> {
  const { call, decision, suggestions, loss } = request;
  const { id, name, input, accesses } = call;
  const agent = profile.kind === "child" ? profile.name : undefined;
  const asking = [decision, ...decision.parts].filter(({ verdict }) => verdict === "ask");
  return {
    kind: "approval",
    title: plainLine(`Allow ${name}${agent ? ` for agent ${agent}` : ""}?`),
    call: { id, name, input, accesses },
    cwd: session.cwd(),
    reasons: [...new Set([...(loss ? [loss] : []), ...asking].map(({ reason }) => reason))],
    // Without a preview, the arguments themselves are shown.
    preview: await call.tool?.preview?.(input).catch(() => undefined),
    routineReasons: decision.parts.filter(({ cause }) => cause === "no-rule").map(({ reason }) => reason),
    rules: suggestions,
    choices: choicesFor(suggestions),
    cancel: { value: "stop", hint: "deny and stop" },
    offersAcceptEdits:
      !agent &&
      loss?.isKept !== false &&
      gate.mode() === "default" &&
      decide(call, { ...gate.policy(), mode: "acceptEdits" }).verdict === "allow",
  };
}

function choicesFor(suggestions: readonly string[]): Choice<Consent>[] {
  const rules = revealedLine(suggestions.join(", "));
  const lasting: Choice<Consent>[] = [
    { value: "session", label: "Yes, for this session" },
    { value: "always", label: `Always: save ${rules}` },
  ];
  return [
    { value: "once", label: "Yes, once" },
    ...(suggestions.length > 0 ? lasting : []),
    { value: "no", label: "No", feedback: "What to do instead (optional)" },
  ];
}

function refusalText({ by, feedback }: Answer<ApprovalAsk>): string {
  if (by && feedback) return feedback;
  return DENIED.call + (feedback ? DENIED.reason + feedback : "");
}

/** True once the rules are in a file that is read, which with `--setting-sources` the saved one may not be. */
async function save({ family }: Core, rules: readonly string[]): Promise<boolean> {
  try {
    await saveEntries(family, "local", "allow", rules);
    return family.settings.layers().some(({ source }) => source === "onecode-local");
  } catch (error) {
    family.warn(`The rule holds for this session only, because it could not be saved: ${errorMessage(error)}`);
    return false;
  }
}

function unattended({ family }: Core, { call, decision, suggestions }: ApprovalRequest): Authorization {
  const quoted = suggestions.map(shellQuote);
  const remedy = quoted.length > 0 ? `To allow it: --allowedTools ${quoted.join(" ")}` : "No allow rule covers that.";
  family.warn(`${call.name} was denied, because nobody can approve it here. ${decision.reason} ${remedy}`);
  return refuse(
    `Permission denied: this call needs the user's approval, and nobody can be asked in this run. ${decision.reason}`,
  );
}
