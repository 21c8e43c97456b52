import type { Automatic } from "#core/approval";
import type { Authorization, ToolCall } from "#core/pipeline";
import type { Decision } from "./policy/types.ts";

/** A call that the rules neither allow nor deny. */
export interface ApprovalRequest {
  readonly call: ToolCall;
  readonly decision: Decision;
  /** Allow rules that would let it run. Empty when no rule can help. */
  readonly suggestions: readonly string[];
  /** The child that asks, if it is not the main session. */
  readonly agent?: string;
}

/** Answers a request, or with undefined leaves it to whoever is next. A throw refuses the call. */
export type Approver = (request: ApprovalRequest) => Promise<Authorization | undefined>;

/** Who is asked before the user, in this order. None of them can overrule a deny. */
export interface ApprovalSeams {
  /** Why a person must approve this call, whatever the rules and the mode allow. */
  insists?(call: ToolCall): string | undefined;
  /** Whether the sandbox will hold this call to the Read and Edit deny rules. */
  confines?(call: ToolCall): Promise<boolean>;
  /** The sandbox and the classifier. Never asked about a call that a rule, a hook or plan mode holds back. */
  readonly automatic?: readonly Automatic[];
  /** `PermissionRequest` hooks. */
  readonly beforePrompt?: Approver;
}
