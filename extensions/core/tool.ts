import type {
  AgentToolResult,
  ExtensionAPI,
  ExtensionContext,
  ExtensionToolContext,
  ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import type { Static, TSchema } from "typebox";
import { prepareArguments } from "./dialects/arguments.ts";
import type { FileDiff } from "./file-tools.ts";
import { isObject, type JsonObject } from "./json.ts";
import type { ToolIdentity } from "./tool-match.ts";

/** One thing that a call would touch. The gate judges these, not tools. Paths are absolute. */
export type Access =
  | { readonly kind: "read"; readonly path: string }
  | { readonly kind: "write"; readonly path: string }
  | { readonly kind: "command"; readonly command: string; readonly cwd: string }
  | { readonly kind: "url"; readonly url: string }
  /** Touches nothing itself, but a rule such as `Agent(name)` or `Skill(name)` can single it out. */
  | { readonly kind: "name"; readonly name: string }
  /** Effects that cannot be told in advance, as of a server's tool. Asks unless a rule names the tool. */
  | { readonly kind: "opaque" };

/** What an approval shows besides the accesses. It is outside text, not yet made safe for a terminal. */
export interface Preview {
  /** For a change to files, a unified diff. */
  readonly text: string;
  /** The same for a screen. `verb` is such as `Edit`, and `heading` names the file where the title cannot. */
  readonly files?: readonly { readonly verb: string; readonly heading?: string; readonly diff: FileDiff }[];
}

/** A call as every step sees it: valid, normalized and frozen. Keep state on the call itself, not by `id`. */
export interface ToolCall extends ToolIdentity {
  readonly id: string;
  readonly input: Readonly<JsonObject>;
  readonly accesses: readonly Access[];
  /** Where the path of each read and write led, with every link followed, before the call was judged. */
  readonly targets: ReadonlyMap<string, string>;
  /** A hook's answers to the call's questions. They never travel in `input`, which the model writes. */
  readonly answers?: Readonly<JsonObject>;
  /** Undefined for another extension's tool, whose access is opaque. */
  readonly tool: Tool | undefined;
  readonly ctx: ExtensionContext;
}

/** What a tool runs: the very call that the gate approved. */
export interface ApprovedCall<Input = unknown, D = unknown> extends Omit<ToolCall, "input"> {
  readonly input: Input;
  readonly signal: AbortSignal | undefined;
  onUpdate?(partial: AgentToolResult<D>): void;
  readonly ctx: ExtensionToolContext;
}

export interface Tool<P extends TSchema = TSchema, D = unknown>
  extends Omit<ToolDefinition<P, D>, "execute">,
    ToolIdentity {
  name: string;
  /** Listed by name only, until `tool_search` loads it. */
  readonly deferred?: boolean;
  /** Arguments that a hook's or a host's replacement for the input keeps, unless it gives them itself. */
  readonly retained?: readonly string[];
  /** Puts a valid input in its final form before anything judges it: above all, makes paths absolute. Idempotent. */
  normalize?(input: Static<P>): Static<P>;
  /** Everything that the call would touch. Empty for a tool that touches nothing itself. */
  access(input: Static<P>): Access[];
  /** What stands in the brackets of the transcript's `Label(subject)` row. The input may still be streaming in. */
  subject?(input: Partial<Static<P>>): string | undefined;
  preview?(input: Static<P>): Promise<Preview | undefined>;
  /** For a call that changes several files: each change as the call of `edit` or `write` that hooks see. */
  steps?(input: Static<P>): readonly { readonly name: "edit" | "write"; readonly input: JsonObject }[];
  /** To fail, throw. */
  execute(call: ApprovedCall<Static<P>, D>): Promise<AgentToolResult<D>>;
}

export interface Tools {
  /** Registers a tool with pi, with its arguments repaired from any dialect. The pipeline spills its long output. */
  add<P extends TSchema, D>(tool: Tool<P, D>): void;
  /** The same for many, with one rebuild of pi's registry. */
  addAll(tools: readonly Tool[]): void;
  /** Undefined for a tool that another extension registered. */
  get(name: string): Tool | undefined;
  /** What a rule, a hook or an agent's list is matched against. */
  identify(name: string): ToolIdentity;
  /** Hears of each of the model's calls to our tools just as it starts, which can be long after its approval. */
  onRun(listener: (call: ToolCall) => void): void;
  /** The calls that the pipeline has approved, by the input object that pi hands on to the tool and to its result. */
  readonly approved: WeakMap<object, ToolCall>;
}

export function createTools(pi: ExtensionAPI): Tools {
  const tools = new Map<string, Tool>();
  const approved = new WeakMap<object, ToolCall>();
  const listeners: ((call: ToolCall) => void)[] = [];

  function register<P extends TSchema, D>(tool: Tool<P, D>, moreFollow: boolean): void {
    tools.set(tool.name, tool as unknown as Tool);
    pi.registerTool<P, D>({
      ...tool,
      ...(tool.deferred && { exposure: "deferred" }),
      ...(moreFollow && { moreFollow }), // Read by a substitution in the bundle.
      async execute(_id, input, signal, onUpdate, ctx) {
        const call = approved.get(input as object);
        if (!call) throw new Error("The call did not pass the gate, so it did not run.");
        for (const listener of listeners) listener(call);
        return tool.execute({ ...call, input, signal, onUpdate, ctx });
      },
      prepareArguments: (raw) => (isObject(raw) ? prepareArguments(tool, raw).input : raw) as Static<P>,
    });
  }

  return {
    approved,
    onRun: (listener) => void listeners.push(listener),
    get: (name) => tools.get(name),
    identify: (name) => tools.get(name) ?? { name },
    add: (tool) => register(tool, false),
    addAll(batch) {
      for (const [index, tool] of batch.entries()) register(tool, index < batch.length - 1);
    },
  };
}

export function textResult(text: string): AgentToolResult<undefined>;
export function textResult<D>(text: string, details: D): AgentToolResult<D>;
export function textResult(text: string, details?: unknown): AgentToolResult<unknown> {
  return { content: [{ type: "text", text }], details };
}

/** The text of a message or a tool result, without its images, thinking and calls. */
export function textOf(content: string | readonly { type: string; text?: string }[]): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
