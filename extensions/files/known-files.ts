import type { SeenFile, Span } from "#core/file-tools";
import { union } from "./spans.ts";

/** Text is kept to show what changed. Larger files, and the oldest past the total, are known by their hash alone. */
const MAX_TEXT_CHARS = 1024 * 1024;
const MAX_TOTAL_CHARS = 8 * 1024 * 1024;

export interface KnownFile {
  /** The state that the model last saw or made. It may change the file only while the bytes still have this hash. */
  readonly seen: SeenFile;
  /** What it has seen of that state. */
  readonly spans: readonly Span[];
  /** It has only come across some lines, as in a search, and hears of no change to the others. */
  isGlimpsed?: boolean;
  /** Text that a session of 0.1.0 was shown, which stored no spans. It is looked for when the file is next changed. */
  unplaced?: readonly string[];
  /** The hash that the model was last told about, and the text that goes with it. */
  told: string;
  text: string | undefined;
  /** How many changes were reported since it last read or edited the file. */
  reports: number;
  /** What `stat` said when the bytes last had the hash `told`. */
  stamp?: string;
}

/** The files that the model has seen on this branch of the conversation, by their real paths. */
export interface KnownFiles {
  get(real: string): KnownFile | undefined;
  all(): Iterable<KnownFile>;
  /** Replaces what is known of a file. */
  record(seen: SeenFile, text: string | undefined, spans: readonly Span[]): KnownFile;
  /** The same, but keeps what was seen before if the file has not changed since. `stamp` is that of its snapshot. */
  add(seen: SeenFile, text: string | undefined, spans: readonly Span[], stamp?: string): KnownFile;
  keepText(file: KnownFile, text: string | undefined): void;
  forget(real: string): void;
  clear(): void;
  /** The real paths of files whose state no stored result holds. */
  readonly unsaved: Set<string>;
}

export function createKnownFiles(): KnownFiles {
  const files = new Map<string, KnownFile>();
  const unsaved = new Set<string>();
  let totalChars = 0;

  function keepText(file: KnownFile, text: string | undefined): void {
    totalChars -= file.text?.length ?? 0;
    file.text = text !== undefined && text.length <= MAX_TEXT_CHARS ? text : undefined;
    totalChars += file.text?.length ?? 0;
    if (totalChars <= MAX_TOTAL_CHARS) return;
    for (const spare of [...files.values()].sort((a, b) => Number(!a.isGlimpsed) - Number(!b.isGlimpsed))) {
      if (totalChars <= MAX_TOTAL_CHARS) break;
      totalChars -= spare.text?.length ?? 0;
      spare.text = undefined;
    }
  }

  function forget(real: string): void {
    totalChars -= files.get(real)?.text?.length ?? 0;
    files.delete(real);
  }

  function record(seen: SeenFile, text: string | undefined, spans: readonly Span[]): KnownFile {
    forget(seen.real);
    const file: KnownFile = { seen, spans, told: seen.hash, text: undefined, reports: 0 };
    files.set(seen.real, file);
    keepText(file, text);
    return file;
  }

  function add(seen: SeenFile, text: string | undefined, spans: readonly Span[], stamp?: string): KnownFile {
    const earlier = files.get(seen.real);
    if (earlier?.seen.hash !== seen.hash) return Object.assign(record(seen, text, union(spans)), { stamp });
    const kept = text ?? (earlier.told === seen.hash ? earlier.text : undefined);
    return Object.assign(record(seen, kept, union(earlier.spans, spans)), { unplaced: earlier.unplaced, stamp });
  }

  function clear(): void {
    files.clear();
    unsaved.clear();
    totalChars = 0;
  }

  return { get: (real) => files.get(real), all: () => files.values(), record, add, keepText, forget, clear, unsaved };
}
