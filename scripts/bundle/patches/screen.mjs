// What pi's terminal interface shows, where no extension can reach it.
import { feature, interactive, ours, pi, tui } from "../substitute.mjs";

const SAFE_TEXT = feature("core/safe-text");
const READABLE_ERROR = `${feature("transcript/provider-error")}.readableError`;

/**
 * Makes expressions that a part of pi's interface draws safe for a terminal.
 * @type {(part: string, expressions: string[]) => import("../substitute.mjs").Substitution[]}
 */
const asPlainLine = (part, expressions) => {
  const file = pi(`modes/interactive/${part}.js`);
  return expressions.map((find) => ({ file, find, put: `${SAFE_TEXT}.plainLine(${find})` }));
};

/** @type {import("../substitute.mjs").Patch[]} */
export const SCREEN = [
  // No extension can reach the text of these. pi's footer shows when `ui.footer` is off.
  {
    name: "plain-text",
    test: ["test/session/terminal-safety.test.ts", "nor one from a piped prompt"],
    swaps: [
      {
        file: pi("modes/interactive/components/footer.js"),
        find: 'theme.fg("dim", pwd)',
        put: `theme.fg("dim", ${SAFE_TEXT}.plainLine(pwd))`,
      },
      ...asPlainLine("components/tree-selector", [
        's.replace(/[\\n\\t]/g, " ").trim()',
        "this.formatToolCall(toolCall.name, toolCall.arguments)",
        'toolMsg.toolName ?? "tool"',
      ]),
      ...asPlainLine("components/session-selector", [
        "session.name ?? session.firstMessage",
        "shortenHomePath(session.cwd)",
      ]),
      ...asPlainLine("components/user-message-selector", ['message.text.replace(/\\n/g, " ")']),
      interactive(
        "{ steering: steeringMessages, followUp: followUpMessages } = this.getAllQueuedMessages();",
        `{ steering, followUp } = this.getAllQueuedMessages();
        const [steeringMessages, followUpMessages] = [steering, followUp].map((queue) => queue.map(${SAFE_TEXT}.plainLine));`,
      ),
      {
        file: pi("core/session-manager.js"),
        find: 'name.replace(/[\\r\\n]+/g, " ")',
        put: `${SAFE_TEXT}.plainLine(name)`,
      },
      // A stored prompt, piped text included, comes back to the editor through its history, `/fork` and `/tree`.
      {
        file: tui("components/editor.js"),
        find: 'setTextInternal(text, cursorPlacement = "end") {',
        put: `setTextInternal(text, cursorPlacement = "end") { text = ${SAFE_TEXT}.plainText(text);`,
      },
    ],
  },
  // A tool's renderer cannot see what is next to its row.
  {
    name: "folded-rows",
    test: ["test/screens/transcript.test.ts", "the transcript of a bug fix"],
    swaps: [
      interactive(
        "this.chatContainer = new Container();",
        `this.chatContainer = new (${feature("transcript/runs")}.Conversation)((child) => child.rendererState);`,
      ),
    ],
  },
  // A Markdown transformer can neither keep a prompt from being read as Markdown, nor unfold it.
  {
    name: "prompts-as-typed",
    test: ["test/screens/transcript.test.ts", "the transcript of a bug fix"],
    swaps: [
      interactive(
        'import { UserMessageComponent } from "./components/user-message.js";',
        `function UserMessageComponent(text, _markdownTheme, pad) { return new (${feature("transcript/prompt")}.PromptRow)(text, theme, pad); }`,
      ),
    ],
  },
  // pi draws a code block's fences, and the signs of a third-level heading.
  {
    name: "no-markup",
    test: ["test/screens/transcript.test.ts", "the transcript of a bug fix"],
    swaps: [
      'lines.push(this.theme.codeBlockBorder(`\\`\\`\\`${token.lang || ""}`));',
      'lines.push(this.theme.codeBlockBorder("```"));',
      "headingLevel >= 3 ? headingStyleFn(headingPrefix) + headingText : ",
    ].map((find) => ({ file: tui("components/markdown.js"), find, put: "" })),
  },
  // pi prints a provider's error as JSON, and no renderer sees it.
  {
    name: "readable-errors",
    test: ["test/session/interface.test.ts", "is shown without its JSON"],
    swaps: [
      {
        file: pi("modes/interactive/components/assistant-message.js"),
        find: "`Error: ${errorMsg}`",
        put: `"Error: " + ${READABLE_ERROR}(errorMsg)`,
      },
      interactive("`Error: ${errorMessage}`", `"Error: " + ${READABLE_ERROR}(errorMessage)`),
    ],
  },
  // pi's `/bug` uploads the session to pi's makers, who do not make onecode. The bundle has no changelog of pi's.
  {
    name: "no-reports",
    test: ["test/session/interface.test.ts", "a day in the terminal"],
    swaps: [
      {
        file: pi("core/slash-commands.js"),
        find: "];",
        put: '].filter(({ name }) => name !== "bug" && name !== "changelog");',
      },
      interactive('text === "/bug" || text.startsWith("/bug ")', "false"),
      interactive('text === "/changelog"', "false"),
      interactive("this.suggestBugReport();", ""),
      interactive("Run /bug to report it; the crash details are attached automatically.", "Use /resume to go on."),
      interactive(
        "`To report this crash: ${resume} run /bug. The crash details are attached automatically.`",
        '`The details are in ${getAgentDir()}/crashes.json.${this.session.sessionFile ? ` "onecode -c" goes on with the session.` : ""}`',
      ),
    ],
  },
  // `/login` would show a pasted key.
  {
    name: "secret-input",
    test: ["test/slow/first-run.test.ts", "own login does not show a key"],
    swaps: [
      {
        file: pi("modes/interactive/interactive-mode.js"),
        find: "response = dialog.showPrompt(",
        put: 'dialog.input.isSecret = prompt.type === "secret"; response = dialog.showPrompt(',
      },
      {
        file: pi("modes/interactive/components/login-dialog.js"),
        find: "new Input()",
        put: `new (require(${ours("secret-input")}).SecretInput)()`,
      },
      {
        file: pi("modes/interactive/components/login-dialog.js"),
        find: "this.replaceInputWithSubmittedText(value);",
        put: "this.replaceInputWithSubmittedText(this.input.shown());",
      },
    ],
  },
  // Nothing is downloaded, and `@` completion runs on ripgrep.
  {
    name: "ripgrep-completion",
    test: ["test/e2e/bundle.test.ts", "the terminal completes @ paths without fd"],
    swaps: [
      interactive('"../../utils/tools-manager.js"', ours("installed-tools")),
      {
        file: tui("autocomplete.js"),
        find: "async function walkDirectoryWithFd(baseDir, fdPath, query, maxResults, signal, maxDepth)",
        put: `import { walkWithRipgrep as walkDirectoryWithFd } from ${ours("file-completion")}; async function unused()`,
      },
    ],
  },
];
