import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { applyPatch } from "diff";
import type { ChangeDetails, ReadDetails, SeenFile } from "#core/file-tools";
import { isObject } from "#core/json";
import { textOf } from "#core/tool";

/** Text is kept to show what changed. Larger files, and the oldest past the total, are known by their hash alone. */
const MAX_TEXT_CHARS = 1024 * 1024;
const MAX_TOTAL_CHARS = 8 * 1024 * 1024;

export interface KnownFile {
  /** What the model last read or wrote. It may change the file only while the bytes still have this hash. */
  readonly seen: SeenFile;
  /** The hash that the model was last told about, and the text that goes with it. */
  told: string;
  text: string | undefined;
  /** How many changes were reported since `seen`. */
  reports: number;
  /** What `stat` said when the bytes last had the hash `told`. */
  stamp?: string;
}

/** The files that the model has read or written on this branch of the conversation, by their real paths. */
export interface KnownFiles {
  get(real: string): KnownFile | undefined;
  all(): Iterable<KnownFile>;
  record(seen: SeenFile, text: string | undefined): void;
  keepText(file: KnownFile, text: string | undefined): void;
  forget(file: KnownFile): void;
  restore(branch: readonly SessionEntry[]): void;
}

export function createKnownFiles(): KnownFiles {
  const files = new Map<string, KnownFile>();
  let totalChars = 0;

  function keepText(file: KnownFile, text: string | undefined): void {
    totalChars -= file.text?.length ?? 0;
    file.text = text !== undefined && text.length <= MAX_TEXT_CHARS ? text : undefined;
    totalChars += file.text?.length ?? 0;
    for (const oldest of files.values()) {
      if (totalChars <= MAX_TOTAL_CHARS) break;
      totalChars -= oldest.text?.length ?? 0;
      oldest.text = undefined;
    }
  }

  function forget(file: KnownFile): void {
    keepText(file, undefined);
    files.delete(file.seen.real);
  }

  function record(seen: SeenFile, text: string | undefined): void {
    const earlier = files.get(seen.real);
    if (earlier) forget(earlier);
    const file: KnownFile = { seen, told: seen.hash, text: undefined, reports: 0 };
    files.set(seen.real, file);
    keepText(file, text);
  }

  function restore(branch: readonly SessionEntry[]): void {
    files.clear();
    totalChars = 0;
    for (const entry of branch) {
      if (entry.type !== "message" || entry.message.role !== "toolResult") continue;
      const details: unknown = entry.message.details;
      if (isFileDetails(details)) {
        record(details.file, textAfter(details, textOf(entry.message.content), files.get(details.file.real)));
      }
    }
  }

  return { get: (real) => files.get(real), all: () => files.values(), record, keepText, forget, restore };
}

function isFileDetails(details: unknown): details is ReadDetails | ChangeDetails {
  if (!isObject(details) || details.version !== 1 || !isObject(details.file)) return false;
  return [details.file.path, details.file.real, details.file.hash].every((field) => typeof field === "string");
}

/** The file's text after a stored call, where the conversation holds enough to tell. */
function textAfter(details: ReadDetails | ChangeDetails, result: string, earlier?: KnownFile): string | undefined {
  if (!("hunks" in details)) {
    if (details.whole) return result.slice(0, details.lines?.chars);
    return earlier?.told === details.file.hash ? earlier.text : undefined;
  }
  const before = details.kind === "create" ? "" : (details.original ?? earlier?.text);
  if (before === undefined || details.cut) return undefined;
  const names = { oldFileName: "", newFileName: "", oldHeader: "", newHeader: "" };
  const after = applyPatch(before, { ...names, hunks: [...details.hunks] });
  return after === false ? undefined : after;
}
