import { ownToolName, toolKey } from "#core/claude-names";
import { type Effect, type ToolIdentity, toolMatcher } from "#core/tool-match";

/** One item of a `tools` list, such as `Read`, `mcp__github` or `Agent(a, b)`. */
export interface ToolEntry {
  /** Our name where we know the tool, and otherwise as written. It may hold `*`. */
  readonly name: string;
  /** What stands in the brackets. */
  readonly specifier?: string;
}

/** Claude Code has one tool where we have several. */
const COMPANIONS: Readonly<Record<string, readonly string[]>> = {
  todowrite: ["task_update", "task_list", "task_get"],
  todoread: ["task_list", "task_get"],
  notebookread: ["read"],
};

/** Reads `Frontmatter.words`. `all` and `All tools` mean `*`. */
export function parseToolList(words: readonly string[]): ToolEntry[] {
  if (/^all(?: tools)?$/i.test(words.join(" "))) return [{ name: "*" }];
  return words.flatMap((word) => {
    const [, written = word, inner] = /^([^(]*)\((.*?)\)?$/s.exec(word) ?? [];
    const specifier = inner?.trim() && inner.trim() !== "*" ? inner.trim() : undefined;
    const key = written.toLowerCase();
    const companions = (Object.hasOwn(COMPANIONS, key) && COMPANIONS[key]) || [];
    return [{ name: ownToolName(written) ?? written, specifier }, ...companions.map((name) => ({ name }))];
  });
}

/** The entries of a list that are about a tool. */
export function entriesFor(entries: readonly ToolEntry[], tool: ToolIdentity, effect: Effect): ToolEntry[] {
  if (entries.length === 0) return [];
  const matches = toolMatcher(tool);
  return entries.filter(({ name }) => matches(toolKey(name), effect));
}
