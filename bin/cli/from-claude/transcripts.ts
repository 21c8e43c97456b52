/** Finds and reads Claude Code's transcripts. Nothing here writes. */
import { createReadStream, existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { ENTRYPOINT } from "#core/claude-transcript/index";
import type { Host } from "#core/host";
import { isObject, type JsonObject, parseJson } from "#core/json";
import { findProjectRoot, projectSlug } from "#core/paths";
import { plainLine } from "#core/safe-text";
import { linesOf } from "../../frontends/script/input.ts";
import { typedPrompt } from "./prompts.ts";

/** Claude Code cuts a longer folder name here, and adds a hash of its own. */
const MAX_SLUG_LENGTH = 200;
/** A title is repeated with every turn, so the latest one is near the end. */
const TITLE_TAIL_BYTES = 256 * 1024;
const MAX_TITLE_LENGTH = 80;

export interface TranscriptFile {
  readonly id: string;
  readonly path: string;
  /** The directory that it is filed under. */
  readonly directory: string;
  readonly modified: Date;
  readonly size: number;
}

export interface Transcript extends TranscriptFile {
  /** Its name, or else its first prompt. Safe for a terminal. */
  readonly title: string;
}

/** Those of the working directory and of its repository's root, newest first. */
export function transcriptFiles({ cwd, paths }: Host): TranscriptFile[] {
  const projects = join(paths.claude, "projects");
  const folders = existsSync(projects) ? readdirSync(projects) : [];
  const files = [...new Set([cwd, findProjectRoot(cwd)])].flatMap((directory) => {
    const slug = projectSlug(directory);
    const cut = slug.length > MAX_SLUG_LENGTH ? `${slug.slice(0, MAX_SLUG_LENGTH)}-` : undefined;
    return folders
      .filter((name) => name === slug || (cut && name.startsWith(cut)))
      .flatMap((name) => filesIn(join(projects, name), directory));
  });
  return files.sort((a, b) => b.modified.getTime() - a.modified.getTime());
}

function filesIn(folder: string, directory: string): TranscriptFile[] {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = name.endsWith(".jsonl") ? statSync(path, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile()) return [];
    return { id: basename(name, ".jsonl"), path, directory, modified: stats.mtime, size: stats.size };
  });
}

/** The lines that are JSON objects, from byte `start` on. */
export async function* rowsOf(path: string, start = 0): AsyncGenerator<JsonObject> {
  for await (const line of linesOf(createReadStream(path, { start }))) {
    // One may be torn, or still being written. The lines around it stand on their own.
    const row = parseJson(line.trim());
    if (isObject(row)) yield row;
  }
}

/** Undefined if it holds no conversation, one of onecode's own, or that of another directory with the same slug. */
export async function describe(file: TranscriptFile): Promise<Transcript | undefined> {
  let title: string | undefined;
  for await (const row of rowsOf(file.path)) {
    if (row.isSidechain === true || (row.type !== "user" && row.type !== "assistant")) continue;
    if (typeof row.cwd === "string" && isNamesake(row.cwd, file.directory)) return undefined;
    if (row.entrypoint === ENTRYPOINT) return undefined;
    const prompt = row.type === "user" ? typedPrompt(row) : undefined;
    title = prompt ?? title;
    // A command counts only once the model has replied to it: most are local.
    if (row.type === "assistant" || (prompt && !prompt.startsWith("/"))) {
      const name = (await nameOf(file)) ?? title ?? file.id;
      return { ...file, title: plainLine(name.slice(0, MAX_TITLE_LENGTH)) };
    }
  }
  return undefined;
}

function isNamesake(cwd: string, directory: string): boolean {
  const folder = (path: string): string => projectSlug(path).slice(0, MAX_SLUG_LENGTH);
  return cwd !== directory && folder(cwd) === folder(directory);
}

async function nameOf({ path, size }: TranscriptFile): Promise<string | undefined> {
  let name: string | undefined;
  for await (const { type, customTitle } of rowsOf(path, Math.max(0, size - TITLE_TAIL_BYTES))) {
    if (type === "custom-title" && typeof customTitle === "string") name = customTitle;
  }
  return name;
}
