import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import type { Static, TSchema } from "typebox";
import { errorMessage } from "#core/errors";
import type { AddChangeTool, ChangeDetails, ChangeTool } from "#core/file-tools";
import { followLinks } from "#core/paths";
import { type Guard, refuse } from "#core/pipeline";
import { type Preview, type Tool, textResult } from "#core/tool";
import { countChanges } from "#ui/diff";
import { capDiff, changedLines, type Diff, type DiffLimits, diffTexts, formatNumbered, formatUnified } from "./diff.ts";
import { hashOf, saveAll, snapshot } from "./disk.ts";
import { alter, type Desk, type Draft, type Obstacle, openDraft } from "./draft.ts";
import { describeObstacles } from "./refusals.ts";
import { newSyntaxError } from "./syntax.ts";
import { isReadable, pathSubject, shortPath, targetOf } from "./workspace.ts";

const STORED_DIFF: DiffLimits = { lines: 400, lineChars: 1000, chars: 24_000 };
const MAX_STORED_ORIGINAL_CHARS = 32 * 1024;
const MAX_PLACES_NAMED = 12;

/** One file of a call that has run. */
export interface Written {
  readonly draft: Draft;
  readonly details: ChangeDetails;
  /** What the model is told about it. */
  readonly line: string;
}

/** A tool that changes any number of files, all or none. */
export interface Planner<P extends TSchema, D> extends Omit<Tool<P, D>, "execute" | "preview" | "countsAs"> {
  /** Makes the call's changes to the drafts that `open` gives. */
  plan(input: Static<P>, open: (path: string) => Draft): Promise<Obstacle[]>;
  readable?(text: string): string;
  preview(drafts: readonly Draft[], diffOf: (draft: Draft) => Diff): Preview;
  report(written: readonly Written[]): AgentToolResult<D>;
}

export interface Changes {
  addPlanner<P extends TSchema, D>(planner: Planner<P, D>): void;
  readonly add: AddChangeTool;
  /** Tries a change before the user is asked about it. */
  readonly guard: Guard;
}

/** The one way in which a tool changes files. */
export function createChanges(desk: Desk): Changes {
  const { core, known } = desk;
  const trials = new Map<string, (input: unknown) => Promise<unknown>>();
  /** Files that were last said to have a syntax error. */
  const broken = new Set<string>();

  function addPlanner<P extends TSchema, D>(planner: Planner<P, D>): void {
    const { plan, preview, report, readable = (text) => text, ...definition } = planner;
    const diffOf = ({ source, before, document, bytes }: Draft): Diff =>
      diffTexts(readable((source ? source.before : before) ?? ""), readable((bytes && document?.text) ?? ""));

    /** Without `approved`, a file that the model has not seen and could not read unasked stays closed. */
    async function draftAll(input: Static<P>, approved?: (path: string) => string): Promise<Draft[]> {
      const drafts = new Map<string, Draft>();
      const obstacles = await plan(input, (path) => {
        const real = (approved ?? followLinks)(path);
        const isClosed = !approved && !known.get(real) && !isReadable(desk, path, real);
        const draft = drafts.get(real) ?? openDraft(desk, path, real, isClosed);
        drafts.set(real, draft);
        return draft;
      });
      if (obstacles.length > 0) throw new Error(describeObstacles(desk, obstacles));
      return [...drafts.values()].filter(({ old, bytes }) => old || bytes);
    }

    trials.set(planner.name, (input) => draftAll(input as Static<P>));
    core.tools.add<P, D>({
      ...definition,
      countsAs: "edit",
      // pi then judges each call of the batch after the one before it has run, so an edit can follow a read or an edit.
      executionMode: "sequential",
      preview: async (input) => preview(await draftAll(input), diffOf),
      async execute(call) {
        const drafts = await draftAll(call.input, (path) => targetOf(call, path));
        call.signal?.throwIfAborted();
        for (const { path } of drafts) targetOf(call, path);
        const changed = commit(desk, drafts, diffOf);
        const written: Written[] = [];
        for (const { draft, details, diff } of changed) {
          const isEdited = details.kind === "update" && planner.name !== "write" && !planner.readable;
          const lines = isEdited && draft.bytes && changedLines(diff, MAX_PLACES_NAMED);
          const notes = [
            lines && `Changed line${/\D/.test(lines) ? "s" : ""} ${lines}.`,
            draft.note,
            await syntaxNote(desk, draft, broken),
          ];
          written.push({ draft, details, line: [`${outcomeOf(desk, draft)}.`, ...notes].filter(Boolean).join(" ") });
        }
        return report(written);
      },
    });
  }

  return {
    addPlanner,
    add: (tool) => addPlanner(forOneFile(desk, tool)),
    guard: ({ name, input }) =>
      trials
        .get(name)?.(input)
        .then(
          () => undefined,
          (error) => refuse(errorMessage(error)),
        ),
  };
}

function forOneFile<P extends TSchema>(desk: Desk, tool: ChangeTool<P>): Planner<P, ChangeDetails | undefined> {
  const { creates, change, ...definition } = tool;
  const pathOf = (input: unknown): string => (input as { path: string }).path;
  return {
    ...definition,
    normalize: (input) => ({ ...(input as object), path: desk.resolve(pathOf(input)) }) as Static<P>,
    access: (input) => [{ kind: "write", path: pathOf(input) }],
    subject: (input) => pathSubject(desk.core, input),
    async plan(input, open) {
      const alteration = { creates: creates?.(input) === true, change: (text: string) => change(input, text) };
      const obstacle = await alter(desk, open(pathOf(input)), alteration);
      return obstacle ? [obstacle] : [];
    },
    preview([draft], diffOf) {
      if (!draft) return { text: "" };
      const diff = diffOf(draft);
      const files = [previewOf(draft, diff)];
      if (!draft.old) return { text: draft.document?.text ?? "", files };
      if (diff.hunks.length > 0) return { text: formatUnified(diff), files };
      return {
        text: draft.bytes?.equals(draft.old.bytes) ? "Nothing changes." : "Only line ends change.",
      };
    },
    report: ([written]) => textResult(written?.line ?? "", written?.details),
  };
}

export function previewOf({ path, old, bytes, source }: Draft, diff: Diff): NonNullable<Preview["files"]>[number] {
  const verb = !bytes ? "Delete" : source ? "Move" : old ? "Edit" : "Create";
  return { verb, diff: { path, hunks: diff.hunks, isNew: verb === "Create" } };
}

function commit({ core, known }: Desk, drafts: readonly Draft[], diffOf: (draft: Draft) => Diff) {
  const changed = drafts.map((draft) => {
    const diff = diffOf(draft);
    return { draft, diff, details: detailsOf(draft, diff) };
  });
  const writes = drafts.flatMap(({ path, real, old, bytes, source }) => {
    const current = snapshot(real);
    if (current?.hash !== old?.hash)
      throw new Error(`${path} has changed since you last read it. Read it again, then change it.`);
    return bytes && old?.bytes.equals(bytes) ? [] : { real, old: current, bytes, mode: source?.old?.stats.mode };
  });
  saveAll(writes, core.family.folder());
  for (const { draft, details } of changed) {
    const unplaced = known.get(draft.real)?.unplaced;
    if (!draft.bytes || typeof draft.seen === "string") known.forget(draft.real);
    else known.record(details.file, draft.document?.text, draft.seen).unplaced = unplaced;
  }
  return changed;
}

function detailsOf({ path, real, old, source, before, bytes, seen }: Draft, diff: Diff): ChangeDetails {
  const stored = capDiff(diff, STORED_DIFF);
  const original = source ? source.before : old && before;
  return {
    version: 1,
    kind: old || source ? "update" : "create",
    file: { path, real, hash: bytes ? hashOf(bytes) : (old?.hash ?? "") },
    diff: formatNumbered(stored),
    ...stored,
    ...countChanges(diff.hunks),
    ...(original !== undefined && original.length <= MAX_STORED_ORIGINAL_CHARS && { original }),
    seen: typeof seen === "string" ? [] : seen,
  };
}

/** What becomes of a file, as in "Updated a.txt". */
export function outcomeOf({ core }: Desk, { path, old, bytes, source }: Draft): string {
  const name = shortPath(core, path);
  if (!bytes) return `Deleted ${name}`;
  if (source) return `Moved ${shortPath(core, source.path)} to ${name}`;
  return `${!old ? "Created" : old.bytes.equals(bytes) ? "No change to" : "Updated"} ${name}`;
}

async function syntaxNote(desk: Desk, draft: Draft, broken: Set<string>): Promise<string | undefined> {
  const { path, real, source, document, bytes } = draft;
  if (!bytes || !document || desk.hasLanguageServer(path)) return undefined;
  const wasBroken = broken.delete(real);
  const error = await newSyntaxError(desk.core, path, wasBroken ? undefined : (source ?? draft).before, document.text);
  if (!error) return wasBroken ? "It parses again." : undefined;
  broken.add(real);
  return `The file ${wasBroken ? "still" : "now"} has a syntax error at ${error}`;
}
