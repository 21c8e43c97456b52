import { type Api, type AssistantMessage, isContextOverflow, type Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { isLoopback, SERVER_KINDS, type ServerKind, serverKindOf } from "#core/local-servers";
import { WORKABLE_CONTEXT } from "#core/model-roles";
import { nameOf } from "#core/outage";
import type { RequestStep } from "#core/requests";
import type { StartStep } from "#core/session";
import { measure, tokensRead, wasCut } from "./cut.ts";
import { askServer, recognise } from "./facts.ts";

/** Below this a session is refused or warned, so the figure must be true even if the model has to load for it. */
const TINY_WINDOW = 16_000;
/** The servers that may drop what does not fit. llama.cpp and vLLM refuse such a request instead. */
const DROPS: readonly ServerKind[] = ["ollama", "lmstudio", "server"];

/** Keeps a local model's recorded window true to its server, and notices when the server drops part of a request. */
export function installLocalServers(
  core: Core,
  /** Stops the turn if the model's window leaves no room. Ollama tells its window only when a request is due. */
  checkWindow?: (ctx: ExtensionContext) => void,
): { start: StartStep; watch: RequestStep } {
  const { pi, host, family } = core;
  /** Whether the server has given the window since this prompt began. Ollama and LM Studio need the model loaded. */
  let isConfirmed = false;
  /** The model that last answered, and so has been loaded. */
  let answered: string | undefined;
  const recognised = new Map<string, Promise<ServerKind | undefined>>();

  function kindOf(model: Model<Api>): ServerKind | undefined | Promise<ServerKind | undefined> {
    const kind = serverKindOf(model.provider);
    // A model with a price is a hosted one behind a proxy.
    if (kind || !isLoopback(model.baseUrl) || model.cost.output > 0) return kind;
    if (host.env.ONECODE_LOCAL_SERVERS === "none") return undefined;
    const name = nameOf(model);
    if (!recognised.has(name)) recognised.set(name, recognise(model));
    return recognised.get(name);
  }

  /** Gives the model as it is after the server's word. */
  async function ask(
    model: Model<Api>,
    ctx: ExtensionContext,
    load: boolean,
    signal?: AbortSignal,
  ): Promise<Model<Api>> {
    const kind = await kindOf(model);
    if (!kind) return model;
    const { model: now, hasWindow } = await askServer(core, ctx, { kind, model, load, signal });
    isConfirmed = hasWindow;
    const facts = ({ contextWindow, reasoning, input }: Model<Api>): string => `${contextWindow} ${reasoning} ${input}`;
    if (facts(now) === facts(model)) return model;
    const { name, widen } = SERVER_KINDS[kind];
    if (serverKindOf(model.provider) && now.contextWindow !== model.contextWindow) {
      family.warn(
        `The context window of ${model.id} is now ${now.contextWindow} tokens. It was ${model.contextWindow}.`,
      );
    } else if (
      now.contextWindow >= TINY_WINDOW &&
      now.contextWindow < Math.min(model.contextWindow, WORKABLE_CONTEXT)
    ) {
      family.warn(`${name} gives ${model.id} only ${now.contextWindow} tokens. ${widen}`);
    }
    if (ctx.model?.provider === now.provider && ctx.model.id === now.id) {
      const level = model.reasoning ? pi.getThinkingLevel() : (host.options.effort ?? "medium");
      await pi.setModel(now);
      pi.setThinkingLevel(level);
    }
    return now;
  }

  async function refresh(ctx: ExtensionContext): Promise<void> {
    if (ctx.model) await ask(ctx.model, ctx, ctx.model.contextWindow < TINY_WINDOW);
  }
  pi.on("before_agent_start", (_event, ctx) => refresh(ctx));

  const watch: RequestStep = async (request, next) => {
    const { origin, context, ctx, options } = request;
    const kind = origin === "turn" ? await kindOf(request.model) : undefined;
    if (!kind) return next(request);
    let model =
      kind === "ollama" && !isConfirmed ? await ask(request.model, ctx, true, options?.signal) : request.model;
    if (model.contextWindow < request.model.contextWindow) checkWindow?.(ctx);
    const reply = await next({ ...request, model });
    const { message } = reply;
    const askAgain = () => ask(model, ctx, false, options?.signal);
    if (message.stopReason === "error" || message.stopReason === "aborted") {
      if (isContextOverflow(message)) await askAgain();
      return reply;
    }
    const tokens = tokensRead(message);
    // Some servers count nothing.
    const size = tokens > 0 && DROPS.includes(kind) ? measure(context, model.id) : undefined;
    // A server cuts at the end of its window, which is a round figure.
    const isOdd = size && (tokens < size.least || tokens % 1024 === 0);
    if (isOdd || (!isConfirmed && answered !== model.id)) model = await askAgain();
    answered = model.id;
    if (!size || !wasCut(size, tokens, model.contextWindow)) return reply;
    const text = `${SERVER_KINDS[kind].name} dropped part of the request, which exceeds the context window of ${model.id}`;
    const said = `${text[0]?.toUpperCase()}${text.slice(1)} (${model.contextWindow} tokens). ${SERVER_KINDS[kind].widen}`;
    family.warn(said);
    // How a server of no known kind counts is not known well enough to throw its reply away.
    return kind === "server" ? reply : { ...reply, message: asOverflow(message, said) };
  };
  return { start: refresh, watch };
}

/** The reply is to a conversation with parts missing. pi knows these words: it compacts, and asks once more. */
function asOverflow(message: AssistantMessage, errorMessage: string): AssistantMessage {
  return { ...message, content: [], stopReason: "error", errorMessage };
}
