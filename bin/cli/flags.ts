import { readConfigText } from "#core/config/text-file";
import { PERMISSION_MODES, SETTING_SOURCES } from "#core/host";
import { levelWithin, OPUS_PLAN, THINKING_LEVELS, withoutWindow } from "#core/models";
import { parseAgentsFlag } from "../../extensions/subagents/definition.ts";
import { type Flag, longName, oneOf, positiveInteger, positiveNumber } from "./arguments.ts";
import { ACCEPTED_FLAGS } from "./claude-flags.ts";
import { goalOf, looksLikeDirectory, looksLikeTools, thinking } from "./flag-values.ts";
import { MCP_FLAGS } from "./mcp-flags.ts";

const OUTPUT_FORMATS = ["text", "json", "stream-json"] as const;
const INPUT_FORMATS = ["text", "stream-json"] as const;
const PI_MODES = ["text", "json", "rpc"] as const;

export const PERMISSION_FLAGS: readonly Flag[] = [
  {
    usage: "--permission-mode <mode>",
    choices: PERMISSION_MODES,
    help: PERMISSION_MODES.join(", "),
    read: (mode) => ({ permissionMode: mode === "manual" ? "default" : oneOf(PERMISSION_MODES, mode) }),
  },
  {
    usage: "--allowedTools <rules...>",
    aliases: ["--allowed-tools"],
    help: 'Allow without asking, such as "Bash(npm test:*)" Edit',
    isItem: looksLikeTools,
    read: (rules) => ({ allowedTools: [rules] }),
  },
  {
    usage: "--allow-for-session <rule>",
    help: 'As an approval "for this session": /clear ends it, and auto mode ignores it',
    read: (rule) => ({ sessionGrants: [rule] }),
  },
  {
    usage: "--disallowedTools <rules...>",
    aliases: ["--disallowed-tools"],
    help: "Deny, in every mode",
    isItem: looksLikeTools,
    read: (rules) => ({ disallowedTools: [rules] }),
  },
  {
    usage: "--add-dir <dirs...>",
    help: "More working directories",
    isItem: looksLikeDirectory,
    read: (dir) => ({ addDirs: [dir] }),
  },
  {
    usage: "--dangerously-skip-permissions",
    help: "Run without asking; deny rules still hold",
    read: () => ({ skipPermissions: true }),
  },
  // Claude Code's SDK sends this beside `--permission-mode bypassPermissions`, which needs no such consent here.
  { usage: "--allow-dangerously-skip-permissions", read: () => ({ offerBypass: true }) },
];

export const SETTINGS_FLAGS: readonly Flag[] = [
  { usage: "--settings <file|json>", help: "More settings for this run", read: (settings) => ({ settings }) },
  {
    usage: "--setting-sources <list>",
    choices: SETTING_SOURCES,
    help: "Read only these settings: user, project, local",
    read: (list) => ({ settingSources: (list.match(/[^\s,]+/g) ?? []).map((name) => oneOf(SETTING_SOURCES, name)) }),
  },
  {
    usage: "--bare",
    aliases: ["--safe-mode"],
    help: "Skip your hooks, plugins, skills, agents, servers and instructions; rules still hold",
    read: () => ({
      bare: true,
      noContextFiles: true,
      strictMcpConfig: true,
      piArgs: ["--no-context-files", "--no-extensions", "--no-skills", "--no-prompt-templates"],
    }),
  },
  { usage: "--plugin-dir <dir>", help: "Load a plugin for this run", read: (dir) => ({ pluginDirs: [dir] }) },
  {
    usage: "-a, --approve",
    help: "Trust the project's own files for this run",
    read: () => ({ trustProject: true, piArgs: ["--approve"] }),
  },
  {
    usage: "--no-approve",
    aliases: ["-na"],
    help: "Do not trust them for this run",
    read: () => ({ trustProject: false, piArgs: ["--no-approve"] }),
  },
  {
    usage: "--agent-dir <dir>",
    help: "pi's folder for logins, models and sessions",
    read: (agentDir) => ({ agentDir }),
  },
];

const SCRIPT_FLAGS: readonly Flag[] = [
  { usage: "-p, --print", help: "Answer the prompt and exit", read: () => ({ print: true }) },
  {
    usage: "--output-format <format>",
    choices: OUTPUT_FORMATS,
    help: "text, json or stream-json",
    read: (format) => ({ outputFormat: oneOf(OUTPUT_FORMATS, format) }),
  },
  {
    usage: "--input-format <format>",
    choices: INPUT_FORMATS,
    help: "text, or stream-json for turns and control requests on stdin",
    read: (format) => ({ inputFormat: oneOf(INPUT_FORMATS, format) }),
  },
  {
    usage: "--verbose",
    help: "Show start-up details; with json, print every message",
    read: () => ({ verbose: true, piArgs: ["--verbose"] }),
  },
  {
    usage: "--include-partial-messages",
    help: "With stream-json, also print the reply as it arrives",
    read: () => ({ includePartialMessages: true }),
  },
  {
    usage: "--include-hook-events",
    help: "With stream-json, also print each hook's start and end",
    read: () => ({ includeHookEvents: true }),
  },
  {
    usage: "--replay-user-messages",
    help: "With stream-json input, echo each user message",
    read: () => ({ replayUserMessages: true }),
  },
  {
    usage: "--json-schema <schema>",
    help: "Answer with JSON that fits this schema",
    read: (jsonSchema) => ({ jsonSchema }),
  },
  {
    usage: "--max-turns <count>",
    help: "Fail after this many model replies to one prompt",
    read: (count) => ({ maxTurns: positiveInteger(count) }),
  },
  {
    usage: "--max-budget-usd <amount>",
    help: "Stop once this much is spent",
    read: (amount) => ({ maxBudgetUsd: positiveNumber(amount) }),
  },
  {
    usage: "--until <command>",
    help: "Go on until this check passes; exit 1 at a limit",
    read: (text) => ({ goal: goalOf("until", text) }),
  },
  {
    usage: "--goal <condition>",
    help: "The same, with a side model as the judge",
    read: (text) => ({ goal: goalOf("goal", text) }),
  },
  {
    usage: "--max-rounds <count>",
    help: "Give up after this many failed checks (10)",
    read: (count) => ({ maxRounds: positiveInteger(count) }),
  },
  { usage: "--fail-on-denial", help: "Exit 3 if an action was denied", read: () => ({ failOnDenial: true }) },
  {
    usage: "--on-question <park>",
    choices: ["park"],
    help: 'Let the model ask; exit 4 and wait for "onecode answer"',
    read: (action) => ({ onQuestion: oneOf(["park"], action) }),
  },
  {
    usage: "--permission-prompt-tool <stdio>",
    help: "Send approvals and questions to the program on stdin",
    read: (tool) => ({ promptsOverStdio: oneOf(["stdio"], tool) === "stdio" }),
  },
  {
    usage: "--permission-prompts <who>",
    choices: ["host", "none"],
    help: "With none, whatever would ask is denied",
    read: (who) => ({ noPrompts: oneOf(["host", "none"], who) === "none" }),
  },
  {
    usage: "--await-initialize",
    help: "Set nothing up until the first line of stdin has come",
    read: () => ({ awaitInitialize: true }),
  },
  ...ACCEPTED_FLAGS,
  {
    usage: "--mode <mode>",
    choices: PI_MODES,
    help: "pi's own protocols: json (events) or rpc",
    read: (mode) => ({ piMode: oneOf(PI_MODES, mode) }),
  },
];

const MODEL_FLAGS: readonly Flag[] = [
  {
    usage: "--model <model>",
    help: "An id, provider/id, or sonnet, opus, haiku or opusplan",
    read(given) {
      const model = withoutWindow(given);
      return { model: model === OPUS_PLAN ? "sonnet" : model, plansWithOpus: model === OPUS_PLAN };
    },
  },
  {
    usage: "--fallback-model <models>",
    help: "Where to go on when the model is out: provider/id[,…]",
    read: (models) => ({ fallbackModels: models.split(",").flatMap((name) => name.trim() || []) }),
  },
  { usage: "--provider <name>", help: "Where to look for --model", read: (provider) => ({ provider }) },
  {
    usage: "--api-key <key>",
    help: "A key for --model's provider",
    read: (apiKey) => ({ apiKey, piArgs: ["--api-key", apiKey] }),
  },
  pi("--models <patterns>", "The models that Ctrl+P cycles through"),
  {
    usage: "--list-models [search]",
    help: "List the models that can be used",
    read: (search) => ({ startsNoSession: true, piArgs: search ? ["--list-models", search] : ["--list-models"] }),
  },
  {
    usage: "--thinking <level>",
    choices: THINKING_LEVELS,
    help: THINKING_LEVELS.join(", "),
    read: thinking,
  },
  {
    usage: "--effort <level>",
    choices: THINKING_LEVELS,
    help: "The same as --thinking",
    read: thinking,
  },
  {
    usage: "--max-thinking-tokens <count>",
    help: "The thinking level that fits this budget; 0 is off",
    read: (count) => thinking(count === "0" ? "off" : levelWithin(positiveInteger(count))),
  },
  pi("--system-prompt <text>", "Replace the system prompt"),
  promptFile("--system-prompt"),
  pi("--append-system-prompt <text>", "Add to the system prompt"),
  promptFile("--append-system-prompt"),
  { usage: "--agent <name>", help: "Take this agent's prompt, tools and model", read: (agent) => ({ agent }) },
  {
    usage: "--agents <json>",
    help: 'Define agents: {"name": {"description", "prompt"}}',
    read: (json) => ({ agents: parseAgentsFlag(json) }),
  },
];

const SESSION_FLAGS: readonly Flag[] = [
  { usage: "-c, --continue", help: "Continue this directory's latest session", read: () => ({ continue: true }) },
  {
    usage: "-r, --resume [id]",
    help: "Resume a session by id or name, or pick one",
    read: (id) => ({ resume: id || true }),
  },
  {
    usage: "--resume-session-at <uuid>",
    help: "With -p and -r, keep the conversation up to this line of the stream",
    read: (resumeAt) => ({ resumeAt }),
  },
  { usage: "--resume-drops-turn <uuid>", read: (resumeDropsTurn) => ({ resumeDropsTurn }) },
  {
    usage: "--from-claude [id]",
    help: "Continue a Claude Code conversation: the latest, or pick one",
    read: (id) => ({ fromClaude: id || true }),
  },
  { usage: "--session <path|id>", help: "Open a session", read: (session) => ({ session }) },
  pi("--session-id <id>", "Use this id, resuming its session if there is one"),
  { usage: "--fork-session", help: "With -c or -r, go on in a copy", read: () => ({ forkSession: true }) },
  pi("--fork <path|id>", "Go on in a copy of a session"),
  {
    usage: "--no-session",
    aliases: ["--no-session-persistence"],
    help: "Do not save the session",
    read: () => ({ noSession: true }),
  },
  {
    usage: "--session-dir <dir>",
    help: "Where sessions are kept",
    read: (sessionDir) => ({ sessionDir, piArgs: ["--session-dir", sessionDir] }),
  },
  {
    usage: "-w, --worktree [name]",
    help: "Work in a git worktree under .claude/worktrees/",
    // No name has a blank, so that is the prompt.
    isValue: (word) => !/\s/.test(word),
    read: (name) => ({ worktree: name || true }),
  },
  {
    usage: "--bg",
    aliases: ["--background"],
    help: "Work in the background, and print the session's id",
    read: () => ({ background: true }),
  },
  pi("-n, --name <name>", "Name the session"),
  {
    usage: "--export <file>",
    help: "Write a session as HTML, to the path that follows",
    read: (file) => ({ startsNoSession: true, piArgs: ["--export", file] }),
  },
];

const RESOURCE_FLAGS: readonly Flag[] = [
  {
    usage: "-t, --tools <names...>",
    help: 'Offer only these tools; "" for none',
    isItem: looksLikeTools,
    read: (names) => ({ tools: names.match(/[^\s,]+/g) ?? [] }),
  },
  {
    usage: "--exclude-tools <names>",
    aliases: ["-xt"],
    help: "Take these tools away",
    read: (names) => ({ excludedTools: names.match(/[^\s,]+/g) ?? [] }),
  },
  { usage: "--no-tools", aliases: ["-nt"], help: "Offer no tools", read: () => ({ noTools: true }) },
  pi("--no-builtin-tools", "Turn off pi's own tools", "-nbt"),
  pi("-e, --extension <path>", "Load a pi extension"),
  pi("--no-extensions", "Do not look for pi extensions; onecode's own always load", "-ne"),
  ...MCP_FLAGS,
  pi("--skill <path>", "Load a skill"),
  {
    usage: "--no-skills",
    aliases: ["-ns", "--disable-slash-commands"],
    help: "Do not look for skills and commands",
    read: () => ({ noSkills: true, piArgs: ["--no-skills"] }),
  },
  pi("--prompt-template <path>", "Load a prompt template"),
  pi("--no-prompt-templates", "Do not look for prompt templates", "-np"),
  {
    usage: "--no-context-files",
    aliases: ["-nc"],
    help: "Do not read CLAUDE.md, AGENTS.md, rules or memory",
    read: () => ({ noContextFiles: true, piArgs: ["--no-context-files"] }),
  },
  pi("--theme <path>", "Load a theme"),
  pi("--use-theme <name>", "Start with this theme"),
  pi("--no-themes", "Do not look for themes"),
  { ...pi("--tui-mode <mode>", "fullscreen or regular"), choices: ["fullscreen", "regular"] },
  pi("--offline", "Use the network only for the model"),
];

/** Every flag, under its heading in `--help`. */
export const FLAG_GROUPS: Readonly<Record<string, readonly Flag[]>> = {
  Sessions: SESSION_FLAGS,
  Model: MODEL_FLAGS,
  Permissions: PERMISSION_FLAGS,
  Settings: SETTINGS_FLAGS,
  Scripts: SCRIPT_FLAGS,
  "Tools and resources": RESOURCE_FLAGS,
};

/** Flags that choose another session, start none, or take prompts from stdin. */
const NOT_FOR_ANSWER = `--continue --resume --from-claude --session --session-id --fork-session --fork --no-session
  --export --list-models --input-format --replay-user-messages --permission-prompt-tool --await-initialize
  --resume-session-at --resume-drops-turn --bg`.split(/\s+/);

/** The flags of `onecode answer`, under which the run goes on. */
export const ANSWER_FLAGS: readonly Flag[] = Object.values(FLAG_GROUPS)
  .flat()
  .filter((flag) => !NOT_FOR_ANSWER.includes(longName(flag)));

/** Of the flags for sessions and scripts, those that leave the choice of a session and the output to the editor. */
const FOR_ACP = ["--session-dir", "--max-turns", "--max-budget-usd"];

/** The flags of `onecode acp`, which hold for each of its sessions. */
export const ACP_FLAGS: readonly Flag[] = ANSWER_FLAGS.filter(
  (flag) => FOR_ACP.includes(longName(flag)) || !(SESSION_FLAGS.includes(flag) || SCRIPT_FLAGS.includes(flag)),
);

/** A flag of pi's that is passed on as it is. */
function pi(usage: string, help: string, ...aliases: string[]): Flag {
  const name = longName({ usage });
  return { usage, help, aliases, read: (value) => ({ piArgs: usage.includes("<") ? [name, value] : [name] }) };
}

function promptFile(flag: string): Flag {
  return {
    usage: `${flag}-file <file>`,
    help: "The same, from a file",
    read(file) {
      const text = readConfigText(file);
      if (text === undefined) throw new Error(`there is no file ${file}.`);
      return { piArgs: [flag, text] };
    },
  };
}
