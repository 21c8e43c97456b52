import type { Automatic, Loss } from "#core/approval";
import type { Core } from "#core/core";
import { type Authorization, type AuthorizeOptions, refuse, type ToolCall } from "#core/pipeline";
import type { Gate } from "./gate.ts";
import { decide } from "./policy/decide.ts";
import { suggestRules } from "./policy/suggest.ts";
import type { Cause, Decision, Policy } from "./policy/types.ts";
import type { PolicyView } from "./policy-view.ts";
import { type ApprovalRequest, askApproval } from "./prompt.ts";

/** What other features add to a decision. None of them can overrule a deny. */
interface ApprovalSeams {
  /** Why a person must approve this call, whatever the rules and the mode allow. */
  insists?(call: ToolCall): string | undefined;
  /** Whether the sandbox will hold this call to the Read and Edit deny rules. */
  confines?(call: ToolCall): Promise<boolean>;
  /** What the call would destroy that has no other copy. With `unlessKept`, only if onecode cannot keep one. */
  lossOf?(call: ToolCall, unlessKept: boolean): Promise<Loss | undefined>;
  /** The sandbox and the classifier. Never asked about a call that a rule, a hook or plan mode holds back. */
  readonly automatic?: readonly Automatic[];
}

export interface AuthorizerParts extends ApprovalSeams, Pick<PolicyView, "policy" | "neverAsks"> {
  readonly gate: Gate;
}

/** The asks that only mean that no rule settles the call. */
const OPEN_QUESTIONS: readonly Cause[] = ["no-rule", "unanalysable", "outside-directories", "protected-path"];
const ALLOW: Authorization = { kind: "allow" };

export function createAuthorizer(
  core: Core,
  parts: AuthorizerParts,
): (call: ToolCall, options?: AuthorizeOptions) => Promise<Authorization> {
  const { gate } = parts;

  async function seekApproval(request: Omit<ApprovalRequest, "hooksMayAnswer">): Promise<Authorization> {
    const { call, decision } = request;
    const causes = [decision, ...decision.parts].filter(({ verdict }) => verdict === "ask").map(({ cause }) => cause);
    const hooksMayAnswer = !parts.policy().broken && !causes.includes("gate-config") && !parts.insists?.(call);
    const escalate = async (why = decision.reason): Promise<Authorization> => {
      const loss = request.loss ?? (core.can.ask("approval") ? await parts.lossOf?.(call, false) : undefined);
      return askApproval(core, gate, { ...request, decision: { ...decision, reason: why }, hooksMayAnswer, loss });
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

  return async (call, { opinion, amended } = {}) => {
    const reason = parts.insists?.(call);
    let request = { ...call, opinion: reason ? ({ verdict: "ask", reason } as const) : opinion };
    const confined = await parts.confines?.(call);
    const policy = (): Policy => ({ ...parts.policy(), confined });
    const redecide = (): Decision => decide(request, policy());
    let decision = redecide();
    // Where nobody is asked, the call goes on, and whoever fails to keep the copy warns.
    const mayAsk = !amended && policy().mode !== "bypassPermissions" && core.can.ask("approval");
    const loss = mayAsk && decision.verdict !== "deny" ? await parts.lossOf?.(call, true) : undefined;
    if (loss) {
      if (request.opinion?.verdict !== "ask") request = { ...call, opinion: { verdict: "ask", reason: loss.reason } };
      decision = redecide();
    }
    if (decision.verdict === "allow" || (decision.verdict === "ask" && amended)) return ALLOW;
    if (decision.verdict === "deny" || parts.neverAsks()) return denied(decision);
    const grantsAreVoid = gate.configured().managedOnly || policy().mode === "auto";
    const suggestions = grantsAreVoid ? [] : suggestRules(request, policy());
    const answer = await seekApproval({ call, decision, suggestions, redecide, loss });
    // The mode or the rules may have tightened while the question was open.
    const now = redecide();
    return answer.kind === "allow" && now.verdict === "deny" ? denied(now) : answer;
  };
}

function denied({ reason }: Decision): Authorization {
  return refuse(`Permission denied. ${reason}`);
}
