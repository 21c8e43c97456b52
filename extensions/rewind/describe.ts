import { dirname } from "node:path";
import { formatSize } from "@earendil-works/pi-coding-agent";
import { structuredPatch } from "diff";
import type { FileDiff } from "#core/file-tools";
import type { Host } from "#core/host";
import { displayPath, followLinks, isInside } from "#core/paths";
import { ellipsized, plainLine, revealedText } from "#core/safe-text";
import { plainDiff } from "#ui/diff";
import { counted } from "#ui/format";
import type { Prompt } from "./history.ts";
import type { Plan, Step } from "./plan.ts";
import type { Restored } from "./restore.ts";
import { bytesOf, type State } from "./state.ts";
import type { Store } from "./store.ts";

const PROMPT_CHARS = 200;
const MAX_DIFFED_FILES = 200;
const MAX_DIFF_LINES = 400;
const MAX_LINE_CHARS = 500;
const MAX_EDIT_LENGTH = 1500;

/** One part of a preview. Its text is safe for a terminal. */
export interface Line {
  readonly text: string;
  readonly tone?: "warning" | "dim" | "accent";
  /** Drawn in place of the text, which then says the same for a host without a screen. */
  readonly diff?: FileDiff;
}

/** Spells a path for people. */
export type Namer = (path: string) => string;

export function namerFor(host: Host, cwd: string): Namer {
  const [base, home] = [followLinks(cwd), followLinks(host.paths.home)];
  return (path) => revealedText(displayPath(path, base, home)).replace(/[\n\t]/g, " ");
}

export function promptText({ text }: Prompt): string {
  return plainLine(text.slice(0, PROMPT_CHARS)) || "(no text)";
}

export function listPrompts(prompts: readonly Prompt[], name: Namer): string {
  const files = ({ paths }: Prompt): string[] => (paths.length > 0 ? paths.map(name) : ["(no file changes)"]);
  return prompts
    .map((prompt) => [`${prompt.number}. ${promptText(prompt)}`, ...files(prompt)].join("\n     "))
    .join("\n");
}

/** Without the folders that only come or go with what is in them. */
export function worthNaming(steps: readonly Step[]): Step[] {
  const parents = new Set(steps.map(({ path }) => dirname(path)));
  return steps.filter(
    ({ path, before, after }) => !parents.has(path) || ![before, after].some(({ kind }) => kind === "absent"),
  );
}

function stashOf({ before, after }: Step): string | undefined {
  return before.kind === "stash" ? before.message : after.kind === "stash" ? after.message : undefined;
}

function titleOf(step: Step, name: Namer): string {
  const stash = stashOf(step);
  return stash === undefined ? name(step.path) : `the git stash "${plainLine(stash)}"`;
}

/** What lies outside `project` comes first, and is marked. */
export function planLines({ steps, skipped, caveats, undone }: Plan, name: Namer, project: string): Line[] {
  const roots = [...new Set([followLinks(project), ...undone.flatMap((each) => ("root" in each ? each.root : []))])];
  const isOutside = (step: Step): boolean => !stashOf(step) && !roots.some((root) => isInside(step.path, root));
  const label = (step: Step): string => `${titleOf(step, name)}${isOutside(step) ? " (outside the project)" : ""}`;
  const verb = ({ before, after }: Step): string =>
    after.kind === "absent" ? "delete" : before.kind === "absent" ? "recreate" : "restore";
  const shown = worthNaming(steps);
  const conflicts = shown.filter(({ conflict }) => conflict);
  const plain = shown.filter(({ conflict }) => !conflict);
  return [
    ...(steps.length === 0 ? [{ text: "No files to restore." }] : []),
    ...conflicts.map((step): Line => ({ text: `conflict ${label(step)}: ${step.conflict}`, tone: "warning" })),
    ...plain.filter(isOutside).map((step): Line => ({ text: `${verb(step)} ${label(step)}`, tone: "warning" })),
    ...skipped.map(
      ({ path, reason }): Line => ({ text: `cannot restore ${name(path)}: ${plainLine(reason)}`, tone: "warning" }),
    ),
    ...plain.flatMap((step) => (isOutside(step) ? [] : { text: `${verb(step)} ${label(step)}` })),
    ...caveats.map((text): Line => ({ text, tone: "dim" })),
  ];
}

/** From the files as they are to what they would become. */
export function diffLines(store: Store, { steps }: Plan, name: Namer): Line[] {
  const shown = worthNaming(steps).filter((step) => stashOf(step) === undefined);
  const lines = shown.slice(0, MAX_DIFFED_FILES).flatMap((step): Line[] => {
    const title = `${name(step.path)}${step.conflict ? " (conflict)" : ""}`;
    return [{ text: "" }, { text: title, tone: "accent" }, ...diffOf(store, step)];
  });
  const more = shown.length - MAX_DIFFED_FILES;
  return more > 0 ? [...lines, { text: `No diff is shown for ${counted(more, "more file")}.`, tone: "dim" }] : lines;
}

function diffOf(store: Store, { path, before, after }: Step): Line[] {
  const note = (text: string): Line => ({ text, tone: "dim" });
  const modes =
    "mode" in before && "mode" in after && before.mode !== after.mode
      ? [note(`mode ${before.mode.toString(8)} → ${after.mode.toString(8)}`)]
      : [];
  const [from, to] = [contentOf(store, before), contentOf(store, after)];
  const [fromSize, toSize] = [before, after].map((state) => (state.kind === "file" ? state.size : undefined));
  if (fromSize || toSize) {
    return [...modes, note(`large, ${formatSize(fromSize ?? from.length)} → ${formatSize(toSize ?? to.length)}`)];
  }
  if (from.includes(0) || to.includes(0)) return [...modes, note(`binary, ${from.length} → ${to.length} bytes`)];
  const patch = structuredPatch("", "", `${from}`, `${to}`, "", "", { context: 3, maxEditLength: MAX_EDIT_LENGTH });
  if (!patch) return [...modes, note(`too many changes to show, ${from.length} → ${to.length} bytes`)];
  let left = MAX_DIFF_LINES;
  const hunks = patch.hunks.flatMap((hunk) => {
    const lines = hunk.lines.slice(0, Math.max(0, left)).map((line) => ellipsized(line, MAX_LINE_CHARS));
    left -= hunk.lines.length;
    return lines.length > 0 ? { ...hunk, lines } : [];
  });
  const lines = hunks.length > 0 ? [{ text: plainDiff(hunks).join("\n"), diff: { path, hunks } }] : [];
  const more = -left;
  return [...modes, ...lines, ...(more > 0 ? [note(`… ${counted(more, "more line")}`)] : [])];
}

export function contentOf(store: Store, state: State): Buffer {
  return bytesOf(store, state) ?? Buffer.alloc(0);
}

export function outcomeText({ done, kept, failed }: Restored, name: Namer): string {
  const files = done.filter(({ before, after }) =>
    [before, after].some(({ kind }) => kind === "file" || kind === "link"),
  );
  const stashes = done.filter(({ after }) => after.kind === "stash").length;
  return [
    `Restored ${counted(files.length, "file")}${stashes > 0 ? ` and ${stashes} of git's stashes` : ""}.`,
    ...worthNaming(kept).map(({ path, conflict }) => `Left ${name(path)} alone: ${conflict}.`),
    ...failed.map(({ path, reason }) => `Could not restore ${name(path)}: ${plainLine(reason)}.`),
  ].join("\n");
}
