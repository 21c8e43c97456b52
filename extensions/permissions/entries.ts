import { resolve } from "node:path";
import { ownToolName } from "#core/claude-names";
import type { Family } from "#core/family";
import { expandHome } from "#core/paths";
import type { Gate } from "./gate.ts";
import type { Directory } from "./load.ts";
import { parseRules, type Rule, type Verdict } from "./policy/rules.ts";
import { isOwnFile, removeEntries, type SavedList, type SaveScope, saveEntries, shortPath } from "./saved.ts";

/** A rule or a working directory, as `/permissions` shows it. */
export interface Entry {
  readonly list: SavedList;
  readonly text: string;
  readonly source: string;
  readonly value: Rule | Directory;
}

export const LIST_NAMES: Readonly<Record<SavedList, string>> = {
  allow: "Allow",
  ask: "Ask",
  deny: "Deny",
  additionalDirectories: "Dirs",
};

export function listEntries(gate: Gate): Entry[] {
  return [
    ...gate
      .policy()
      .rules.map((value) => ({ list: value.verdict, text: value.text, source: value.origin.source, value })),
    ...gate
      .directories()
      .map((value): Entry => ({ list: "additionalDirectories", text: value.path, source: value.source, value })),
  ];
}

export function report(family: Family, gate: Gate): string {
  const entries = listEntries(gate);
  const sections = Object.entries(LIST_NAMES).flatMap(([list, name]) => {
    const rows = entries.filter((entry) => entry.list === list);
    return [
      `${name}:${rows.length > 0 ? "" : " none"}`,
      ...rows.map(({ text, source }) => `  ${text}  (${shortPath(family, source)})`),
    ];
  });
  return [`Mode: ${gate.mode()}`, ...sections].join("\n");
}

/** Saves a rule that the user typed, and says where. Throws if it is no rule. */
export async function addRule(family: Family, verdict: Verdict, text: string, scope: SaveScope): Promise<string> {
  if (!text) throw new Error("Give a rule, such as Bash(npm test *), Edit(src/**) or WebFetch(domain:example.com).");
  const [problem] = parseRules(verdict, [text], { source: "", anchor: family.project().root }).problems;
  if (problem) throw new Error(`Nothing was saved. ${problem.fault}`);
  const file = await saveEntries(family, scope, verdict, [text]);
  // Most likely `/permissions deny rm`, but it may be an extension's tool.
  const isDoubtful = /^[\w.-]+$/.test(text) && !ownToolName(text) && !text.startsWith("mcp__");
  const doubt = isDoubtful ? ` It is about a tool named ${text}. For the command, write Bash(${text} *).` : "";
  return `Saved ${verdict} rule ${text} in ${shortPath(family, file)}.${doubt}`;
}

/** Removes an entry if it is onecode's to remove, and says what happened. */
export async function removeEntry(family: Family, gate: Gate, { list, text, source, value }: Entry): Promise<string> {
  const { root } = family.project();
  if (isOwnFile(family, source)) {
    await removeEntries(family, source, list, (entry) =>
      list === "additionalDirectories"
        ? resolve(root, expandHome(entry, family.host.paths.home)) === text
        : entry.trim() === text.trim(),
    );
  } else gate.revoke(value);
  return listEntries(gate).some((entry) => entry.value === value)
    ? `${text} stays: onecode does not change ${shortPath(family, source)}. Remove it there.`
    : `Removed ${text} from ${shortPath(family, source)}.`;
}
