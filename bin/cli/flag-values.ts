/** Reads the values of flags, and tells an item of a flag's list from the prompt that follows it. */

import { ownToolName } from "#core/claude-names";
import { THINKING_LEVELS } from "#core/models";
import { isFolder } from "#core/paths";
import type { Goal } from "#core/proof";
import { type Arguments, oneOf } from "./arguments.ts";

/** Claude Code's `--thinking` is a switch, and pi's a level. Switched on, it leaves the level as it is set. */
export function thinking(level: string): Arguments {
  if (level === "adaptive" || level === "enabled") return {};
  const effort = level === "disabled" ? "off" : oneOf(THINKING_LEVELS, level);
  return { effort, piArgs: ["--thinking", effort] };
}

export function goalOf(kind: Goal["kind"], text: string): Goal {
  if (!text.trim()) throw new Error("it is empty, and so would prove nothing");
  return { kind, text };
}

/** Known names, `Name(rule)`, `CamelCase`, `snake_case` and globs, but no plain words. */
export function looksLikeTools(word: string): boolean {
  const names = word.replace(/\((?:[^()]|\([^()]*\))*\)/g, "()").match(/[^\s,]+/g) ?? [];
  return names.every((name) => ownToolName(name) || /^[A-Z]\w*\(|^[\w.-]*[_*][\w.*-]*$|^([A-Z][a-z]+){2,}$/.test(name));
}

export function looksLikeDirectory(word: string): boolean {
  return /^(\.\.?|~)\/\S*$/.test(word) || isFolder(word);
}
