import { isObject, type JsonObject, objectOf } from "#core/json";
import type { Env } from "#core/process";
import type { CallbackHook } from "#core/supplied";
import { type Matcher, parseMatcher } from "./matcher.ts";

const TOOL_EVENTS = ["PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure"] as const;
export const PROMPT_EVENTS = ["UserPromptSubmit", "UserPromptExpansion"] as const;
export const EVENTS = [
  "SessionStart",
  "SessionEnd",
  ...PROMPT_EVENTS,
  ...TOOL_EVENTS,
  "Notification",
  "Stop",
  "StopFailure",
  "SubagentStart",
  "SubagentStop",
  "PreCompact",
  "PostCompact",
] as const;
export type HookEvent = (typeof EVENTS)[number];

/** A `hooks` value and where it comes from: a settings file or a plugin. */
export interface HookSource {
  readonly file: string;
  readonly hooks: unknown;
  /** Added to the environment of its commands, such as `CLAUDE_PLUGIN_ROOT`. */
  readonly variables?: Env;
}

export type Action =
  | { readonly type: "command"; readonly command: string; readonly args?: readonly string[] }
  | {
      readonly type: "http";
      readonly url: string;
      readonly headers: Readonly<Record<string, string>>;
      readonly allowedEnvVars: readonly string[];
    }
  | { readonly type: "prompt"; readonly prompt: string; readonly model?: string }
  /** `failureCode` is the exit code that its failure counts as. */
  | ({ readonly type: "callback"; readonly failureCode: 1 | 2 } & Pick<CallbackHook, "id" | "call">);

export interface Hook extends Omit<HookSource, "hooks"> {
  readonly event: HookEvent;
  readonly matcher: Matcher;
  /** Its `if`: a permission rule that the call must match. */
  readonly condition?: string;
  readonly action: Action;
  readonly timeoutMs: number;
  /** Nothing waits for it, so it cannot block. With `rewake`, its exit code 2 starts a turn. */
  readonly background?: "async" | "rewake";
  readonly statusMessage?: string;
  /** In a skill or an agent: it is dropped once it has succeeded. */
  readonly once?: boolean;
}

/** `ignored`: onecode has no such thing. `refused`: it is written wrongly. Neither runs. */
export interface HookProblem {
  readonly status: "ignored" | "refused";
  readonly file: string;
  readonly event: string;
  readonly reason: string;
}

export interface ParsedHooks {
  readonly hooks: Hook[];
  readonly problems: HookProblem[];
}

const DEFAULT_SECONDS: Partial<Record<HookEvent, number>> = {
  UserPromptSubmit: 30,
  UserPromptExpansion: 30,
  SessionEnd: 1.5,
};
/** A longer timer would fire at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
/** Claude Code's other types. */
const IGNORED_TYPES: readonly unknown[] = ["agent", "mcp_tool"];

export function isToolEvent(event: HookEvent): boolean {
  return TOOL_EVENTS.some((known) => known === event);
}

/** Returns what is wrong when it is malformed. */
export function matcherFor(event: HookEvent, given: unknown): Matcher | string {
  // These two have nothing to match.
  return parseMatcher(event === "Stop" || event === "UserPromptSubmit" ? "" : given, isToolEvent(event));
}

/** In milliseconds. NaN if `seconds` is given and is no number. */
export function timeLimit(event: HookEvent, action: Action, seconds: unknown): number {
  const limit = Number(seconds ?? DEFAULT_SECONDS[event] ?? (action.type === "prompt" ? 30 : 600));
  return Math.min(Math.ceil(limit * 1000), MAX_TIMEOUT_MS);
}

/** Pure, and never throws: whatever cannot be used becomes a problem, and the rest is kept. */
export function parseHooks({ hooks: table, ...origin }: HookSource): ParsedHooks {
  const parsed: ParsedHooks = { hooks: [], problems: [] };
  const report = (status: HookProblem["status"], event: string, reason: string): void =>
    void parsed.problems.push({ status, file: origin.file, event, reason });

  function readGroup(event: HookEvent, group: unknown): void {
    const { hooks, matcher: given } = objectOf(group);
    if (!Array.isArray(hooks) && !isObject(hooks)) {
      report("refused", event, 'each entry must be {"matcher": …, "hooks": […]}');
      return;
    }
    const matcher = matcherFor(event, given);
    for (const handler of [hooks].flat()) {
      const fields = objectOf(handler);
      if (IGNORED_TYPES.includes(fields.type)) {
        report("ignored", event, `onecode runs the types command, http and prompt, not ${fields.type}`);
        continue;
      }
      const hook = typeof matcher === "string" ? matcher : readHandler(fields, { ...origin, event, matcher });
      if (typeof hook === "string") report("refused", event, hook);
      else parsed.hooks.push(hook);
    }
  }

  if (!isObject(table)) report("refused", "hooks", "it must be an object with a list for each event");
  for (const [name, groups] of Object.entries(objectOf(table))) {
    const event = EVENTS.find((known) => known === name);
    const meant = EVENTS.find((known) => known.toLowerCase() === name.toLowerCase().replace(/[-_]/g, ""));
    if (event) for (const group of [groups ?? []].flat()) readGroup(event, group);
    else if (meant) report("refused", name, `the event is spelled ${meant}`);
    else report("ignored", name, "onecode has no such event");
  }
  return parsed;
}

/** Returns what is wrong when the handler is malformed. */
function readHandler(fields: JsonObject, place: Pick<Hook, "file" | "event" | "matcher">): Hook | string {
  const action = readAction(fields);
  if (typeof action === "string") return action;
  const timeoutMs = timeLimit(place.event, action, fields.timeout);
  if (!(timeoutMs > 0)) return '"timeout" must be a number of seconds above 0';
  const condition = fields.if ?? undefined;
  if (condition !== undefined && (typeof condition !== "string" || !/^[\w*.-]+(?:\(.+\))?$/s.test(condition.trim()))) {
    return '"if" must be one permission rule, such as Bash(git *)';
  }
  if (condition && !isToolEvent(place.event)) return '"if" works only on the events of a tool call';
  const isOn = (flag: unknown): boolean => flag === true || flag === "true";
  return {
    ...place,
    condition,
    action,
    timeoutMs,
    background: isOn(fields.asyncRewake) ? "rewake" : isOn(fields.async) ? "async" : undefined,
    statusMessage: textOrNothing(fields.statusMessage),
    once: isOn(fields.once),
  };
}

function readAction(fields: JsonObject): Action | string {
  if (fields.type === "http") {
    const url = textOrNothing(fields.url);
    if (!url || !/^https?:$/.test(URL.parse(url)?.protocol ?? "")) return '"url" must be an http or https address';
    const headers = Object.entries(objectOf(fields.headers));
    return {
      type: "http",
      url,
      headers: Object.fromEntries(headers.map(([name, value]) => [name, String(value)])),
      allowedEnvVars: [fields.allowedEnvVars ?? []].flat().map(String),
    };
  }
  if (fields.type === "prompt") {
    const prompt = textOrNothing(fields.prompt);
    return prompt ? { type: "prompt", prompt, model: textOrNothing(fields.model) } : '"prompt" must be text';
  }
  if ((fields.type ?? "command") !== "command")
    return `"type" must be command, http or prompt, not ${JSON.stringify(fields.type)}`;
  const { args } = fields;
  const command = textOrNothing(fields.command);
  if (!command) return '"command" must be text';
  if (args === undefined || args === null) return { type: "command", command };
  return Array.isArray(args) ? { type: "command", command, args: args.map(String) } : '"args" must be a list';
}

function textOrNothing(value: unknown): string | undefined {
  return typeof value === "string" && value.trim() ? value : undefined;
}

/** All that a hook would run or send, for approving it. Outside text, not yet made safe for a terminal. */
export function describeHook({ event, matcher, condition, action, background }: Hook): string {
  const when = [event, matcher.text && `(${matcher.text})`, condition && `if ${condition}`, background && "async"];
  const headers = action.type === "http" ? Object.entries(action.headers).map((pair) => pair.join(": ")) : [];
  return `${when.filter(Boolean).join(" ")}: ${[describeAction(action), ...headers].join(", ")}`;
}

export function describeAction(action: Action): string {
  switch (action.type) {
    case "command":
      return [action.command, ...(action.args ?? []).map((arg) => JSON.stringify(arg))].join(" ");
    case "http":
      return `POST ${action.url}`;
    case "prompt":
      return `ask the model: ${action.prompt}`;
    case "callback":
      return action.id;
  }
}
