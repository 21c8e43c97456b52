import { isObject, type JsonObject, parseJson } from "#core/json";
import { type HookEvent, PROMPT_EVENTS } from "./config.ts";
import type { Ran } from "./run.ts";

/** What one hook said, by exit code or in JSON. Each event decides which of these count. */
export interface Reply {
  /** Why it objects. */
  readonly block?: string;
  /** The block stands for an answer that never came. */
  readonly isUnanswered?: boolean;
  /** For the model. */
  readonly context?: string;
  /** `continue: false`, with the reason for the user. */
  readonly stop?: string;
  /** For the user. */
  readonly message?: string;
  /** What went wrong with the hook itself, for the user. The action goes ahead. */
  readonly failure?: string;
  readonly permission?: { readonly verdict: "allow" | "ask"; readonly reason?: string };
  /** It wants the call left for a later run. */
  readonly defers?: boolean;
  /** Its `hookSpecificOutput`, if that names the event. */
  readonly specific: JsonObject;
}

const NO_REASON = "no reason was given";
/** On these a hook is a guard, and one that gave no answer has not let the action through. */
const GUARDED: readonly HookEvent[] = ["PreToolUse", ...PROMPT_EVENTS];
const STDOUT_IS_CONTEXT: readonly HookEvent[] = ["SessionStart", ...PROMPT_EVENTS];

/** Pure. `name` says which hook it was. */
export function readReply(event: HookEvent, name: string, ran: Ran): Reply {
  if (ran.kind !== "exited") {
    const problem = `${name} ${ran.kind === "interrupted" ? "was interrupted" : ran.reason}`;
    const failure = ran.kind === "interrupted" ? undefined : problem;
    if (!GUARDED.includes(event)) return { failure, specific: {} };
    return { block: problem, isUnanswered: true, failure: event === "PreToolUse" ? failure : undefined, specific: {} };
  }
  const stdout = ran.stdout.trim();
  const stderr = ran.stderr.trim();
  const json = stdout.startsWith("{") ? parseJson(stdout) : undefined;
  const said = isObject(json) ? readJson(event, name, json) : { specific: {} };
  if (ran.code === 2) return { ...said, block: stderr || said.block || NO_REASON };
  if (json) return said;
  if (ran.code !== 0) return { failure: `${name} failed: ${stderr || `exit code ${ran.code}`}`, specific: {} };
  if (STDOUT_IS_CONTEXT.includes(event)) return { context: stdout || undefined, specific: {} };
  return { failure: stdout.startsWith("{") ? `${name} printed JSON that does not parse` : undefined, specific: {} };
}

function readJson(event: HookEvent, name: string, json: JsonObject): Reply {
  const given = json.hookSpecificOutput;
  const specific = isObject(given) && given.hookEventName === event ? given : {};
  const legacy = { approve: "allow", block: "deny" }[String(json.decision)];
  const decision = (event === "PreToolUse" && specific.permissionDecision) || legacy;
  const reason = text(specific.permissionDecisionReason) ?? text(json.reason);
  // Where there is no script to hand the call back to, `defer` leaves the decision to the user.
  const verdict = decision === "allow" ? "allow" : decision === "ask" || decision === "defer" ? "ask" : undefined;
  const isMisnamed = isObject(given) && specific !== given;
  return {
    block: decision === "deny" || legacy === "deny" ? (reason ?? NO_REASON) : undefined,
    context: text(specific.additionalContext),
    stop: json.continue === false ? (text(json.stopReason) ?? NO_REASON) : undefined,
    message: text(json.systemMessage),
    failure: isMisnamed ? `${name} gave a hookSpecificOutput without "hookEventName": "${event}"` : undefined,
    permission: verdict && { verdict, reason },
    defers: decision === "defer" || undefined,
    specific,
  };
}

function text(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim()) || undefined;
}
