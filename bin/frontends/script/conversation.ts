import { setImmediate as nextTick } from "node:timers/promises";
import type { AgentSessionRuntime } from "@earendil-works/pi-coding-agent";
import type { Controls } from "#core/controls";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { isObject } from "#core/json";
import { createInbox, type Incoming } from "./inbox.ts";
import type { Parts } from "./parts.ts";
import { createQueue } from "./queue.ts";
import type { MainSession, RequestContext } from "./requests/context.ts";
import { isSlow, respond } from "./requests/index.ts";
import { applySetup, createSetup, type Setup, serversOf } from "./setup.ts";

export interface Conversation {
  readonly setup: Setup;
  /** Starts to read stdin, before anything is set up. Gives the names of the MCP servers that the program brings. */
  open(): Promise<string[]>;
  /** Follows each main session. */
  attach(core: Core, controls: Controls): void;
  /** Serves stdin until it ends, and then until the work that it began has. */
  hold(runtime: AgentSessionRuntime): Promise<void>;
  /** Whether a user message is being worked on. */
  isBusy(): boolean;
}

/** `--input-format stream-json`: user messages join a queue, and control requests are answered while it runs. */
export function createConversation(given: Omit<Parts, "setup">): Conversation {
  const { args, turns, output, channel } = given;
  const setup = createSetup(channel, args);
  const parts = { ...given, setup };
  const queue = createQueue(parts);
  const started = Promise.withResolvers<AgentSessionRuntime>();
  let taken: Promise<unknown> = started.promise;
  let attached: { core: Core; controls: Controls } | undefined;
  const inbox = createInbox(parts, (next) => {
    taken = taken.then(async () => take(await started.promise, next));
  });

  async function mainSession(): Promise<MainSession> {
    const ctx = await turns.started();
    if (!attached) throw new Error("The session has not started.");
    return { ...attached, ctx };
  }

  async function contextOf(runtime: AgentSessionRuntime): Promise<RequestContext> {
    async function reload(): Promise<MainSession> {
      if (queue.isBusy()) throw new Error("Interrupt the turn, or wait for its end, before this request.");
      await runtime.session.reload();
      return mainSession();
    }
    return { ...(await mainSession()), ...parts, queue, reload };
  }

  async function take(runtime: AgentSessionRuntime, next: Incoming): Promise<void> {
    const { message } = next;
    if (next.kind === "prompt") return queue.add(message, next.prompt, () => runtime.session);
    const context = await contextOf(runtime);
    const caughtUp = next.kind === "initialize" && next.isLate ? await catchUp(context, runtime) : context;
    const answered = respond(message, caughtUp).then((response) => output.send({ type: "control_response", response }));
    if (isObject(message.request) && isSlow(message.request)) queue.waitFor(answered);
    else await answered;
  }

  /** Brings a session that started before its `initialize` up to date. */
  async function catchUp(context: RequestContext, runtime: AgentSessionRuntime): Promise<RequestContext> {
    const { controls, core } = context;
    const loaded = new Set(controls.plugins().map(({ root }) => root));
    if (setup.agents) controls.agents.define(setup.agents);
    await controls.refresh();
    const isMissed =
      setup.settings?.sandbox || setup.pluginDirs.some((path) => !loaded.has(core.session.resolve(path)));
    if (isMissed) await context.reload().catch((error) => core.family.warn(`initialize: ${errorMessage(error)}`));
    return contextOf(runtime);
  }

  /** Agents and workflows run to completion and are heard. Commands, monitors and timers end with the run. */
  async function finishBackgroundWork(): Promise<void> {
    while (attached) {
      const { family, notices } = attached.core;
      const job = family.jobs.active().find(({ kind }) => kind === "agent" || kind === "workflow");
      if (job) await job.ended.then(() => nextTick());
      else if (turns.current().state === "running" || notices.willWake()) await output.nextResult();
      else return;
    }
  }

  return {
    setup,
    open: () => inbox.open().then(() => Object.keys(serversOf(setup, args))),
    attach(core, controls) {
      attached = { core, controls };
      applySetup(core, controls, setup);
      queue.follow(core);
    },
    async hold(runtime) {
      started.resolve(runtime);
      const problem = await inbox.ended;
      await taken;
      await queue.drained();
      await finishBackgroundWork();
      if (problem) {
        turns.fail({ cause: "other", message: problem });
        output.report();
      }
    },
    isBusy: queue.isBusy,
  };
}
