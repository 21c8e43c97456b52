import type { Caller, CallerReply, CallerRequest } from "#core/caller";
import type { Core } from "#core/core";
import { repairQuestions, TOOL_NAME } from "../../../extensions/ask-user/questions.ts";
import { outcomeOf } from "../../../extensions/transcript/outcome.ts";
import { EXIT, warn } from "../exit.ts";
import { divertStdout, writeStdout } from "../script/stdio.ts";
import { PROMPT } from "./sample.ts";

const OPENING = `onecode demo: the real agent and tools on a throwaway project, driven by a scripted model.
There is no terminal, so the demo takes the user's part too. Run it in one to answer for yourself.`;

const say = (text: string): void => void writeStdout(`${text}\n`);
const under = (lines: readonly string[]): void =>
  say(lines.map((line, index) => `  ${index === 0 ? "└" : " "} ${line}`.trimEnd()).join("\n"));

/** Plays the user where there is no terminal, and prints the run as plain text. */
export function printingCaller(): Caller {
  // pi would print the last reply a second time.
  divertStdout(() => undefined);
  say(`${OPENING}\n\n❯ ${PROMPT}`);
  const failed = new AbortController();
  return {
    attach: printRun,
    attachChild: () => undefined,
    denied: () => undefined,
    fail({ message }) {
      warn(message);
      process.exitCode = EXIT.failed;
      failed.abort();
    },
    turnSignal: () => failed.signal,
    ask: async (request) => answer(request),
  };
}

/** Approves every call, and takes the first option, or all where several are allowed. */
function answer({ call }: CallerRequest): CallerReply {
  if (call.name !== TOOL_NAME) {
    say("  ? Allow this? Yes (the demo's answer)");
    return { behavior: "allow" };
  }
  const answers = repairQuestions(call.input).map(({ question, options, multiSelect }) => {
    const labels = options.map(({ label }) => label);
    const chosen = multiSelect ? labels : labels.slice(0, 1);
    say(`  ? ${question} (the demo's answer)`);
    for (const label of labels) say(`    [${chosen.includes(label) ? "x" : " "}] ${label}`);
    return [question, chosen];
  });
  return { behavior: "allow", input: { ...call.input, answers: Object.fromEntries(answers) } };
}

function printRun({ pi, tools }: Core): void {
  pi.on("message_end", ({ message }) => {
    if (message.role === "toolResult" && message.toolName !== TOOL_NAME) {
      const result = { content: message.content, details: message.details };
      const outcome = outcomeOf(message.toolName, result, { isError: message.isError, isPartial: false });
      under([...(outcome.summary ? [outcome.summary] : []), ...outcome.lines().slice(0, outcome.folded)]);
    }
    if (message.role !== "assistant") return;
    for (const part of message.content) {
      if (part.type === "text") say(`\n${part.text}`);
      if (part.type !== "toolCall") continue;
      const subject = part.arguments.path ?? part.arguments.command;
      say(`\n● ${tools.get(part.name)?.label ?? part.name}${subject ? `(${subject})` : ""}`);
    }
  });
}
