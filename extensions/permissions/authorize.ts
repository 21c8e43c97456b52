import type { Core } from "#core/core";
import { type Authorization, type AuthorizeOptions, refuse, type ToolCall } from "#core/pipeline";
import { shellQuote } from "#core/shell/quote";
import type { ApprovalRequest, ApprovalSeams, Approver } from "./approval.ts";
import { callerApprover } from "./caller.ts";
import type { Gate } from "./gate.ts";
import { decide } from "./policy/decide.ts";
import { suggestRules } from "./policy/suggest.ts";
import type { Cause, Decision, Policy } from "./policy/types.ts";

export interface AuthorizerParts extends ApprovalSeams {
  readonly gate: Gate;
  /** This session's policy, as it is now. */
  policy(): Policy;
  /** Whether this session or its parent is in dontAsk, which a stricter mode must not undo. */
  neverAsks(): boolean;
}

/** The asks that only mean that no rule settles the call. */
const OPEN_QUESTIONS: readonly Cause[] = ["no-rule", "unanalysable", "outside-directories", "protected-path"];
const ALLOW: Authorization = { kind: "allow" };

export function createAuthorizer(
  core: Core,
  parts: AuthorizerParts,
): (call: ToolCall, options?: AuthorizeOptions) => Promise<Authorization> {
  const { gate } = parts;
  const agent = core.profile.kind === "child" ? core.profile.name : undefined;

  async function seekApproval(request: ApprovalRequest, redecide: () => Decision): Promise<Authorization> {
    const { call, decision } = request;
    const causes = [decision, ...decision.parts].filter(({ verdict }) => verdict === "ask").map(({ cause }) => cause);
    const hooksMayAnswer = !parts.policy().broken && !causes.includes("gate-config") && !parts.insists?.(call);
    const escalate = (why?: string): Promise<Authorization> => {
      const explained = why ? { ...request, decision: { ...decision, reason: why } } : request;
      return askOthers(explained, redecide, hooksMayAnswer ? parts.beforePrompt : undefined);
    };
    if (!causes.every((cause) => OPEN_QUESTIONS.includes(cause))) return escalate();
    const isProtected = causes.includes("protected-path");
    for (const automatic of parts.automatic ?? []) {
      const answer = await automatic({
        call,
        mode: parts.policy().mode,
        reason: decision.reason,
        isProtected,
        escalate,
      });
      if (answer) return answer;
    }
    return escalate();
  }

  async function askOthers(
    request: ApprovalRequest,
    redecide: () => Decision,
    hooks: Approver | undefined,
  ): Promise<Authorization> {
    for (const approver of [hooks, callerApprover(core, gate)]) {
      const answer = await approver?.(request);
      if (answer) return answer;
    }
    if (!core.family.dialogs.available()) return unattended(core, request);
    const { askUser } = await import("./prompt.ts");
    return askUser(core, gate, request, redecide);
  }

  return async (call, { opinion, amended } = {}) => {
    const reason = parts.insists?.(call);
    const request = { ...call, opinion: reason ? ({ verdict: "ask", reason } as const) : opinion };
    const confined = await parts.confines?.(call);
    const policy = (): Policy => ({ ...parts.policy(), confined });
    const redecide = (): Decision => decide(request, policy());
    const decision = redecide();
    if (decision.verdict === "allow" || (decision.verdict === "ask" && amended)) return ALLOW;
    if (decision.verdict === "deny" || parts.neverAsks()) return denied(decision);
    const grantsAreVoid = gate.configured().managedOnly || policy().mode === "auto";
    const suggestions = grantsAreVoid ? [] : suggestRules(request, policy());
    const answer = await seekApproval({ call, decision, suggestions, agent }, redecide);
    // The mode or the rules may have tightened while the question was open.
    const now = redecide();
    return answer.kind === "allow" && now.verdict === "deny" ? denied(now) : answer;
  };
}

function denied({ reason }: Decision): Authorization {
  return refuse(`Permission denied. ${reason}`);
}

function unattended({ family }: Core, { call, decision, suggestions }: ApprovalRequest): Authorization {
  const quoted = suggestions.map(shellQuote);
  const remedy = quoted.length > 0 ? `To allow it: --allowedTools ${quoted.join(" ")}` : "No allow rule covers that.";
  family.warn(`${call.name} was denied, because nobody can approve it here. ${decision.reason} ${remedy}`);
  return refuse(
    `Permission denied: this call needs the user's approval, and nobody can be asked in this run. ${decision.reason}`,
  );
}
