import { tmpdir } from "node:os";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { claudeToolNames } from "#core/claude-names";
import { transcriptPath } from "#core/claude-transcript/index";
import type { Core } from "#core/core";
import { isDebugged, type PermissionMode } from "#core/host";
import { automatedNotice } from "#core/job-text";
import type { JsonObject } from "#core/json";
import { isFolder } from "#core/paths";
import type { ToolCall } from "#core/pipeline";
import type { Env } from "#core/process";
import { ellipsized, plainLine } from "#core/safe-text";
import { spillIfLong } from "#core/spill";
import type { Attachments } from "./attached.ts";
import { describeAction, type Hook, type HookEvent, isToolEvent } from "./config.ts";
import { showProgress } from "./progress.ts";
import type { HookRegistry } from "./registry.ts";
import { type Reply, readReply } from "./reply.ts";
import { runHook } from "./run.ts";

const MAX_TEXT_LENGTH = 10_000;
const MAX_NAME_LENGTH = 80;
const MAX_WARNING_LENGTH = 500;

export interface DispatchNeeds {
  readonly registry: HookRegistry;
  readonly attachments: Attachments;
  /** The shell's directory, which follows the model's `cd`. */
  cwd(): string;
  mode(): PermissionMode;
  /** Whether a permission rule matches a call. `anyTool`: also one about another tool, by the files of a command. */
  matchesRule(rule: string, call: ToolCall, anyTool?: boolean): boolean;
}

export interface Occasion {
  readonly ctx: ExtensionContext;
  /** The event's own part of the input. */
  readonly fields: JsonObject;
  /** Default: the turn's. */
  readonly signal?: AbortSignal;
  env?(hook: Hook): Env;
}

/** Runs hooks together. The replies of those that it waited for come in the order in which they finished. */
export type Firing = (occasion: Occasion) => Promise<Reply[]>;

export interface Dispatcher {
  has(event: HookEvent): boolean;
  /** Undefined when no hook matches, so that an event nobody listens to prepares nothing. */
  select(event: HookEvent, subject?: string | ToolCall, narrowing?: Narrowing): Firing | undefined;
}

interface Narrowing {
  /** Leaves out the other hooks. */
  only?(hook: Hook): boolean;
  /** An `if` about files matches a command that touches them. */
  readonly isAside?: boolean;
}

export function createDispatcher(core: Core, needs: DispatchNeeds): Dispatcher {
  const { registry, attachments } = needs;
  const forEvent = (event: HookEvent): Hook[] => [...registry.forEvent(event), ...attachments.forEvent(event)];
  const trace = createTrace(core);

  return {
    has: (event) => forEvent(event).length > 0,
    select(event, subject = "", { only, isAside } = {}) {
      const all = only ? forEvent(event).filter(only) : forEvent(event);
      if (all.length === 0 && (!trace || only)) return undefined;
      const [name, call] = typeof subject === "string" ? [subject] : [subject.name, subject];
      const matching = all.filter(
        ({ matcher, condition }) =>
          matcher.test(name) && (!condition || (call && needs.matchesRule(condition, call, isAside))),
      );
      // Of two that are the same, one that is waited for wins: it may be a guard.
      const ordered = matching.toSorted((a, b) => Number(!a.background) - Number(!b.background));
      const hooks = [...new Map(ordered.map((hook) => [JSON.stringify([hook.action, hook.variables]), hook])).values()];
      trace?.(
        `${event}${name && ` ${call ? claudeToolNames(name)[0] : name}`}: ${hooks.length} of ${all.length} match`,
      );
      return hooks.length > 0 ? (occasion) => fire(core, needs, { event, hooks, trace }, occasion) : undefined;
    },
  };
}

type Trace = ((line: string) => void) | undefined;

interface Selection {
  readonly event: HookEvent;
  readonly hooks: readonly Hook[];
  readonly trace: Trace;
}

function createTrace({ host: { env }, family, profile }: Core): Trace {
  if (env.CC_HOOKS_DEBUG !== "1" && !isDebugged(env, "hooks")) return undefined;
  return (line) => family.warn(`[hooks${profile.kind === "child" ? ` ${profile.id}` : ""}] ${line}`);
}

async function fire(
  core: Core,
  needs: DispatchNeeds,
  { event, hooks, trace }: Selection,
  occasion: Occasion,
): Promise<Reply[]> {
  const { family } = core;
  const { registry, attachments } = needs;
  const { ctx } = occasion;
  const common = commonFields(core, needs, event, ctx);
  const inputOf = (hook: Hook): string =>
    JSON.stringify({ ...common, ...transcriptFields(core, ctx, hook), ...occasion.fields });
  const env = {
    ...family.env(),
    CLAUDE_PROJECT_DIR: projectDirectory(core),
    CLAUDECODE: "1",
    CLAUDE_CODE_SESSION_ID: common.session_id,
  };
  const turn = occasion.signal ?? ctx.signal ?? endOfChild(core);

  async function run(hook: Hook, signals: (AbortSignal | undefined)[]): Promise<Reply> {
    const name = ellipsized(plainLine(describeAction(hook.action)), MAX_NAME_LENGTH);
    const startedAt = performance.now();
    const ended = core.host.frontend.hookStarted?.(event, name);
    const ran = await runHook(core, hook, {
      ctx,
      input: inputOf(hook),
      cwd: common.cwd,
      env: { ...env, ...hook.variables, ...occasion.env?.(hook) },
      signal: AbortSignal.any([registry.signal, ...signals.filter((signal) => signal !== undefined)]),
    });
    ended?.(ran.kind === "exited" ? ran : undefined);
    const took = `${Math.round(performance.now() - startedAt)} ms`;
    trace?.(`${event} \`${name}\` (${hook.file}), ${took}: ${ellipsized(JSON.stringify(ran), MAX_WARNING_LENGTH)}`);
    const reply = readReply(event, `\`${name}\``, ran);
    if (ran.kind === "exited" && ran.code === 0 && !reply.block) attachments.succeeded(hook);
    if (reply.failure) family.warn(`The ${event} hook ${ellipsized(reply.failure, MAX_WARNING_LENGTH)} (${hook.file})`);
    const [block, context, message] = await Promise.all([reply.block, reply.context, reply.message].map(fitted));
    if (message) family.warn(`${event} hook: ${message}`);
    return { ...reply, block, context };
  }

  async function fitted(text: string | undefined): Promise<string | undefined> {
    return text && text.length > MAX_TEXT_LENGTH ? spillIfLong(text, family.folder(), { maxLines: 0 }) : text;
  }

  async function runInBackground(hook: Hook): Promise<void> {
    const { block, context } = await run(hook, []);
    if (registry.signal.aborted) return;
    if (context) core.notices.add(fromHook(event, context));
    if (block && hook.background === "rewake") {
      core.notices.add(automatedNotice(fromHook(event, block)), { wake: true, summary: `${event} hook: ${block}` });
    }
  }

  for (const hook of hooks.filter(({ background }) => background)) registry.detach(runInBackground(hook));
  const awaited = hooks.filter(({ background }) => !background);
  const progress = showProgress(core, event, awaited);
  const replies: Reply[] = [];
  try {
    await Promise.all(awaited.map(async (hook) => replies.push(await run(hook, [turn, progress?.signal]))));
  } finally {
    progress?.end();
  }
  return replies;
}

/** pi has no signal between a child's turns, and a hook must not outlive a child that was stopped. */
function endOfChild({ family, profile }: Core): AbortSignal | undefined {
  const job = profile.kind === "child" ? family.jobs.get(profile.id) : undefined;
  if (!job) return undefined;
  const end = new AbortController();
  void job.ended.then(() => end.abort());
  return end.signal;
}

/** A hook in onecode's own settings gets pi's session file. Any other was written for Claude Code's format. */
function transcriptFields(core: Core, ctx: ExtensionContext, { file, event }: Hook): JsonObject {
  const { family, profile } = core;
  const isOwn = family.settings.layers().some((layer) => layer.file === file && layer.source.startsWith("onecode"));
  const pathOf = (whose: "main" | "own"): string => {
    if (!isOwn) return transcriptPath(core, ctx, whose);
    return ((whose === "main" && family.mainContext()) || ctx).sessionManager.getSessionFile() ?? "";
  };
  const endsChild = profile.kind === "child" && event === "SubagentStop";
  return { transcript_path: pathOf("main"), ...(endsChild && { agent_transcript_path: pathOf("own") }) };
}

/** With the session's folder gone, a guard starts where its script is likeliest to be found. */
function startingFolder(core: Core, needs: DispatchNeeds, event: HookEvent): string {
  const isGuardAstray = event === "PreToolUse" && !isFolder(core.session.cwd());
  return [...(isGuardAstray ? [projectDirectory(core)] : []), needs.cwd()].find(isFolder) ?? tmpdir();
}

function commonFields(
  core: Core,
  needs: DispatchNeeds,
  event: HookEvent,
  ctx: ExtensionContext,
): JsonObject & { session_id: string; cwd: string } {
  const { family, profile } = core;
  const { sessionManager } = family.mainContext() ?? ctx;
  const inTurn = isToolEvent(event) || event.includes("Stop");
  return {
    session_id: sessionManager.getSessionId(),
    cwd: startingFolder(core, needs, event),
    hook_event_name: event,
    prompt_id: needs.registry.promptId,
    ...((inTurn || event.startsWith("UserPrompt")) && { permission_mode: needs.mode() }),
    ...(inTurn && { model: ctx.model?.id, context_window: { context_window_size: ctx.model?.contextWindow } }),
    ...(profile.kind === "child" && { agent_id: profile.id, agent_type: profile.agentType }),
  };
}

/** Hooks find their scripts below it, so it is the folder whose `.claude` is in use, wherever onecode was started. */
function projectDirectory({ family }: Core): string {
  const { cwd, root } = family.project();
  const own = family.settings.layers().some(({ source, anchor }) => source === "project" && anchor === cwd);
  return own ? cwd : root;
}

/** Text for the model, marked as a hook's so that it is never taken for the user's. */
export function fromHook(event: HookEvent, text: string): string {
  return `From a ${event} hook: ${text}`;
}

/** What the replies say under one heading, each text once, or undefined if none does. */
export function gather(replies: readonly Reply[], ...parts: ("block" | "context" | "stop")[]): string | undefined {
  const texts = parts.flatMap((part) => replies.flatMap((reply) => reply[part] ?? []));
  return [...new Set(texts)].join("\n") || undefined;
}
