import { isObject, type JsonObject } from "./json.ts";

/** Our tools, each with Claude Code's present name first and its retired names after it. */
const TOOL_NAMES: Readonly<Record<string, readonly [string, ...string[]]>> = {
  bash: ["Bash"],
  read: ["Read"],
  write: ["Write"],
  edit: ["Edit", "MultiEdit"],
  grep: ["Grep"],
  find: ["Glob"],
  ls: ["LS"],
  notebook_edit: ["NotebookEdit"],
  web_fetch: ["WebFetch"],
  web_search: ["WebSearch"],
  Agent: ["Agent", "Task"],
  SendMessage: ["SendMessage"],
  list_agents: ["ListAgents"],
  skill: ["Skill", "SlashCommand"],
  tool_search: ["ToolSearch"],
  ask_user_question: ["AskUserQuestion"],
  workflow: ["Workflow"],
  task_create: ["TaskCreate", "TodoWrite"],
  task_get: ["TaskGet"],
  task_list: ["TaskList"],
  task_update: ["TaskUpdate"],
  task_output: ["TaskOutput", "BashOutput"],
  task_stop: ["TaskStop", "KillShell", "KillBash"],
  monitor: ["Monitor"],
  schedule_wakeup: ["ScheduleWakeup"],
  enter_worktree: ["EnterWorktree"],
  exit_worktree: ["ExitWorktree"],
  enter_plan_mode: ["EnterPlanMode"],
  exit_plan_mode: ["ExitPlanMode"],
  lsp_diagnostics: ["LSP"],
  list_mcp_resources: ["ListMcpResourcesTool"],
  read_mcp_resource: ["ReadMcpResourceTool"],
  read_mcp_resource_dir: ["ReadMcpResourceDirTool"],
};

const BY_ANY_NAME: ReadonlyMap<string, string> = new Map(
  Object.entries(TOOL_NAMES).flatMap(([ours, theirs]) => [ours, ...theirs].map((name) => [name.toLowerCase(), ours])),
);

/** Arguments that are only named differently: ours, then Claude Code's. */
const ARGUMENT_NAMES: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  read: { path: "file_path" },
  write: { path: "file_path" },
  edit: { path: "file_path" },
  notebook_edit: { path: "notebook_path" },
  lsp_diagnostics: { path: "filePath" },
  grep: { ignoreCase: "-i", context: "-C", limit: "head_limit" },
};

/** Our name for a tool that either product names, in any case. Undefined for other tools, such as a server's. */
export function ownToolName(name: string): string | undefined {
  return BY_ANY_NAME.get(name.toLowerCase());
}

/** One spelling for every way to write a tool's name: ours or Claude Code's, any case, `-`, `.` or `_`. */
export function toolKey(name: string): string {
  return (ownToolName(name) ?? name).toLowerCase().replace(/[^a-z0-9*]/g, "_");
}

/** Every name that Claude Code has had for one of our tools, the present one first. Other tools keep their name. */
export function claudeToolNames(name: string): readonly [string, ...string[]] {
  return (Object.hasOwn(TOOL_NAMES, name) && TOOL_NAMES[name]) || [name];
}

/** Accepts Claude Code's argument names from the model. Units stay ours: the model gives `timeout` in seconds. */
export function acceptClaudeArguments(tool: string, input: JsonObject): JsonObject {
  const renamed = rename(
    input,
    Object.entries(ARGUMENT_NAMES[tool] ?? {}).map(([ours, theirs]) => [theirs, ours]),
  );
  if (tool !== "edit") return renamed;
  if (Array.isArray(renamed.edits)) return { ...renamed, edits: renamed.edits.map(ownEdit) };
  if (!("old_string" in renamed)) return renamed;
  const { old_string, new_string, replace_all, ...rest } = renamed;
  return { ...rest, edits: [ownEdit({ old_string, new_string, ...(replace_all !== undefined && { replace_all }) })] };
}

/** Reads an input written for Claude Code by a program, such as a hook's `updatedInput`. */
export function fromClaudeInput(tool: string, input: JsonObject): JsonObject {
  const { timeout } = input;
  if (tool === "bash" && typeof timeout === "number") return { ...input, timeout: timeout / 1000 };
  if (tool !== "edit" || !Array.isArray(input.edits) || !("old_string" in input)) {
    return acceptClaudeArguments(tool, input);
  }
  // `toClaudeInput` gives the first of several edits twice; the top-level copy is the one that programs rewrite.
  const { old_string, new_string, replace_all = false, ...rest } = input;
  const edits = [{ old_string, new_string, replace_all }, ...input.edits.slice(1)];
  return acceptClaudeArguments(tool, { ...rest, edits });
}

/** An input as a program written for Claude Code expects it. Several edits also come as MultiEdit's `edits`. */
export function toClaudeInput(tool: string, input: Readonly<JsonObject>): JsonObject {
  const renamed = rename(input, Object.entries(ARGUMENT_NAMES[tool] ?? {}));
  if (tool === "bash" && typeof renamed.timeout === "number") {
    return { ...renamed, timeout: Math.round(renamed.timeout * 1000) };
  }
  if (tool !== "edit" || !Array.isArray(renamed.edits)) return renamed;
  const { edits: ours, ...rest } = renamed;
  const edits = ours.filter(isObject).map(({ oldText, newText, replaceAll }) => ({
    old_string: oldText,
    new_string: newText,
    replace_all: replaceAll === true,
  }));
  return { ...rest, ...edits[0], ...(edits.length > 1 && { edits }) };
}

function ownEdit(edit: unknown): unknown {
  if (!isObject(edit)) return edit;
  return rename(edit, [
    ["old_string", "oldText"],
    ["new_string", "newText"],
    ["replace_all", "replaceAll"],
  ]);
}

/** Where both names are present, the new one keeps its value. */
function rename(input: Readonly<JsonObject>, pairs: [from: string, to: string][]): JsonObject {
  const result = { ...input };
  for (const [from, to] of pairs) {
    if (!(from in result)) continue;
    result[to] ??= result[from];
    delete result[from];
  }
  return result;
}
