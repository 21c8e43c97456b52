import type { Stats } from "node:fs";
import { followLinks } from "#core/paths";
import { capDiff, type DiffLimits, diffTexts, formatUnified } from "./diff.ts";
import { snapshot, statOf } from "./disk.ts";
import { toDocument } from "./document.ts";
import type { KnownFile } from "./known-files.ts";
import type { Workspace } from "./workspace.ts";

const FILE_LIMITS: DiffLimits = { lines: 80, lineChars: 300, chars: 4000 };
/** Past this much text in one notice, files are only named. */
const MAX_NOTICE_CHARS = 12_000;
/** Past this many, as after a switch of branches, files are only counted. */
const MAX_NAMED_FILES = 40;
/** A file that keeps changing, such as a log, goes quiet after this many reports until it is read again. */
const MAX_REPORTS = 5;

type Watched = Pick<Workspace, "known" | "isHidden" | "view">;

/**
 * What has happened to the known files since the model was last told. An untouched file costs one `stat`.
 * @param latest Looks only at this many, those last read or written.
 */
export function describeOutsideChanges(workspace: Watched, latest = Number.POSITIVE_INFINITY): string | undefined {
  let notice = "";
  let count = 0;
  for (const file of [...workspace.known.all()].slice(-latest)) {
    if (file.reports >= MAX_REPORTS) continue;
    let news: string | undefined;
    try {
      news = examine(workspace, file, count < MAX_NAMED_FILES && notice.length < MAX_NOTICE_CHARS);
    } catch {
      // Whatever the cause is, a read will name it.
      workspace.known.forget(file);
      news = "can no longer be read.";
    }
    if (news && ++count <= MAX_NAMED_FILES) notice += `${file.seen.path} ${news}\n`;
  }
  if (count > MAX_NAMED_FILES) {
    notice += `Changed or gone too: ${count - MAX_NAMED_FILES} more of the files that you have read.`;
  }
  return notice.trimEnd() || undefined;
}

function examine({ known, isHidden, view }: Watched, file: KnownFile, withLines: boolean): string | undefined {
  const { path, real, hash } = file.seen;
  const stats = statOf(path);
  if (stats && file.stamp === stampOf(stats)) return undefined;
  const now = stats && followLinks(path) === real ? snapshot(real) : undefined;
  if (!now) {
    known.forget(file);
    return stats ? "now leads to another file. Read it again before you edit it." : "no longer exists.";
  }
  file.stamp = isSettled(now.stats) ? stampOf(now.stats) : undefined;
  if (now.hash === file.told) return undefined;

  // A hard link could have put any other file here, and the gate has not judged a read of that one.
  const mayShow = now.stats.nlink === 1 && !isHidden(path) && !isHidden(real);
  const [before, after] = [file.text, mayShow ? toDocument(now.bytes)?.text : undefined];
  known.keepText(file, after);
  file.told = now.hash;
  file.reports++;
  if (now.hash === hash) return "is again as you last read or wrote it.";
  const news = "has changed since you last saw it. Read it again before you edit it.";
  if (!withLines || before === undefined || file.text === undefined) return news;
  const shown = (text: string): string => view.render(path, text) ?? text;
  const diff = capDiff(diffTexts(shown(before), shown(file.text)), FILE_LIMITS);
  if (diff.hunks.length === 0) return news;
  return `${news} The changed lines:\n${formatUnified(diff)}${diff.cut ? "\n[The rest is left out.]" : ""}`;
}

function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** A second write within one tick of the file system's clock leaves the same stamp. Some tick every two seconds. */
function isSettled({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 20);
}
