/** A file while a call's changes to it are worked out, and the rules that each change must meet. */
import { errorMessage } from "#core/errors";
import type { Change, SeenFile, Span, Splice } from "#core/file-tools";
import { diffTexts } from "./diff.ts";
import { isReadOnly, type Snapshot, snapshot } from "./disk.ts";
import { applySplices, type Document, EMPTY, sharedEnds, toDocument } from "./document.ts";
import { describeMissing } from "./missing.ts";
import { findPlaceholder } from "./placeholders.ts";
import type { Sight } from "./sight.ts";
import { carry, replacementsOf, touches, union, unseenIn, WHOLE } from "./spans.ts";
import { formOf, type Workspace } from "./workspace.ts";

export interface Desk extends Workspace {
  readonly sight: Sight;
}

export interface Draft {
  readonly path: string;
  readonly real: string;
  /** The file on disk, if there is one. */
  readonly old: Snapshot | undefined;
  /** Its text. Undefined for a binary file. */
  readonly before: string | undefined;
  /** The gate has not spoken yet, so not even whether it exists may be told. It is taken for missing. */
  readonly isClosed: boolean;
  /** Undefined while no file is there. */
  bytes: Buffer | undefined;
  document: Document | undefined;
  /** What the model has seen of `document`, or why nothing counts. */
  seen: readonly Span[] | "never" | "stale";
  /** The file on disk that `bytes` came from: this one, or one that has moved here. */
  source?: Draft;
  /** What the tool has to say about the change. */
  note?: string;
}

/** Why a change cannot be made. */
export interface Obstacle {
  readonly draft: Draft;
  /** `faulty` is any other cause, which `message` then gives. */
  readonly kind: "never" | "stale" | "unseen" | "faulty";
  readonly message?: string;
  /** The parts of the file that the change is about. Undefined for all of it. */
  readonly wanted?: readonly Span[];
}

export interface Alteration {
  /** Whether it may make the file. */
  readonly creates: boolean;
  change(text: string): Change;
}

export function openDraft({ known }: Desk, path: string, real: string, isClosed: boolean): Draft {
  const old = isClosed ? undefined : snapshot(real);
  const document = old ? toDocument(old.bytes) : EMPTY;
  const file = known.get(real);
  const seen = !old ? WHOLE : !file ? "never" : file.seen.hash === old.hash ? file.spans : "stale";
  return { path, real, old, before: document?.text, isClosed, bytes: old?.bytes, document, seen };
}

export function fileOf({ path, real, old }: Draft): SeenFile {
  return { path, real, hash: old?.hash ?? "" };
}

export function faulty(draft: Draft, message: string): Obstacle {
  return { draft, kind: "faulty", message };
}

/** What stands in the way of touching a file at all. */
export async function checkPresent(desk: Desk, draft: Draft, mayBeMissing = false): Promise<Obstacle | undefined> {
  const { path, real, old } = draft;
  if (!draft.bytes && !mayBeMissing) {
    return draft.isClosed ? { draft, kind: "never" } : faulty(draft, await describeMissing(desk, path));
  }
  if (!old || !isReadOnly(real, old.stats)) return undefined;
  return faulty(draft, `${path} is read-only. Ask the user before you make it writable.`);
}

/** What stands in the way of losing all of a file. */
export function checkWhollySeen(desk: Desk, draft: Draft): Obstacle | undefined {
  if (draft.document)
    return checkSeen(desk, draft, formOf(desk, draft.path, draft.document.text), undefined, () => false);
  return typeof draft.seen === "string" ? { draft, kind: draft.seen } : undefined;
}

export async function alter(desk: Desk, draft: Draft, { creates, change }: Alteration): Promise<Obstacle | undefined> {
  const { path, document } = draft;
  const absent = await checkPresent(desk, draft, creates);
  if (absent) return absent;
  if (!document) return faulty(draft, `${path} is a binary file, and only text can be changed.`);
  const { text } = document;
  const form = formOf(desk, path, text);
  try {
    const { splices, message, loses } = change(text);
    const isWhole = splices.some(({ start, end }) => start === 0 && end === text.length);
    const unseen =
      isWhole && creates
        ? checkWhollySeen(desk, draft)
        : form === text
          ? checkSplices(desk, draft, text, splices)
          : checkLost(desk, draft, form, loses);
    if (unseen) return unseen;

    const bytes = applySplices(document, splices);
    const next = toDocument(bytes, document.encoding) ?? { ...EMPTY, bytes, text: document.encoding.decode(bytes) };
    const after = formOf(desk, path, next.text);
    const diff = diffTexts(form, after);
    const placeholder = findPlaceholder(diff, path);
    if (placeholder) return faulty(draft, describePlaceholder(path, placeholder));
    const replaced =
      form === text
        ? splices.map(({ start, end, text }) => ({ start, end, length: text.length }))
        : replacementsOf(diff, form, after);
    const seen = typeof draft.seen === "string" ? [] : draft.seen;
    const { kept, fresh } = carry(seen, replaced);
    Object.assign(draft, { bytes, document: next, note: message });
    draft.seen = unseenIn(form, seen).length === 0 ? WHOLE : union(kept, fresh);
    return undefined;
  } catch (error) {
    // The text of a file that the model has not seen helps it more than the fault that follows from that.
    const unseen = checkSeen(desk, draft, form, [], () => true);
    return unseen ? { ...unseen, message: errorMessage(error) } : faulty(draft, errorMessage(error));
  }
}

function describePlaceholder(path: string, { line, lost }: { line: string; lost: number }): string {
  return (
    `Nothing changed: the new text of ${path} has ${JSON.stringify(line)} where ${lost} of its lines would be deleted. ` +
    "Text is written as given, so spell out the lines to keep, or edit only those that change. " +
    "If that line is meant, add it in an edit of its own."
  );
}

/** The text that a splice changes must have been seen. Of equal texts, as with `replaceAll`, one is enough. */
function checkSplices(desk: Desk, draft: Draft, text: string, splices: readonly Splice[]): Obstacle | undefined {
  const groups = [...Map.groupBy(splices, ({ start, end }) => (end > start ? text.slice(start, end) : start)).values()];
  const isSeen = (seen: readonly Span[], { start, end, text: fresh }: Splice): boolean => {
    const { head, tail } = sharedEnds(text.slice(start, end), fresh);
    // Mere insertion loses nothing.
    return (
      start === end ||
      (touches(seen, [start + 1, end - 1]) && unseenIn(text, seen, [start + head, end - tail]).length === 0)
    );
  };
  const wanted = groups.flatMap(([first]): Span[] => (first ? [[first.start, first.end]] : []));
  return checkSeen(desk, draft, text, wanted, (seen) =>
    groups.every((group) => group.some((one) => isSeen(seen, one))),
  );
}

function checkLost(desk: Desk, draft: Draft, form: string, lost = ""): Obstacle | undefined {
  const wanted: Span[] = [];
  for (let at = lost ? form.indexOf(lost) : -1; at !== -1; at = form.indexOf(lost, at + lost.length)) {
    wanted.push([at, at + lost.length]);
  }
  const isEnough = (seen: readonly Span[]): boolean =>
    wanted.length === 0 || wanted.some((span) => unseenIn(form, seen, span).length === 0);
  return checkSeen(desk, draft, form, wanted, isEnough);
}

function checkSeen(
  desk: Desk,
  draft: Draft,
  form: string,
  wanted: readonly Span[] | undefined,
  isEnough: (seen: readonly Span[]) => boolean,
): Obstacle | undefined {
  const passes = ({ seen }: Draft): boolean =>
    typeof seen !== "string" && (unseenIn(form, seen).length === 0 || isEnough(seen));
  // An empty file has nothing to lose, unless someone emptied it since it was seen.
  if (draft.seen === "never" && form.trim() === "") draft.seen = WHOLE;
  if (passes(draft)) return undefined;
  if (draft.old && draft.bytes === draft.old.bytes && draft.seen !== "stale") {
    const found = desk.sight.search(fileOf(draft), draft.old, form);
    if (found.length > 0) draft.seen = found;
  }
  if (passes(draft)) return undefined;
  return { draft, kind: typeof draft.seen === "string" ? draft.seen : "unseen", wanted };
}
