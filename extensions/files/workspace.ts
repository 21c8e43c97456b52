import type { ReadRules } from "#core/approval";
import type { Core } from "#core/core";
import type { FileView } from "#core/file-tools";
import { displayPath, followLinks } from "#core/paths";
import type { ToolCall } from "#core/tool";
import type { KnownFiles } from "./known-files.ts";

export interface FilesOptions extends ReadRules {
  /** Whether something besides the gate, such as a hook, may stop a `read`. A refusal then shows no file in its place. */
  readonly areReadsWatched: () => boolean;
  readonly hasLanguageServer: (path: string) => boolean;
  /** Where the next command will start. */
  readonly shellCwd: () => string;
  readonly view: FileView;
}

/** What the file tools of one session share. */
export interface Workspace extends FilesOptions {
  readonly core: Core;
  readonly known: KnownFiles;
  /** Makes a path from the model absolute. */
  resolve(path: string): string;
}

/** A user's ripgrep configuration could change the output, follow links or run a preprocessor. */
export const RIPGREP_ARGS = ["--no-config", "--no-messages", "--null", "--hidden", "--no-require-git", "--glob=!.git"];

/** A file's text in the form in which the model is shown it. What it has seen is counted in this form. */
export function formOf({ view }: Pick<Workspace, "view">, path: string, text: string): string {
  return view.render(path, text) ?? text;
}

export function isReadable({ isHidden, mayRead }: Workspace, path: string, real: string): boolean {
  return !isHidden(path) && !isHidden(real) && mayRead(path);
}

/** Where one of a call's paths leads. Throws if that is no longer where it led when the call was judged. */
export function targetOf({ targets }: Pick<ToolCall, "targets">, path: string): string {
  const real = followLinks(path);
  if (real === targets.get(path)) return real;
  throw new Error(`${path} now leads to another file than when the call was approved, so nothing was done.`);
}

export function shortPath({ session, host }: Core, path: string): string {
  return displayPath(path, session.cwd(), host.paths.home);
}

/** The subject of a call whose input may be incomplete, or still have Claude Code's names. */
export function pathSubject(core: Core, input: object): string | undefined {
  const { path, file_path, notebook_path }: Record<string, unknown> = { ...input };
  const given = path ?? file_path ?? notebook_path;
  if (typeof given !== "string") return undefined;
  // Half a file URL does not parse.
  return given.startsWith("file:") ? given : shortPath(core, core.session.resolve(given));
}
