/** What the scripted model does. It knows only what a model would: the results of its calls. */
import type { ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import { textOf } from "#core/tool";
import { asResult } from "../../../extensions/ask-user/history.ts";
import { FAULTY_BODY, FIRST_TEST, HEAD_COUNT_CHECK, RULES, type Rule, SIGNATURE, USAGE } from "./sample.ts";

type Call = readonly [name: string, input: ToolCall["arguments"]];
type Steps<T> = Generator<{ text?: string; calls: readonly Call[] }, T, ToolResultMessage[]>;
/** Yields each reply that calls tools, is given their results, and returns the last reply. */
export type Tour = Steps<string | undefined>;

const EXTRAS = { test: "Add a test", check: "Refuse a bad head count", readme: "Say so in the README" };
const REPLAY = "Type **again** to replay it with other answers.";
const NEXT = `That was the tour. Try **/help**, **/context** or **shift+tab** here. ${REPLAY} **/exit** leaves.`;

const QUESTIONS = [
  {
    question: "Who pays the leftover cents?",
    header: "Leftover",
    multiSelect: false,
    options: RULES.map(({ label, description, body, shares }) => ({
      label,
      description,
      preview: `\`\`\`js\n${body.replace(/^ {2}/gm, "")}\`\`\`\n$100.01 is ${shares.map((cents) => cents / 100).join(" + ")}`,
    })),
  },
  {
    question: "What else should I do?",
    header: "Extras",
    multiSelect: true,
    options: [
      { label: EXTRAS.test, description: "For a bill that does not divide evenly" },
      { label: EXTRAS.check, description: "Nobody can split a bill among 0 people" },
      { label: EXTRAS.readme, description: "One line on the rule that you chose" },
    ],
  },
];

export function* tour(isTerminal: boolean): Tour {
  const tip = (text: string): string => (isTerminal ? `\n\n> ${text}` : "");
  yield { text: "I'll read the code first.", calls: [["read", { path: "split.js" }]] };
  const [before] = yield {
    text: `Now to see it go wrong.${tip("Reading needs no approval. Running a program does.")}`,
    calls: [["bash", { command: "node bill.js 100 3" }]],
  };
  const cause = `${before?.isError ? "That did not run, but the code shows it: each" : "Each"} share is rounded down, so the leftover cents go to nobody.`;
  const choice = yield* decide(
    `${cause} Who pays them is your decision, not mine.${tip("Move through the options to preview each one.")}`,
  );
  if (!choice) return `You chose no rule, so I changed nothing. A real model would talk it over with you. ${REPLAY}`;

  const { rule, extras } = choice;
  const body = (extras.includes(EXTRAS.check) ? HEAD_COUNT_CHECK : "") + rule.body;
  const [fixed] = yield {
    text: `${rule.sentence}${tip("You see each edit before it is made. shift+tab accepts the rest too.")}`,
    calls: [edit("split.js", SIGNATURE + FAULTY_BODY, SIGNATURE + body)],
  };
  if (fixed?.isError) return `That edit was not made, and I won't look for a way around that. ${REPLAY}`;

  const done = [
    `\`split.js\`: ${rule.sentence}${extras.includes(EXTRAS.check) ? " A bad head count is refused." : ""}`,
  ];
  if (extras.includes(EXTRAS.test)) {
    const test = `assert.deepEqual(split(10001, 3), [${rule.shares.join(", ")}]);\n`;
    done.push(yield* append("test.js", FIRST_TEST, test, "Tests an uneven bill."));
  }
  if (extras.includes(EXTRAS.readme)) {
    done.push(yield* append("README.md", USAGE, `\n${rule.sentence}\n`, "States the rule."));
  }
  const [after] = yield {
    text: "Now to check it.",
    calls: [["bash", { command: "node test.js && node bill.js 100 3" }]],
  };
  const outcome =
    after && !after.isError
      ? `Fixed, and the tests pass: \`${/^\$.*/m.exec(textOf(after.content))?.[0]}\``
      : "The change is made but **not tested**: the check was refused, or failed.";
  return `${outcome}\n\n${done.map((line) => `- ${line}`).join("\n")}${tip(NEXT)}`;
}

/** Asks until the user picks a rule or stops answering. */
function* decide(opening: string): Steps<{ rule: Rule; extras: readonly string[] } | undefined> {
  for (let text = opening; ; ) {
    const [asked] = yield { text, calls: [["ask_user_question", { questions: QUESTIONS }]] };
    const result = asResult(asked?.details);
    if (result?.status !== "submitted") return undefined;
    const [leftover, extras] = result.answers;
    const rule = RULES.find(({ label }) => leftover?.selected.includes(label));
    if (rule) return { rule, extras: extras?.selected ?? [] };
    if (!leftover?.custom) return undefined;
    text = "A real model would do what you typed. A script knows only these three rules, so please pick one.";
  }
}

/** Returns the file's line in the summary. */
function* append(path: string, anchor: string, addition: string, summary: string): Steps<string> {
  yield { calls: [["read", { path }]] };
  const [result] = yield { calls: [edit(path, anchor, anchor + addition)] };
  return `\`${path}\`: ${result?.isError ? "Left as it was, since the edit was refused." : summary}`;
}

function edit(path: string, oldText: string, newText: string): Call {
  return ["edit", { path, edits: [{ oldText, newText }] }];
}
