import type { Bounds, Limit, ReadRules } from "#core/approval";
import type { Core } from "#core/core";
import { type Refusal, refuse, type ToolCall } from "#core/pipeline";
import type { Gate } from "./gate.ts";
import { limitRules } from "./limits.ts";
import type { Configured } from "./load.ts";
import { stricterMode } from "./modes.ts";
import { boundsOf } from "./policy/bounds.ts";
import { decide, hiddenFromSearch, removesTool, ruleMatches } from "./policy/decide.ts";
import { parseRules } from "./policy/rules.ts";
import type { Mode, Policy, Request } from "./policy/types.ts";

export interface ViewNeeds {
  /** The mode that a child's definition asks for. It counts only where it is stricter than the family's. */
  readonly childMode?: Mode;
  /** More folders that this session may write without asking, such as an agent's memory. */
  workingSpace?(): readonly string[];
  limits?(): readonly Limit[];
  aliases?(): Policy["aliases"];
}

/** One session's view of the gate. It asks nobody. What the family shares, such as the mode and grants, is on `Gate`. */
export interface PolicyView extends ReadRules {
  policy(): Policy;
  /** Whether this session or its parent is in dontAsk, which a stricter mode must not undo. */
  neverAsks(): boolean;
  /** The directories, deny rules and protected paths, for the sandbox to enforce. */
  bounds(): Bounds;
  /**
   * Judges a call by these allow rules alone, as for an agent whose tools are `Bash(git:*)`: they must cover what needs
   * a rule. It grants nothing: the gate judges the call afterwards.
   */
  keepsTo(call: Request, allowed: readonly string[]): boolean;
  /** The refusal of a call that a deny rule covers. */
  denial(call: ToolCall): Refusal | undefined;
  /** Whether a rule matches a call or any command in it: the `if` of a hook. */
  matchesRule(rule: string, call: ToolCall, anyTool?: boolean): boolean;
  /** Whether a deny rule takes the whole tool away. */
  withholds(tool: string): boolean;
}

export function createPolicyView(core: Core, gate: Gate, needs: ViewNeeds): PolicyView {
  const { session } = core;
  const { childMode } = needs;
  const limits = limitRules(core.family, needs.limits ?? (() => []));
  // A search asks about thousands of paths.
  let hidden: { configured: Configured; cwd: string; own: object; test(path: string): boolean } | undefined;

  function policy(): Policy {
    const shared = gate.policy();
    const workingSpace = [...shared.workingSpace, ...(needs.workingSpace?.() ?? [])];
    const rules = limits().length > 0 ? [...shared.rules, ...limits()] : shared.rules;
    const mode = stricterMode(shared.mode, childMode ?? shared.mode);
    return { ...shared, rules, workingSpace, cwd: session.cwd(), mode, aliases: needs.aliases?.() };
  }

  return {
    policy,
    neverAsks: () => childMode === "dontAsk" || gate.mode() === "dontAsk",
    bounds: () => boundsOf(policy()),
    isHidden(path) {
      const [configured, cwd, own] = [gate.configured(), session.cwd(), limits()];
      if (hidden?.configured !== configured || hidden.cwd !== cwd || hidden.own !== own)
        hidden = { configured, cwd, own, test: hiddenFromSearch(policy()) };
      return hidden.test(path);
    },
    mayRead: (path) =>
      decide({ name: "read", input: { path }, accesses: [{ kind: "read", path }] }, policy()).verdict === "allow",
    keepsTo(call, allowed) {
      const now = policy();
      const { rules } = parseRules("allow", allowed, { source: "the agent's definition", anchor: now.projectRoot });
      return decide(call, { ...now, rules, mode: "default", broken: undefined }).verdict === "allow";
    },
    denial(call) {
      const { cause, reason } = decide(call, policy());
      return cause === "deny-rule" ? refuse(`Permission denied. ${reason}`) : undefined;
    },
    matchesRule(text, call, anyTool) {
      const { rules } = parseRules("ask", [text], { source: "a hook", anchor: core.family.project().root });
      return rules.some((rule) => ruleMatches(rule, call, policy(), anyTool));
    },
    withholds: (name) => removesTool(core.tools.identify(name), gate.configured().policy.rules),
  };
}
