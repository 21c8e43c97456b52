import { claudeToolNames } from "#core/claude-names";
import { toClaudeResponse } from "#core/claude-response";
import type { Core } from "#core/core";
import { isObject, type JsonObject, objectOf } from "#core/json";
import { frameNotice } from "#core/notices";
import {
  type AfterStep,
  type Guard,
  type Opinion,
  type Outcome,
  type Refusal,
  type Rewrite,
  refuse,
  type ToolCall,
} from "#core/pipeline";
import { spillContent } from "#core/spill";
import { textOf } from "#core/tool";
import { type Dispatcher, fromHook, gather } from "./dispatch.ts";
import { callFields, isApproved, outcomeOf, type Part, partsOf, rewritten, UNMERGEABLE } from "./parts.ts";
import type { Reply } from "./reply.ts";
import type { Halt } from "./turn-events.ts";

const ASK_USER = "ask_user_question";
const EXIT_PLAN = "exit_plan_mode";
const DEFERRED =
  "A PreToolUse hook deferred this call, so it has not run. Make it again when the conversation goes on.";

export interface ToolEventNeeds {
  /** Refuses a call that cannot succeed, such as an edit whose text is absent. Such a call fires no hook. */
  readonly validate: Guard;
  /** Nor does a read that a rule denies. */
  denial(call: ToolCall): Refusal | undefined;
}

export interface ToolEvents {
  preToolUse(call: ToolCall): Promise<Rewrite | undefined>;
  /** Starts the clock of an approved call. */
  started(call: ToolCall): void;
  readonly postToolUse: AfterStep;
}

type Needs = ToolEventNeeds & { readonly halt: Halt };

export function createToolEvents(core: Core, dispatcher: Dispatcher, needs: Needs): ToolEvents {
  const startedAt = new WeakMap<ToolCall, number>();
  return {
    preToolUse: (call) => preToolUse(core, needs, call, partsOf(dispatcher, "PreToolUse", call)),

    started: (call) => void startedAt.set(call, performance.now()),

    async postToolUse(call, outcome) {
      const event = outcome.isError ? "PostToolUseFailure" : "PostToolUse";
      const isInterrupt = call.ctx.signal?.aborted === true;
      const duration_ms = Math.round(performance.now() - (startedAt.get(call) ?? performance.now()));
      // After an interrupt the user is not kept waiting, and the hook still hears of it.
      const signal = isInterrupt ? AbortSignal.timeout(1500) : undefined;
      const replies: Reply[] = [];
      // One at a time: two runs of a formatter must not race for a file.
      for (const { kind, call: seen, fire } of partsOf(dispatcher, event, call)) {
        if (!fire) continue;
        const result = outcome.isError
          ? { error: errorOf(call, outcome), is_interrupt: isInterrupt }
          : { tool_response: responseOf(seen, kind === "step" ? outcomeOf(seen, outcome) : outcome) };
        const fields = { ...callFields(seen), tool_use_id: call.id, duration_ms, ...result };
        replies.push(...(await fire({ ctx: call.ctx, fields, signal })));
      }
      needs.halt(gather(replies, "stop"));
      const replaced = outcome.isError
        ? undefined
        : replies.map(({ specific }) => replacement(call, specific)).findLast((text) => text !== undefined);
      const note = gather(replies, "block", "context");
      if (replaced === undefined && !note) return undefined;
      const result =
        replaced === undefined
          ? outcome.content
          : await spillContent([{ type: "text", text: replaced || "(no output)" }], core.family.folder());
      const added = note ? [{ type: "text" as const, text: frameNotice(fromHook(event, note)) }] : [];
      return { ...outcome, content: [...result, ...added] };
    },
  };
}

async function preToolUse(core: Core, needs: Needs, call: ToolCall, parts: Part[]): Promise<Rewrite | undefined> {
  if (!parts.some(({ fire }) => fire)) return undefined;
  const invalid = await needs.validate(call);
  if (invalid) return { ...invalid, invalid: true };
  const denial = call.name === "read" && needs.denial(call);
  if (denial) return denial;
  const heard: Reply[][] = [];
  for (const { call: seen, fire } of parts) {
    heard.push((await fire?.({ ctx: call.ctx, fields: { ...callFields(seen), tool_use_id: call.id } })) ?? []);
    if (heard.at(-1)?.some(({ block }) => block)) break;
  }
  const replies = heard.flat();
  const [block, context] = [gather(replies, "block"), gather(replies, "context")];
  if (context) core.notices.add(fromHook("PreToolUse", context));
  needs.halt(gather(replies, "stop"));
  if (block) return refuse(`A PreToolUse hook refused this call${whichStep(parts, heard.length - 1)}: ${block}`);
  if (!core.can.reachUser && replies.some(({ defers }) => defers)) {
    needs.halt(`it deferred a ${claudeToolNames(call.name)[0]} call. Go on with --continue or --resume.`);
    return refuse(DEFERRED);
  }
  const isAllowed = isApproved(parts, (index) => opinionOf(heard[index] ?? [])?.verdict === "allow");
  // A question or a plan goes to the user in any case, and must not come twice.
  const asksItself =
    call.name === ASK_USER ? core.can.ask("questions") : call.name === EXIT_PLAN && core.can.ask("plan");
  const isAnswered = replies.some(({ specific: { updatedInput } }) => isObject(updatedInput) && updatedInput.answers);
  const counts = ({ permission }: Reply): boolean =>
    permission?.verdict === "ask" ? !asksItself || isAnswered : isAllowed;
  const opinion = opinionOf(replies.filter(counts));
  const updates = heard.map((own) => own.map(({ specific }) => specific.updatedInput).findLast(isObject));
  const [updated] = updates;
  if (call.name === ASK_USER && updated) {
    const input = { questions: updated.questions ?? call.input.questions };
    return { kind: "go", input, answers: updated.answers === undefined ? undefined : updated, opinion };
  }
  const input = rewritten(call, parts, updates);
  return input === UNMERGEABLE ? refuse(input) : { kind: "go", input, opinion };
}

function whichStep(parts: readonly Part[], index: number): string {
  const steps = parts.filter(({ kind }) => kind === "step");
  const step = steps.length > 1 && steps[index];
  return step ? `, all of it, for change ${index + 1} of ${steps.length} (in ${step.call.input.path})` : "";
}

/** Ask beats allow. */
function opinionOf(replies: readonly Reply[]): Opinion | undefined {
  const given = replies.flatMap(({ permission }) => permission ?? []);
  const chosen = given.find(({ verdict }) => verdict === "ask") ?? given[0];
  if (!chosen?.reason) return chosen;
  return {
    ...chosen,
    reason: `A PreToolUse hook ${chosen.verdict === "ask" ? "asks" : "allows it"}: ${chosen.reason}`,
  };
}

/** Claude Code puts a command's exit code first, and hooks look for it there. */
function errorOf({ name }: ToolCall, { content }: Outcome): string {
  const text = textOf(content);
  const line = name === "bash" ? [...text.matchAll(/^Exit code \d+$/gm)].at(-1) : undefined;
  if (!line) return text;
  const rest = text.slice(0, line.index).trimEnd() + text.slice(line.index + line[0].length);
  return `${line[0]}\n${rest}`.trim();
}

function responseOf({ name, input }: ToolCall, outcome: Outcome): unknown {
  const { content, details } = outcome;
  if (name.startsWith("mcp__")) return content;
  return toClaudeResponse(name, input, outcome) ?? { ...(isObject(details) && details), content };
}

/** The text of an `updatedToolOutput` that has the shape of the tool's `tool_response`. */
function replacement({ name }: ToolCall, specific: JsonObject): string | undefined {
  const isServed = name.startsWith("mcp__");
  const output = specific.updatedToolOutput ?? (isServed ? specific.updatedMCPToolOutput : undefined);
  const fields = objectOf(output);
  if (name === "bash") {
    return typeof fields.stdout === "string" ? [fields.stdout, fields.stderr].filter(Boolean).join("\n") : undefined;
  }
  const content = name === "read" && isObject(fields.file) ? fields.file.content : (fields.content ?? output);
  if (Array.isArray(content)) return content.flatMap((part) => (isObject(part) && part.text) || []).join("\n");
  if (isServed && content !== undefined) return typeof content === "string" ? content : JSON.stringify(content);
  return name === "read" && fields.file && typeof content === "string" ? content : undefined;
}
