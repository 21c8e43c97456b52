import { claudeToolNames, toClaudeInput, toolKey } from "#core/claude-names";
import type { Access } from "#core/tool";
import { type ToolIdentity, toolMatcher } from "#core/tool-match";
import { matchesWildcard } from "#core/wildcard";
import { isDelegation, isSuspended, mentionsGateConfig } from "./auto.ts";
import { judgeLine } from "./commands.ts";
import { createFiles } from "./files.ts";
import { allow, ask, byRule, quote, strictest } from "./judgement.ts";
import type { Rule } from "./rules.ts";
import type { Cause, Decision, Judgement, Part, Policy, Request } from "./types.ts";

/** The asks that stand only for want of a rule. */
const ORDINARY: ReadonlySet<Cause> = new Set(["no-rule", "outside-directories", "unanalysable"]);

/** Judges a call under every mode. It changes nothing, and reads the disk only to follow links and globs. */
export function decide(request: Request, given: Policy): Decision {
  const isAuto = given.mode === "auto";
  const policy = isAuto ? { ...given, rules: given.rules.filter((rule) => !isSuspended(rule)) } : given;
  const { name, accesses, opinion } = request;
  const tool = toolKey(name);
  const [isOwn, isOfStep] = [isAbout(request), isAboutSteps(request)];
  const own = policy.rules.filter((rule) => isOwn(rule) || isOfStep(rule));
  const allowsAll = ({ verdict, target }: Rule): boolean => verdict === "allow" && target.kind === "all";
  const blanket = own.find(allowsAll);
  const files = createFiles(policy, tool, accesses.some(({ kind }) => kind === "command") ? undefined : blanket);

  function judge(access: Access): Part[] {
    switch (access.kind) {
      case "command": {
        const anyLine = blanket ?? policy.rules.find((rule) => rule.tool === "bash" && allowsAll(rule));
        return judgeLine(access.command, access.cwd, { policy, files, tool, blanket: anyLine });
      }
      case "read":
      case "write": {
        const { kind, path } = access;
        const place = files.locate(path);
        return [{ kind, subject: path, ...strictest(files.permission(kind, place), files.objections(kind, place)) }];
      }
      case "url":
        return [{ kind: "url", subject: access.url, ...judgeUrl(access.url, policy, blanket) }];
      default:
        return []; // Judged with the call as a whole.
    }
  }

  const parts = accesses.flatMap(judge);
  const [first, ...rest] = [
    ...judgeTool(request, own, parts.length === 0),
    ...(isAuto && isDelegation(tool) ? [ask("no-rule", `${label(name)} hands work to other agents.`)] : []),
    ...[isAuto && mentionsGateConfig(request, policy)].flatMap((floor) => floor || []),
    ...(policy.broken ? [ask("broken-settings", `A settings file may hold deny rules: ${policy.broken}`)] : []),
    ...(opinion?.verdict === "ask" ? [ask("hook", opinion.reason ?? "A hook asks for approval.")] : []),
  ];
  if (first) parts.unshift({ kind: "tool", subject: label(name), ...strictest(first, rest) });
  const settled = parts.map((part) => ({
    ...applyMode(part, request, policy),
    kind: part.kind,
    subject: part.subject,
  }));
  return { ...strictest(settled[0] as Part, settled), parts: settled };
}

function label(name: string): string {
  return claudeToolNames(name)[0];
}

/** Gives a test of whether a rule is about a tool. */
function isAbout(tool: ToolIdentity): (rule: Rule) => boolean {
  const matches = toolMatcher(tool);
  return (rule) => matches(rule.tool, rule.verdict === "allow" ? "grant" : "restrict");
}

/** A patch that writes a whole file is held to a bare `Write` rule, though it counts as `edit`. */
function isAboutSteps({ tool, input }: Request): (rule: Rule) => boolean {
  const steps = new Set<string>(tool?.steps?.(input).map(({ name }) => name));
  return (rule) => rule.verdict !== "allow" && steps.has(rule.tool);
}

/** What the rules say of the tool itself, of a name that it is given, and of its parameters. */
function judgeTool({ name, input, accesses }: Request, rules: readonly Rule[], alone: boolean): Judgement[] {
  const given = accesses.flatMap((access) => (access.kind === "name" ? [access.name] : []));
  const subject = given.length > 0 ? `${label(name)}(${given.join(", ")})` : label(name);
  const matches = ({ target, parameter }: Rule): boolean => {
    if (target.kind === "all" || target.kind === "malformed") return true;
    const patterns = target.kind === "name" ? target.patterns : [];
    if (patterns.some((pattern) => given.some((one) => matchesWildcard(pattern, one.toLowerCase())))) return true;
    const value = parameter && (toClaudeInput(name, input)[parameter.name] ?? input[parameter.name]);
    const scalar = typeof value === "string" || typeof value === "number" || typeof value === "boolean";
    return parameter !== undefined && scalar && matchesWildcard(parameter.value, String(value));
  };
  const matching = rules.filter(matches);
  const objections = matching.filter(({ verdict }) => verdict !== "allow").map((rule) => byRule(rule, subject));
  if (accesses.some(({ kind }) => kind === "opaque")) {
    const rule = matching.find(({ verdict }) => verdict === "allow");
    return [rule ? byRule(rule, subject) : ask("no-rule", `No rule allows ${subject}.`, subject), ...objections];
  }
  return alone ? [allow("touches-nothing", `${subject} touches nothing itself.`), ...objections] : objections;
}

function judgeUrl(url: string, { rules }: Policy, blanket: Rule | undefined): Judgement {
  const parsed = URL.parse(url);
  if (!parsed?.hostname) return ask("unanalysable", `${quote(url)} names no host.`);
  const host = parsed.hostname.replace(/\.$/, "");
  const matching = rules.filter(
    ({ target }) => target.kind === "domain" && [host, parsed.host].some((one) => matchesWildcard(target.pattern, one)),
  );
  const [first, ...rest] = [...(blanket ? [blanket] : []), ...matching].map((rule) => byRule(rule, host));
  if (first) return strictest(first, rest);
  return ask(
    "no-rule",
    `No rule allows fetching from ${host}.`,
    host.includes("*") ? undefined : `WebFetch(domain:${host})`,
  );
}

function applyMode(part: Part, { opinion }: Request, { mode }: Policy): Judgement {
  if (part.verdict !== "ask") return part;
  const ordinary = ORDINARY.has(part.cause);
  if (mode === "bypassPermissions" && (ordinary || part.cause === "protected-path")) {
    return allow("mode", "bypassPermissions mode allows it.");
  }
  const mayChange = part.kind === "tool" || (part.kind === "command" && part.cause !== "outside-directories");
  if (mode === "plan" && ordinary && mayChange) {
    return ask("plan-mode", `${part.reason} In plan mode it must not change anything.`);
  }
  if (ordinary && opinion?.verdict === "allow") return allow("hook", opinion.reason ?? "A hook allows it.");
  return mode === "dontAsk" ? { ...part, verdict: "deny", reason: `${part.reason} dontAsk mode never asks.` } : part;
}

/** Whether a deny rule covers every call of a tool, so that the model need not be offered it. */
export function removesTool(tool: ToolIdentity, rules: readonly Rule[]): boolean {
  const removing = rules.filter(({ verdict, target }) => verdict === "deny" && target.kind === "all");
  return removing.length > 0 && removing.some(isAbout(tool));
}

/** Gives a test of whether a search must leave out an absolute path, because a Read deny or ask rule covers it. */
export function hiddenFromSearch(policy: Policy): (path: string) => boolean {
  const files = createFiles(policy, "read");
  if (files.restrictions("read").length === 0) return () => false;
  return (path) => files.restriction("read", files.locate(path)) !== undefined;
}

/** Whether a rule matches a call or any command in it, or might: the condition of a hook. Parse the rule as `ask`. */
export function ruleMatches(rule: Rule, request: Request, policy: Policy, anyTool = false): boolean {
  const related = anyTool || isAbout(request)(rule);
  const alone = { ...policy, rules: [rule], mode: "default" as const, broken: undefined };
  return related && decide({ ...request, opinion: undefined }, alone).parts.some((part) => part.rule === rule);
}
