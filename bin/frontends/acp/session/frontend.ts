import { setImmediate as nextTick } from "node:timers/promises";
import type { McpServer } from "@agentclientprotocol/sdk";
import type { AgentSession, AgentSessionRuntime } from "@earendil-works/pi-coding-agent";
import type { Controls } from "#core/controls";
import type { Core } from "#core/core";
import { type Frontend, UNATTENDED } from "#core/frontend";
import type { Host } from "#core/host";
import type { JsonObject } from "#core/json";
import { plainText } from "#core/safe-text";
import { startingMode } from "../../../../extensions/permissions/modes.ts";
import type { Arguments } from "../../../cli/arguments.ts";
import { launch } from "../../../cli/launch.ts";
import { warnOfUnknownTools } from "../../../cli/tool-args.ts";
import { bindSessions } from "../../bind.ts";
import { installCompact } from "../../script/compact.ts";
import { lackOfProvider } from "../../script/prompt.ts";
import type { MainSession } from "../../script/requests/context.ts";
import { createTurns, type Turns } from "../../script/turns.ts";
import { protocolError } from "../errors.ts";
import { type Asks, createAsks } from "./asks.ts";
import { type Calls, createCalls } from "./calls.ts";
import { presentAttachments } from "./content.ts";
import type { Editor } from "./editor.ts";
import { createPrompts, type Prompts } from "./prompts.ts";
import { createState, type State } from "./state.ts";
import { replay, streamCalls, streamJobs, streamReplies } from "./transcript.ts";
import { createUnsavedCheck } from "./unsaved.ts";

/** A session that an editor has open. */
export interface Thread {
  readonly editor: Editor;
  readonly prompts: Prompts;
  readonly state: State;
  main(): MainSession;
  /** Sends the state, unless the session is ending or being reloaded. */
  sync(): void;
  replay(): void;
  /** Ends the turn and the session, with all that they have started. */
  close(): Promise<void>;
}

interface Parts {
  readonly editor: Editor;
  readonly turns: Turns;
  readonly prompts: Prompts;
  readonly calls: Calls;
  readonly asks: Asks;
}

/** Resolves once the session has started, or as soon as its start waits for the user, as it does for trust. */
export async function openThread(
  host: Host,
  args: Arguments,
  { editor, servers }: { editor: Editor; servers: readonly McpServer[] },
): Promise<Thread> {
  const started = Promise.withResolvers<AgentSession>();
  const waiting = Promise.withResolvers<void>();
  const turns = createTurns(args.maxTurns);
  const state = createState(editor);
  const prompts = createPrompts({ editor, turns, args, started: started.promise });
  const calls = createCalls(editor, () => main().core);
  const asks = createAsks({ editor, calls, prompts, home: host.paths.home });
  let attached: { core: Core; controls: Controls } | undefined;
  let hasMode = false;

  function main(): MainSession {
    const ctx = attached?.core.family.mainContext();
    if (!attached || !ctx) throw new Error("The session is not running. Try again.");
    const { core, controls } = attached;
    // The gate settles its mode only after trust.
    const mode: Controls["mode"] = () => (hasMode ? controls.mode() : startingMode(host, core.family.settings).mode);
    return { core, ctx, controls: { ...controls, mode } };
  }
  const sync = (): void => void (attached?.core.family.mainContext() && state.sync(main()));

  const frontend = createFrontend({ editor, turns, prompts, calls, asks }, servers, (core, controls) => {
    attached = { core, controls };
    core.family.dialogs.onWait(() => waiting.resolve());
    core.pi.on("session_start", ({ reason }) => void (reason === "startup" && warnOfUnknownTools(core, args)));
    controls.onModeChange(() => {
      hasMode = true;
      sync();
    });
  });
  const runtime = await new Promise<AgentSessionRuntime>((resolve, reject) => {
    launch(
      { ...host, options: args },
      {
        ...frontend,
        open: async () => servers.map(({ name }) => name),
        // The process ends with the connection.
        async run(start) {
          await start(({ runtime }) => new Promise(() => resolve(runtime)));
          throw new Error("pi has not started a session.");
        },
      },
    ).catch(reject);
  });

  const onSession = (session: AgentSession): void => followSession(session, editor, sync);
  const onShutdown = (): void => editor.tell("To end this thread, close it in the editor.", "info");
  const bound = bindSessions(runtime, frontend, { mode: "rpc", onSession, onShutdown, dialogs: asks.dialogs });
  started.resolve(bound.then(() => runtime.session));
  void started.promise.then(sync, () => undefined);
  await Promise.race([bound, waiting.promise]);
  const lack = lackOfProvider(runtime.session, args);
  if (lack) throw protocolError("signIn", lack.message);

  return {
    editor,
    prompts,
    state,
    main,
    sync,
    replay() {
      const { core, ctx } = main();
      const past = createCalls(editor, () => core);
      replay(core, ctx.sessionManager.getBranch(), editor, past);
      if (ctx.isIdle()) past.abandon(core);
      calls.reserve(past.used);
    },
    async close() {
      await prompts.cancel();
      await nextTick(); // The prompts' answers go out first.
      await runtime.dispose();
    },
  };
}

function createFrontend(parts: Parts, servers: readonly McpServer[], onAttach: Frontend["attach"]): Frontend {
  const { editor, turns, prompts, calls, asks } = parts;
  const whyUnsaved = createUnsavedCheck(editor);
  return {
    can: {
      ask: (kind) => kind !== "questions" || editor.hasForms,
      askSeveral: false,
      reachUser: true,
      draw: false,
      outliveTurn: true,
    },
    supplied: { mcpServers: Object.fromEntries(servers.map((server) => [server.name, entryOf(server)])) },
    ask: asks.ask,
    tell: editor.tell,
    fail: prompts.fail,
    quit: UNATTENDED.quit,
    turnSignal: () => turns.current().failed.signal,
    objection: whyUnsaved,
    async approved(core, call) {
      // The user may have typed in the file while its approval was open.
      const reason = await whyUnsaved(call);
      if (reason) throw new Error(reason);
      calls.run(core, call);
    },
    attachChild: (core) => streamCalls(core, calls),
    attach(core, controls) {
      turns.follow(core);
      core.pi.on("agent_settled", prompts.settled);
      installCompact(core, turns);
      streamReplies(core, editor);
      streamCalls(core, calls);
      streamJobs(core, editor);
      core.notices.poll(() => presentAttachments(core, controls, prompts.takeAttachments()));
      keepSession(core);
      onAttach(core, controls);
    },
  };
}

/** The editor knows the thread by this session's id, so no command may put another in its place. */
function keepSession({ pi, family }: Core): void {
  const stay = (): { cancel: true } => {
    family.tell("A thread keeps its session. Start or open another thread in the editor.");
    return { cancel: true };
  };
  pi.on("session_before_switch", stay);
  pi.on("session_before_fork", stay);
}

/** What only pi's own session reports. */
function followSession(session: AgentSession, editor: Editor, sync: () => void): void {
  session.subscribe((event) => {
    if (event.type === "auto_retry_start") editor.tell(plainText(`Trying again: ${event.errorMessage}`), "warning");
    if (event.type === "compaction_end" && event.result) editor.tell("The conversation was compacted.", "info");
    if (event.type === "turn_end" || event.type === "agent_settled") sync();
  });
}

/** As in a `.mcp.json`. */
function entryOf(server: McpServer): JsonObject {
  const byName = (pairs: readonly { name: string; value: string }[]): JsonObject =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  if ("url" in server) return { type: server.type, url: server.url, headers: byName(server.headers) };
  return { command: server.command, args: server.args, env: byName(server.env) };
}
