import { format } from "node:util";
import type { Caller } from "#core/caller";
import { claudeToolNames, toClaudeInput } from "#core/claude-names";
import { errorMessage } from "#core/errors";
import type { Host } from "#core/host";
import type { Arguments } from "../arguments.ts";
import { runPi } from "../pi.ts";
import { warnOfUnknownTools } from "../tool-args.ts";
import { createApprovals } from "./approvals.ts";
import { installCompact } from "./compact.ts";
import { startConversation } from "./conversation.ts";
import { watchEnding } from "./ending.ts";
import { createOutput } from "./output.ts";
import { divertStdout } from "./stdio.ts";
import { installStream, streamMessages } from "./stream.ts";
import { installStructuredOutput, parseSchema } from "./structured-output.ts";
import { streamTask } from "./tasks.ts";
import { createTurns } from "./turns.ts";

/** Runs `-p` or `--mode json` and exits. pi runs the session; the output and the exit status are onecode's. */
export async function runScript(host: Host, args: Arguments, piArgs: readonly string[]): Promise<never> {
  const schema = args.jsonSchema === undefined ? undefined : parseSchema(args.jsonSchema);
  const streamsIn = args.inputFormat === "stream-json";
  const streamsOut = args.outputFormat === "stream-json";
  const turns = createTurns(args.maxTurns);
  const output = createOutput(args, turns);
  const approvals = createApprovals(output.send);
  const ending = watchEnding(turns, output, { expectsResult: !streamsIn });
  const replay = args.replayUserMessages === true;
  const converse = streamsIn ? startConversation({ turns, output, approvals, replay }) : undefined;
  if (!streamsIn && args.piMode !== "json") {
    divertStdout(() => undefined);
    // pi's print mode drops what a slash command tells the user, so `tell` says it here.
    console.info = (...parts: unknown[]) => turns.note(format(...parts));
  }

  const caller: Caller = {
    fail: turns.fail,
    turnSignal: () => turns.current().failed.signal,
    ask: args.promptsOverStdio ? approvals.ask : undefined,
    denied({ id, name, input }, message) {
      const call = { tool_name: claudeToolNames(name)[0], tool_use_id: id };
      turns.current().denials.push({ ...call, tool_input: toClaudeInput(name, input) });
      output.emit({ type: "system", subtype: "permission_denied", ...call, message });
    },
    attachChild(core, toolCallId) {
      if (!streamsOut && !args.verbose) return;
      streamTask(core, output.emit, toolCallId);
      streamMessages(core, { emit: output.emit, includePartial: false }, toolCallId);
    },
    attach(core, controls) {
      turns.follow(core);
      installCompact(core, turns);
      core.session.onStart((_ctx, { reason }) => void (reason === "startup" && warnOfUnknownTools(core, args)));
      if (schema) installStructuredOutput(core, turns, schema);
      if (streamsOut || args.verbose) {
        installStream(core, { emit: output.emit, controls, includePartial: args.includePartialMessages === true });
      }
      if (streamsOut) core.pi.on("agent_settled", output.report);
      if (converse) return converse(core, controls);
      // Of several prompts on the command line, none runs after one has failed or parked.
      core.pi.on("input", () => (turns.current().failure || output.hasStopped() ? { action: "handled" } : undefined));
    },
  };

  await runPi({ ...host, caller }, piArgs, ending.onPiError).catch((error) => output.failToStart(errorMessage(error)));
  return ending.finish();
}
