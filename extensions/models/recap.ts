import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type ExtensionContext, parseSkillBlock, type SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { promptsIn } from "#core/entries";
import { isObject } from "#core/json";
import { displayPath } from "#core/paths";

/** The requests get about 4% of the window, up to this many characters. */
const MAX_CHARACTERS = 24_000;
const CHARACTERS_PER_WINDOW_TOKEN = 0.16;
/** What the tags around one request cost. */
const FRAME = 35;
const MAX_FILES = 40;

/** The requests that compaction has removed, word for word, and the files that the session has touched. */
export async function recap({ host, family, profile, session }: Core, ctx: ExtensionContext): Promise<string> {
  const branch = ctx.sessionManager.getBranch();
  const requests = removedRequests(branch);
  const budget = Math.min(MAX_CHARACTERS, (ctx.model?.contextWindow ?? Infinity) * CHARACTERS_PER_WINDOW_TOKEN);
  const kept = withinBudget(requests, Math.floor(budget));
  const isWhole = kept.every((text, index) => text === requests[index]);
  const file = join(family.folder(), profile.kind === "main" ? "requests.md" : `requests-${profile.id}.md`);
  const files = (title: string, paths: readonly string[]): string | false => {
    const shown = paths.slice(-MAX_FILES).map((path) => displayPath(path, session.cwd(), host.paths.home));
    const more = paths.length > MAX_FILES ? `, and ${paths.length - MAX_FILES} earlier ones` : "";
    return paths.length > 0 && `${title}: ${shown.join(", ")}${more}`;
  };
  const { changed, read } = touchedFiles(branch);
  return [
    requests.length > 0 &&
      "The requests from before the summary, word for word and oldest first. Do not redo what is done. What they require or forbid still holds, unless a later message says otherwise.",
    tagged(kept),
    !isWhole && `Some are cut or left out here.${await save(file, tagged(requests))}`,
    files("Files changed so far", changed),
    files("Files only read", read),
  ]
    .filter(Boolean)
    .join("\n");
}

/** The first request, which usually sets the task, and then the newest. None takes more than half of the budget. */
export function withinBudget(requests: readonly string[], budget: number): (string | undefined)[] {
  const size = (text: string): number => text.length + FRAME;
  if (requests.reduce((sum, text) => sum + size(text), 0) <= budget) return [...requests];
  const kept: (string | undefined)[] = requests.map(() => undefined);
  const [first, ...rest] = requests.entries();
  let left = budget;
  for (const [index, whole] of first ? [first, ...rest.reverse()] : []) {
    const text = clip(whole, Math.floor(budget / 2) - FRAME);
    if (size(text) > left) continue;
    kept[index] = text;
    left -= size(text);
  }
  return kept;
}

/** An instruction stands before or after a long paste, so the middle goes. */
function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.max(1, Math.floor((limit - 5) / 2));
  return `${text.slice(0, half)}\n[…]\n${text.slice(-half)}`.toWellFormed();
}

function tagged(requests: readonly (string | undefined)[]): string {
  return requests.flatMap((text, index) => (text ? `<request n="${index + 1}">\n${text}\n</request>` : [])).join("\n");
}

async function save(file: string, text: string): Promise<string> {
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(file, text, { mode: 0o600 });
    return ` All of them are in ${file}.`;
  } catch {
    return ""; // The session file still has them, and the recap is worth sending without.
  }
}

/** A timer repeats its prompt, and people repeat "go on": only the last of each counts. */
function removedRequests(branch: readonly SessionEntry[]): string[] {
  const compaction = branch.findLast((entry) => entry.type === "compaction");
  const end = branch.findIndex(({ id }) => id === compaction?.firstKeptEntryId || id === compaction?.id);
  const texts = promptsIn(branch.slice(0, Math.max(0, end)))
    // A skill's text is restated with the other skills.
    .map((text) => parseSkillBlock(text)?.userMessage ?? text);
  return [...new Set(texts.filter((text) => text.trim()).reverse())].reverse();
}

/** From the details of the file tools' results, the most recently touched last. */
function touchedFiles(branch: readonly SessionEntry[]): { changed: string[]; read: string[] } {
  const [changed, read] = [new Set<string>(), new Set<string>()];
  for (const entry of branch) {
    if (entry.type !== "message" || entry.message.role !== "toolResult" || entry.message.isError) continue;
    const details: unknown = entry.message.details;
    if (!isObject(details) || !isObject(details.file) || typeof details.file.path !== "string") continue;
    const paths = details.kind === "create" || details.kind === "update" ? changed : read;
    paths.delete(details.file.path);
    paths.add(details.file.path);
  }
  return { changed: [...changed], read: [...read].filter((path) => !changed.has(path)) };
}
