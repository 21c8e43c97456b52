import type { ToolCall as Card, ToolCallContent, ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk";
import type { ImageContent, TextContent } from "@earendil-works/pi-ai";
import type { ApprovalAsk, Ask } from "#core/ask";
import type { Core } from "#core/core";
import { prepareArguments } from "#core/dialects/arguments";
import { attempt } from "#core/errors";
import { isObject, type JsonObject, objectOf } from "#core/json";
import { ellipsized, revealedLine } from "#core/safe-text";
import { type Access, type Tool, type ToolCall, textOf } from "#core/tool";
import { changeDiffs, changesIn, firstChange } from "./diffs.ts";
import { type Editor, fenced } from "./editor.ts";

const TITLE_LENGTH = 200;
/** A running command's output is sent whole each time, so only its end is. */
const LIVE_OUTPUT_CHARS = 4000;

const KINDS: readonly (readonly [RegExp, ToolKind])[] = [
  [/^(read|read_mcp_resource.*|task_output)$/, "read"],
  [/^(write|edit|apply_patch|notebook_edit)$/, "edit"],
  [/^(grep|find|ls|tool_search|lsp.*)$/, "search"],
  [/^(bash|monitor)$/, "execute"],
  [/^(web_.*|network)$/, "fetch"],
  [/^(enter|exit)_plan_mode$/, "switch_mode"],
  [/^(Agent|SendMessage|workflow|task_(create|update|get|list))$/, "think"],
];

interface Call {
  readonly id: string;
  readonly name: string;
  readonly input: unknown;
}

export interface CallResult {
  readonly content: readonly (TextContent | ImageContent)[];
  readonly details?: unknown;
  readonly isError: boolean;
}

/** The editor's cards for the calls of a session and of its subagents. `core` is the session that makes the call. */
export interface Calls {
  begin(core: Core, call: Call): void;
  /** The call has been approved, perhaps with another input. */
  run(core: Core, call: ToolCall): void;
  progress(core: Core, id: string, partial: Pick<CallResult, "content">): void;
  end(core: Core, id: string, result: CallResult): void;
  /** Fails the calls that have no result, which an editor would show as running for ever. */
  abandon(core: Core): void;
  /** The ids of the cards so far. */
  readonly used: ReadonlySet<string>;
  reserve(ids: Iterable<string>): void;
  idOf(id: string, asker: string | undefined): string | undefined;
  /** The card on which to ask. A call that the model did not make gets one, which `answered` closes. */
  cardFor(request: Ask<ApprovalAsk>): { call: ToolCallUpdate; answered(isAllowed: boolean): void };
}

export function textContent(text: string): ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}

export function createCalls(editor: Editor, main: () => Core): Calls {
  const open: { core: Core; id: string; card: Card }[] = [];
  const used = new Set<string>();
  const change = (update: ToolCallUpdate): void => editor.update({ sessionUpdate: "tool_call_update", ...update });
  const find = (core: Core, id: string): (typeof open)[number] | undefined =>
    open.find((each) => each.core === core && each.id === id);
  const asked = (id: string, asker: string | undefined): Card | undefined =>
    open.findLast((each) => each.id === id && agentOf(each.core) === asker)?.card;

  /** A provider may give the same id to the calls of several replies. */
  function show(id: string, about: Omit<Card, "toolCallId">): Card {
    const card: Card = { toolCallId: used.has(id) ? `${id}-${used.size}` : id, ...about, status: "pending" };
    used.add(card.toolCallId);
    editor.update({ sessionUpdate: "tool_call", ...card });
    return card;
  }

  function end(core: Core, id: string, result: CallResult): void {
    const entry = find(core, id);
    if (!entry) return;
    open.splice(open.indexOf(entry), 1);
    change({ toolCallId: entry.card.toolCallId, ...outcomeOf(entry.card, result, editor) });
  }

  return {
    begin(core, { id, name, input }) {
      const tool = core.tools.get(name);
      const call = { name, ...understood(tool, input) };
      open.push({ core, id, card: show(id, describe(call, tool, agentOf(core), editor)) });
    },
    run(core, call) {
      const toolCallId = find(core, call.id)?.card.toolCallId;
      if (!toolCallId) return;
      change({ toolCallId, ...describe(call, call.tool, agentOf(core), editor), status: "in_progress" });
    },
    progress(core, id, { content }) {
      const toolCallId = find(core, id)?.card.toolCallId;
      const text = textOf(content).slice(-LIVE_OUTPUT_CHARS).toWellFormed();
      if (toolCallId && text) change({ toolCallId, content: [textContent(fenced(text))] });
    },
    end,
    abandon(core) {
      const content = [{ type: "text", text: "The call was interrupted." } as const];
      for (const { id } of open.filter((each) => each.core === core)) end(core, id, { content, isError: true });
    },
    used,
    reserve(ids) {
      for (const id of ids) used.add(id);
    },
    idOf: (id, asker) => asked(id, asker)?.toolCallId,
    cardFor({ call, asker }) {
      const about = describe(call, main().tools.get(call.name), asker, editor);
      const known = asked(call.id, asker);
      const isOwn = known?.name === call.name;
      const { toolCallId } = known && isOwn ? known : show(call.id, about);
      return {
        call: { toolCallId, ...about },
        answered: (isAllowed) => void (isOwn || change({ toolCallId, status: isAllowed ? "completed" : "failed" })),
      };
    },
  };
}

function agentOf({ profile }: Core): string | undefined {
  return profile.kind === "child" ? profile.name : undefined;
}

/** What the model wrote, as far as it can be made out before the pipeline has checked it. */
function understood(tool: Tool | undefined, written: unknown): { input: JsonObject; accesses: readonly Access[] } {
  const given = objectOf(written);
  try {
    const prepared = tool ? prepareArguments(tool, given).input : given;
    const input = (tool?.normalize?.(prepared) ?? prepared) as JsonObject;
    return { input, accesses: tool?.access(input) ?? [] };
  } catch {
    return { input: given, accesses: [] };
  }
}

function describe(
  { name, input, accesses }: Pick<ToolCall, "name" | "input" | "accesses">,
  tool: Tool | undefined,
  agent: string | undefined,
  { pathOf }: Editor,
): Omit<Card, "toolCallId"> {
  const command = accesses.find((access) => access.kind === "command")?.command;
  // The input may be one that the pipeline will refuse.
  const subject = attempt(() => tool?.subject?.(input)) ?? accesses.find((access) => access.kind === "url")?.url;
  const what = command ?? [tool?.label ?? name, subject].filter(Boolean).join(" ");
  const line = typeof input.offset === "number" && name === "read" ? Math.max(1, Math.trunc(input.offset)) : undefined;
  return {
    name,
    title: ellipsized(revealedLine(agent ? `${agent}: ${what}` : what), TITLE_LENGTH),
    kind: KINDS.find(([names]) => names.test(name))?.[1] ?? "other",
    locations: accesses.flatMap((access) => ("path" in access ? { path: pathOf(access.path), line } : [])),
    rawInput: input,
  };
}

function outcomeOf({ kind, name }: Card, result: CallResult, editor: Editor): Omit<ToolCallUpdate, "toolCallId"> {
  const status = result.isError ? "failed" : "completed";
  const changes = result.isError ? [] : changesIn(result.details);
  if (changes.length > 0) {
    const locations = changes.map(({ file, hunks }) => ({ path: editor.pathOf(file.path), line: firstChange(hunks) }));
    return { status, locations, content: changes.flatMap((each) => changeDiffs(each, editor)) };
  }
  // The card goes on showing the plan.
  if (kind === "switch_mode" && !result.isError) {
    return { status: isObject(result.details) && result.details.status === "unapproved" ? "failed" : status };
  }
  const isProse = !result.isError && name === "Agent";
  const content = result.content.flatMap((part): ToolCallContent | [] => {
    if (part.type === "text") return part.text ? textContent(isProse ? part.text : fenced(part.text)) : [];
    return { type: "content", content: { type: "image", data: part.data, mimeType: part.mimeType } };
  });
  return { status, content };
}
