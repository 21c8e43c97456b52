import { decide } from "./policy/decide.ts";
import { parseRules } from "./policy/rules.ts";
import type { Policy, Request } from "./policy/types.ts";

/**
 * Judges a call by these rules alone, as for an agent whose tools are `Bash(git:*)`: one of `allow`, if given, must
 * cover what needs a rule, and none of `deny` may match. It grants nothing: the gate judges the call afterwards.
 */
export function keepsTo(
  request: Request,
  { allow, deny }: { allow?: readonly string[]; deny: readonly string[] },
  policy: Policy,
): boolean {
  const origin = { source: "the agent's definition", anchor: policy.projectRoot };
  const rules = [...parseRules("deny", deny, origin).rules, ...parseRules("allow", allow ?? [], origin).rules];
  const mode = allow ? "default" : "bypassPermissions";
  return decide(request, { ...policy, rules, mode, broken: undefined }).verdict === "allow";
}
