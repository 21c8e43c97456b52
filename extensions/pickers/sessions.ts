/** Saved sessions, read only as far as a list needs them: pi's own listing parses every line of every file first. */

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseSkillBlock } from "@earendil-works/pi-coding-agent";
import { attempt } from "#core/errors";
import { isObject, type JsonObject, objectOf, parseJson } from "#core/json";
import { namesIn } from "#core/paths";
import { textOf } from "#core/tool";
import { hasWords } from "#ui/picker";

export interface SessionFile {
  readonly path: string;
  readonly modifiedMs: number;
  readonly bytes: number;
}

/** Its text is not yet safe for a terminal. */
export interface Session extends SessionFile {
  readonly id: string;
  readonly cwd: string;
  readonly name: string | undefined;
  readonly firstPrompt: string;
  readonly prompts: number;
}

/** Inside a JSON string these quotes would be escaped, so only an entry's own fields match. */
const MARKS = { name: '"type":"session_info"', user: '"role":"user"', assistant: '"role":"assistant"' } as const;
const PROMPT_CHARS = 300;
/** The keys are answered between slices. */
const SLICE_MS = 15;

/** The newest first. A folder that is missing holds none. */
export function sessionFiles(folders: readonly string[]): SessionFile[] {
  const files = folders.flatMap((folder) =>
    namesIn(folder).flatMap((name) => {
      const path = join(folder, name);
      const stats = name.endsWith(".jsonl") ? statSync(path, { throwIfNoEntry: false }) : undefined;
      return stats?.isFile() ? { path, modifiedMs: stats.mtimeMs, bytes: stats.size } : [];
    }),
  );
  return files.sort((a, b) => b.modifiedMs - a.modifiedMs);
}

/** The sessions that match a search, found a slice at a time and no further than they are wanted. */
export class SessionScan {
  private readonly files: readonly SessionFile[];
  private readonly accepts: (session: Session) => boolean;
  private readonly onProgress: () => void;
  private readonly sessions = new Map<SessionFile, Session | undefined>();
  private readonly texts = new Map<SessionFile, string>();
  private search = { query: "", next: 0, found: [] as Session[] };
  private pending: NodeJS.Immediate | undefined;

  constructor(files: readonly SessionFile[], accepts: (session: Session) => boolean, onProgress: () => void) {
    this.files = files;
    this.accepts = accepts;
    this.onProgress = onProgress;
  }

  /** Those found so far. If more are wanted, `onProgress` is called when it is time to ask again. */
  matching(query: string, wanted: number): readonly Session[] {
    if (this.search.query !== query) this.search = { query, next: 0, found: [] };
    else if (this.pending) return this.search.found;
    const { search } = this;
    const deadline = performance.now() + SLICE_MS;
    const isShort = (): boolean => search.found.length < wanted && !this.isFinished();
    while (isShort() && performance.now() < deadline) {
      const file = this.files[search.next++];
      const session = file && this.read(file);
      if (session && (!query || hasWords(this.textOf(file, session), query))) search.found.push(session);
    }
    if (isShort()) {
      this.pending ??= setImmediate(() => {
        this.pending = undefined;
        this.onProgress();
      });
    }
    return search.found;
  }

  isFinished(): boolean {
    return this.search.next >= this.files.length;
  }

  private read(file: SessionFile): Session | undefined {
    if (!this.sessions.has(file)) this.sessions.set(file, describe(file));
    const session = this.sessions.get(file);
    return session && this.accepts(session) ? session : undefined;
  }

  /** All that was said, which a search looks in. */
  private textOf(file: SessionFile, { id, name, cwd }: Session): string {
    let text = this.texts.get(file);
    if (text === undefined) {
      const bytes = contentOf(file);
      const said = [MARKS.user, MARKS.assistant].flatMap((mark) => linesWith(bytes, mark).map(saidIn));
      text = [id, name, cwd, ...said].join("\n").toLowerCase();
      this.texts.set(file, text);
    }
    return text;
  }
}

function describe(file: SessionFile): Session | undefined {
  const bytes = contentOf(file);
  const header = parse(bytes.subarray(0, lineEnd(bytes, 0)));
  if (header.type !== "session") return undefined;
  const prompts = linesWith(bytes, MARKS.user);
  const { name } =
    linesWith(bytes, MARKS.name)
      .map(parse)
      .findLast(({ type }) => type === "session_info") ?? {};
  const first = prompts[0] ? saidIn(prompts[0]) : "";
  const skill = parseSkillBlock(first);
  return {
    ...file,
    id: String(header.id),
    cwd: typeof header.cwd === "string" ? header.cwd : "",
    name: (typeof name === "string" && name.trim()) || undefined,
    firstPrompt: (skill ? (skill.userMessage ?? `/${skill.name}`) : first).slice(0, PROMPT_CHARS).toWellFormed(),
    prompts: prompts.length,
  };
}

function contentOf({ path }: SessionFile): Buffer {
  // One that is deleted meanwhile, or not ours to read, is left out.
  return attempt(() => readFileSync(path)) ?? Buffer.alloc(0);
}

function lineEnd(bytes: Buffer, from: number): number {
  const end = bytes.indexOf(0x0a, from);
  return end < 0 ? bytes.length : end;
}

function linesWith(bytes: Buffer, mark: string): Buffer[] {
  const lines: Buffer[] = [];
  for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, lineEnd(bytes, at))) {
    lines.push(bytes.subarray(bytes.lastIndexOf(0x0a, at) + 1, lineEnd(bytes, at)));
  }
  return lines;
}

function parse(line: Buffer): JsonObject {
  return objectOf(parseJson(line.toString().trim())); // A crash can leave half a line.
}

function saidIn(line: Buffer): string {
  const { message } = parse(line);
  const content = isObject(message) ? message.content : undefined;
  if (typeof content === "string") return content;
  return Array.isArray(content) ? textOf(content.filter(isObject) as { type: string }[]) : "";
}
