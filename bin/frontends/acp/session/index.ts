import { setTimeout as sleep } from "node:timers/promises";
import {
  type AgentContext,
  type ClientCapabilities,
  type LoadSessionResponse,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  type ResumeSessionRequest,
} from "@agentclientprotocol/sdk";
import type { Host } from "#core/host";
import type { Arguments } from "../../../cli/arguments.ts";
import { EXIT, onEndSignal } from "../../../cli/exit.ts";
import { agentWith } from "../errors.ts";
import { ipcStream } from "../ipc.ts";
import { claimStored } from "../stored.ts";
import { readPrompt } from "./content.ts";
import { createEditor } from "./editor.ts";
import { openThread, type Thread } from "./frontend.ts";
import { optionsOf, setOption } from "./state.ts";

/** How long the turn, hooks and servers get to end. */
const SHUTDOWN_MS = 3000;

type Opening = Omit<ResumeSessionRequest, "sessionId"> & { readonly sessionId?: string };

/** The process of one session. It is an agent to the server, which sends it only that session's messages. */
export async function serveSession(host: Host): Promise<never> {
  if (!process.send) throw new Error('--session-process is for "onecode acp" itself.');
  let can: ClientCapabilities = {};
  let opened: Promise<Thread> | undefined;

  async function start(params: Opening, client: AgentContext): Promise<Thread> {
    const { sessionId, cwd, mcpServers: servers = [], additionalDirectories = [] } = params;
    const args: Arguments = {
      ...host.options,
      addDirs: [...(host.options.addDirs ?? []), ...additionalDirectories],
      session: sessionId === undefined ? undefined : await claimStored(host, sessionId),
    };
    return openThread(host, args, { servers, editor: createEditor(client, can, { given: cwd, real: host.cwd }) });
  }

  async function open(params: Opening, client: AgentContext, replays = false): Promise<NewSessionResponse> {
    opened ??= start(params, client);
    const { editor, state, main, sync, replay } = await opened;
    const sessionId = params.sessionId ?? main().ctx.sessionManager.getSessionId();
    if (replays) {
      editor.announce(sessionId);
      replay();
    }
    setImmediate(() => {
      editor.announce(sessionId);
      sync();
    });
    return { sessionId, ...state.opening(main()) };
  }

  /** The editor then gets whatever `work` has changed, ahead of the answer. */
  async function inThread<T>(work: (thread: Thread) => Promise<T>): Promise<T> {
    if (!opened) throw new Error("No session is open.");
    const thread = await opened;
    return work(thread).finally(thread.sync);
  }

  const withoutId = ({ modes, configOptions }: NewSessionResponse): LoadSessionResponse => ({ modes, configOptions });
  const connection = agentWith({
    initialize({ params }) {
      can = params.clientCapabilities ?? {};
      return { protocolVersion: PROTOCOL_VERSION };
    },
    "session/new": ({ params, client }) => open(params, client),
    "session/load": ({ params, client }) => open(params, client, true).then(withoutId),
    "session/resume": ({ params, client }) => open(params, client).then(withoutId),
    "session/prompt": ({ params, signal }) =>
      inThread(async ({ prompts }) => ({ stopReason: await prompts.run(readPrompt(params.prompt), signal) })),
    "session/set_mode": ({ params }) =>
      inThread(({ main }) => setOption(main(), { configId: "mode", value: params.modeId })),
    "session/set_config_option": ({ params }) =>
      inThread(({ main }) => setOption(main(), params).then(() => ({ configOptions: optionsOf(main()) }))),
  })
    .onNotification("session/cancel", () => inThread(({ prompts }) => prompts.cancel()))
    .connect(ipcStream(process));

  await Promise.race([connection.closed, new Promise(onEndSignal)]);
  const closed = opened?.then((thread) => thread.close()).catch(() => undefined);
  await Promise.race([closed, sleep(SHUTDOWN_MS)]);
  process.exit(EXIT.done);
}
