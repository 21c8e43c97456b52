import type { AgentSession, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { toJsonEvent } from "pi-internal/modes/json-event.js";
import { claudeToolNames, toClaudeInput } from "#core/claude-names";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { Frontend } from "#core/frontend";
import type { Env } from "#core/process";
import type { Arguments } from "../../cli/arguments.ts";
import { EXIT, statusOf, warn } from "../../cli/exit.ts";
import type { Prepared } from "../../cli/pi.ts";
import { warnOfUnknownTools } from "../../cli/tool-args.ts";
import { bindSessions } from "../bind.ts";
import { postParked } from "../inbox/post.ts";
import { createApprovals } from "./approvals.ts";
import { createChannel } from "./channel.ts";
import { installCompact } from "./compact.ts";
import { createConversation } from "./conversation.ts";
import { watchEnding } from "./ending.ts";
import { resumeAt } from "./line-ids.ts";
import { createOutput, type Output } from "./output.ts";
import { lackOfProvider, sendPrompt } from "./prompt.ts";
import { withPipedText } from "./stdio.ts";
import { initMessage, installStream, streamHooks, streamMessages } from "./stream.ts";
import { installStructuredOutput, parseSchema } from "./structured-output.ts";
import { streamAgent, streamJobs } from "./tasks.ts";
import { createTurns } from "./turns.ts";

/** A front end that holds the session itself. */
export interface Script extends Frontend {
  /** Hears what a host program has to say before the set-up. Gives the names of the MCP servers that it brings. */
  open?(): Promise<string[]>;
  /** Adds what was piped to the prompts of the command line. Absent where prompts arrive one by one, later. */
  readInput?(operands: string[]): Promise<{ operands: string[]; pipedText?: string }>;
  /** `start` has pi set up the session, and hands it to `drive`. The output and the exit status are onecode's. */
  run(start: (drive: (prepared: Prepared) => Promise<void>) => Promise<void>): Promise<never>;
}

/** `-p` and `--mode json`. With `--input-format stream-json` a host program holds a conversation through it. */
export function createScript(args: Arguments, env: Env): Script {
  const schema = args.jsonSchema === undefined ? undefined : parseSchema(args.jsonSchema);
  const streamsIn = args.inputFormat === "stream-json";
  const streamsOut = args.outputFormat === "stream-json";
  const isReported = streamsOut || args.verbose;
  const turns = createTurns(args.maxTurns);
  const output = createOutput(args, turns, env);
  const channel = createChannel(output.send);
  const conversation = streamsIn ? createConversation({ args, turns, output, channel }) : undefined;

  /** A stream starts with `init`, so these wait for it. */
  const heldWarnings: string[] = [];

  let announce: ((ctx: ExtensionContext) => void) | undefined;

  async function drive({ runtime, prompts }: Prepared): Promise<void> {
    const lack = runtime.session.model ? undefined : lackOfProvider(runtime.session, args);
    if (lack) return turns.fail(lack);
    resumeAt(runtime.session, args);
    const onSession = args.piMode === "json" ? printEvents(runtime.session, output) : undefined;
    await bindSessions(runtime, script, { mode: streamsIn ? "rpc" : onSession ? "json" : "print", onSession });
    await conversation?.hold(runtime);
    for (const prompt of prompts) {
      if (turns.current().failure || output.hasStopped()) break;
      // Host programs send a lone slash only to read the commands from `init`, which needs no model.
      if (announce && prompt.text === "/") announce(await turns.started());
      else await sendPrompt(runtime.session, prompt, { args, turns });
    }
  }

  const script: Script = {
    can: {
      ask: (kind) => args.promptsOverStdio === true && !args.noPrompts && kind !== "choice",
      askSeveral: true,
      reachUser: false,
      draw: false,
      // A program that has sent `initialize` knows that results can come unasked.
      get outliveTurn() {
        return conversation?.setup.isInitialized === true;
      },
    },
    supplied: conversation?.setup,
    open: conversation?.open,
    readInput: streamsIn ? undefined : (operands) => withPipedText(operands, args),
    ask: createApprovals(channel, (open) => output.state({ isAsking: open > 0 })),
    tell(text, level) {
      const isAnswer = conversation ? conversation.isBusy() && level !== "warning" : level === "info";
      if (isAnswer && args.piMode !== "json") turns.note(text);
      else warn(text);
    },
    fail: turns.fail,
    quit(message, cause) {
      if (cause === "usage") warn(message);
      else turns.fail({ cause, message });
      return process.exit(cause === "usage" ? EXIT.usage : EXIT.failed);
    },
    turnSignal: () => turns.current().failed.signal,
    denied({ id, name, input }, message) {
      const call = { tool_name: claudeToolNames(name)[0], tool_use_id: id };
      turns.current().denials.push({ ...call, tool_input: toClaudeInput(name, input) });
      output.emit({ type: "system", subtype: "permission_denied", ...call, message });
    },
    untrusted: (warning) => void heldWarnings.push(warning),
    hookStarted: args.includeHookEvents ? streamHooks(output.emit) : undefined,
    attachChild(core, toolCallId) {
      if (!isReported) return;
      streamAgent(core, output.emit, toolCallId);
      streamMessages(core, { emit: output.emit, includePartial: false }, toolCallId);
    },
    attach(core, controls) {
      turns.follow(core);
      core.pi.on("agent_settled", () => {
        const { proof = turns.current().report?.proof, pursuit } = controls.proof.report();
        turns.current().report = { proof, pursuit };
      });
      installCompact(core, turns);
      core.pi.on("session_start", ({ reason }) => void (reason === "startup" && warnOfUnknownTools(core, args)));
      if (schema) installStructuredOutput(core, turns, schema);
      if (isReported) {
        installStream(core, { emit: output.emit, controls, includePartial: args.includePartialMessages === true });
        streamJobs(core, output.emit);
        announce = (ctx) => output.emit(initMessage(core, ctx, controls));
        core.pi.on("before_agent_start", () => {
          for (const content of heldWarnings.splice(0)) {
            output.emit({ type: "system", subtype: "informational", level: "warning", content });
          }
        });
      }
      core.pi.on("agent_start", () => output.state({ isWorking: true }));
      if (streamsOut) core.pi.on("agent_settled", output.report);
      if (args.onQuestion) core.pi.on("session_shutdown", (_event, ctx) => listParked(core, ctx, args));
      conversation?.attach(core, controls);
    },
    async run(start) {
      const ending = watchEnding(turns, output, { expectsResult: !streamsIn });
      await start((prepared) => ending.guard(prepared.runtime, () => drive(prepared))).catch((error) => {
        if (statusOf(error) === EXIT.usage) script.quit(errorMessage(error), "usage");
        turns.fail({ cause: "other", message: errorMessage(error) });
      });
      return ending.finish();
    },
  };
  return script;
}

/** `--mode json`: pi's own events, after the session's header. Gives the function that follows a session. */
function printEvents(first: AgentSession, output: Output): (session: AgentSession) => void {
  const header = first.sessionManager.getHeader();
  if (header) output.send({ ...header });
  return (session) => {
    session.subscribe((event) => output.send({ ...toJsonEvent(event) }));
    // A slow reader holds the run up, rather than filling the memory.
    session.agent.subscribe(output.flush);
  };
}

/** `onecode answer` finds the questions regardless, so a failure here is only worth a warning. */
function listParked(core: Core, ctx: ExtensionContext, { flags = [] }: Arguments): void {
  try {
    postParked(core, ctx, flags);
  } catch (error) {
    warn(`The questions could not be listed in the inbox: ${errorMessage(error)}`);
  }
}
