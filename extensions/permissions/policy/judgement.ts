import type { Rule } from "./rules.ts";
import type { Cause, Judgement } from "./types.ts";

/** Within one verdict, the causes that fewer things can override come first. */
const CAUSES: readonly Cause[] = [
  "too-long",
  "deny-rule",
  "broken-settings",
  "malformed-rule",
  "ask-rule",
  "gate-config",
  "might-match",
  "hook",
  "dangerous-removal",
  "plan-mode",
  "protected-path",
  "unanalysable",
  "outside-directories",
  "no-rule",
  "mode",
  "allow-rule",
  "working-space",
  "read-only",
  "touches-nothing",
];
const VERDICTS = ["deny", "ask", "allow"];
const MAX_QUOTED = 80;

export function allow(cause: Cause, reason: string): Judgement {
  return { verdict: "allow", cause, reason };
}

export function ask(cause: Cause, reason: string, remedy?: string): Judgement {
  return { verdict: "ask", cause, reason, ...(remedy && { remedies: [remedy] }) };
}

export function planRefusal(subject: string): Judgement {
  return { verdict: "deny", cause: "plan-mode", reason: `Plan mode changes nothing but the plan, and ${subject}.` };
}

export function byRule(rule: Rule, subject: string): Judgement {
  const { verdict } = rule;
  if (rule.target.kind === "malformed") {
    return { ...ask("malformed-rule", `${describe(rule)} is malformed, so it might be meant for ${subject}.`), rule };
  }
  return { verdict, cause: `${verdict}-rule`, reason: `${describe(rule)} covers ${subject}.`, rule };
}

export function mightMatch(rule: Rule, subject: string): Judgement {
  return { ...ask("might-match", `${describe(rule)} might cover ${subject}.`), rule };
}

function describe({ verdict, text, origin }: Rule): string {
  return `The ${verdict} rule ${text} (${origin.source})`;
}

/** Outside text inside a sentence. An approval shows the whole of it elsewhere. */
export function quote(text: string): string {
  const [first = "", more] = text.trim().split("\n", 2);
  return `\`${first.slice(0, MAX_QUOTED)}${more !== undefined || first.length > MAX_QUOTED ? "…" : ""}\``;
}

/** The strictest of `first` and `others`, with the remedies of all. */
export function strictest(first: Judgement, others: readonly (Judgement | undefined)[]): Judgement {
  const all = [first, ...others.filter((other) => other !== undefined)];
  const rank = ({ verdict, cause }: Judgement): number => VERDICTS.indexOf(verdict) * 100 + CAUSES.indexOf(cause);
  const { verdict, cause, reason, rule } = all.reduce((worst, next) => (rank(next) < rank(worst) ? next : worst));
  const remedies = [...new Set(all.flatMap((judgement) => judgement.remedies ?? []))];
  return { verdict, cause, reason, ...(rule && { rule }), ...(remedies.length > 0 && { remedies }) };
}
