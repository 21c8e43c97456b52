import type { Caller, CallerReply, CallerRequest } from "#core/caller";
import type { Core } from "#core/core";
import { repairQuestions, TOOL_NAME } from "../../../extensions/ask-user/questions.ts";
import { outcomeOf } from "../../../extensions/transcript/outcome.ts";
import { EXIT, warn } from "../exit.ts";
import { divertStdout, realStdout } from "../script/stdio.ts";
import { PROMPT } from "./sample.ts";

const OPENING = `onecode demo: the real agent and tools on a throwaway project, driven by a scripted model.
There is no terminal, so the demo takes the user's part too. Run it in one to answer for yourself.`;

type Say = (text: string) => void;

/** Plays the user where there is no terminal, and prints the run as plain text. */
export function printingCaller(): Caller {
  const stdout = realStdout();
  const say: Say = (text) => stdout.write(`${text}\n`);
  // pi would print the last reply a second time.
  divertStdout(() => undefined);
  say(`${OPENING}\n\n❯ ${PROMPT}`);
  const failed = new AbortController();
  return {
    attach: (core) => printRun(core, say),
    attachChild: () => undefined,
    denied: () => undefined,
    fail({ message }) {
      warn(message);
      process.exitCode = EXIT.failed;
      failed.abort();
    },
    turnSignal: () => failed.signal,
    ask: async (request) => answer(request, say),
  };
}

/** Approves every call, and takes the first option, or all where several are allowed. */
function answer({ call }: CallerRequest, say: Say): CallerReply {
  if (call.name !== TOOL_NAME) {
    say("  ? Allow this? Yes (the demo's answer)");
    return { behavior: "allow", updates: [] };
  }
  const answers = repairQuestions(call.input).map(({ question, options, multiSelect }) => {
    const labels = options.map(({ label }) => label);
    const chosen = multiSelect ? labels : labels.slice(0, 1);
    say(`  ? ${question} (the demo's answer)`);
    for (const label of labels) say(`    [${chosen.includes(label) ? "x" : " "}] ${label}`);
    return [question, chosen];
  });
  return { behavior: "allow", input: { ...call.input, answers: Object.fromEntries(answers) }, updates: [] };
}

function printRun({ pi, tools }: Core, say: Say): void {
  pi.on("message_end", ({ message }) => {
    if (message.role === "toolResult" && message.toolName !== TOOL_NAME) {
      const result = { content: message.content, details: message.details };
      const outcome = outcomeOf(message.toolName, result, { isError: message.isError, isPartial: false });
      const lines = [...(outcome.summary ? [outcome.summary] : []), ...outcome.lines().slice(0, outcome.folded)];
      say(lines.map((line, index) => `  ${index === 0 ? "└" : " "} ${line}`.trimEnd()).join("\n"));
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
