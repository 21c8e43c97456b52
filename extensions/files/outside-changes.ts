import type { SeenFile } from "#core/file-tools";
import { followLinks } from "#core/paths";
import { capDiff, type Diff, type DiffLimits, diffTexts, formatUnified } from "./diff.ts";
import { snapshot, stampOf, statOf } from "./disk.ts";
import { toDocument } from "./document.ts";
import type { KnownFile } from "./known-files.ts";
import { carry, replacementsOf, shownBy, touches, union } from "./spans.ts";
import { formOf, type Workspace } from "./workspace.ts";

const FILE_LIMITS: DiffLimits = { lines: 80, lineChars: 300, chars: 4000 };
/** The diff of the model's own command spares it a read, so more of that is shown. */
const OWN_LIMITS: DiffLimits = { lines: 300, lineChars: 1000, chars: 10_000 };
/** Past this much text in one notice, files are only named. */
const MAX_NOTICE_CHARS = { others: 12_000, own: 30_000 };
/** Past this many, as after a switch of branches, files are only counted. */
const MAX_NAMED_FILES = 40;
/** A file that keeps changing, such as a log, goes quiet after this many reports until it is read again. */
const MAX_REPORTS = 5;

type Watched = Pick<Workspace, "known" | "isHidden" | "view">;

export interface Check {
  /** Looks only at this many files, those last seen. */
  readonly latest?: number;
  /** Whether a change to this file, made since the last check, is the work of the model's own call. */
  readonly isOwn?: (real: string) => boolean;
  /** The most text that the model's window allows. */
  readonly maxChars?: number;
}

/** What has happened to the known files since the model was last told. An untouched file costs one `stat`. */
export function describeOutsideChanges(workspace: Watched, check: Check = {}): string | undefined {
  const { latest = Number.POSITIVE_INFINITY, maxChars = Number.POSITIVE_INFINITY, isOwn } = check;
  const most = Math.min(maxChars, MAX_NOTICE_CHARS[isOwn ? "own" : "others"]);
  let notice = "";
  let count = 0;
  for (const file of [...workspace.known.all()].slice(-latest)) {
    const isQuiet = file.reports >= MAX_REPORTS;
    if (isQuiet && file.told !== file.seen.hash) continue;
    const room = isQuiet || count >= MAX_NAMED_FILES ? 0 : most - notice.length;
    let news: string | undefined;
    try {
      news = examine(workspace, file, room, isOwn?.(file.seen.real) === true);
    } catch {
      // Whatever the cause is, a read will name it.
      workspace.known.forget(file.seen.real);
      news = "can no longer be read.";
    }
    if (news && !isQuiet && ++count <= MAX_NAMED_FILES) notice += `${file.seen.path} ${news}\n`;
  }
  if (count > MAX_NAMED_FILES) {
    notice += `Changed or gone too: ${count - MAX_NAMED_FILES} more of the files that you have read.`;
  }
  return notice.trimEnd() || undefined;
}

function examine(workspace: Watched, file: KnownFile, room: number, isOwn: boolean): string | undefined {
  const { known, isHidden } = workspace;
  const { path, real, hash } = file.seen;
  const stats = statOf(path);
  if (stats && file.stamp === stampOf(stats)) return undefined;
  const now = stats && followLinks(path) === real ? snapshot(real) : undefined;
  if (!now) {
    known.forget(real);
    if (file.isGlimpsed) return undefined;
    return stats ? "now leads to another file. Read it again before you edit it." : "no longer exists.";
  }
  // After a resume, the text is there to be had for as long as the file has not changed.
  if (now.hash === file.told && file.text === undefined && !file.stamp)
    known.keepText(file, toDocument(now.bytes)?.text);
  file.stamp = now.stamp;
  if (now.hash === file.told) return undefined;

  // A hard link could have put any other file here, and the gate has not judged a read of that one.
  const mayShow = now.stats.nlink === 1 && !isHidden(path) && !isHidden(real);
  const [earlier, wasCurrent] = [file.text, file.told === hash];
  known.keepText(file, mayShow ? toDocument(now.bytes)?.text : undefined);
  file.told = now.hash;
  file.reports++;
  const news = "has changed since you last saw it. Read it again before you edit it.";
  if (now.hash === hash) return file.isGlimpsed ? undefined : "is again as you last read or wrote it.";
  if (earlier === undefined || file.text === undefined) return file.isGlimpsed ? undefined : news;

  const [before, after] = [formOf(workspace, path, earlier), formOf(workspace, path, file.text)];
  const diff = diffTexts(before, after);
  const replaced = replacementsOf(diff, before, after);
  const isOfInterest =
    !file.isGlimpsed || (wasCurrent && replaced.some(({ start, end }) => touches(file.spans, [start + 1, end - 1])));
  const limits = isOwn && wasCurrent ? OWN_LIMITS : FILE_LIMITS;
  const shown = capDiff(diff, { ...limits, chars: isOfInterest ? Math.min(limits.chars, room) : 0 });
  if (!isOwn || !wasCurrent) return isOfInterest ? withLines(news, shown) : undefined;

  const seen: SeenFile = { path, real, hash: now.hash };
  const { reports, isGlimpsed, unplaced, stamp } = file;
  const spans = union(carry(file.spans, replaced).kept, shownBy(shown, after));
  Object.assign(known.record(seen, file.text, spans), { reports, isGlimpsed, unplaced, stamp });
  known.unsaved.add(real);
  const advice = shown.cut
    ? "Read the changed lines that are not shown before you edit them."
    : "You need not read it again.";
  return isOfInterest ? withLines(`has changed through your call. ${advice}`, shown) : undefined;
}

function withLines(news: string, diff: Diff): string {
  if (diff.hunks.length === 0) return news;
  return `${news} The changed lines:\n${formatUnified(diff)}${diff.cut ? "\n[The rest is left out.]" : ""}`;
}
