import type { Static, TSchema } from "typebox";
import type { Tool } from "./tool.ts";

/** One hunk of a unified diff. Each line starts with a space, `+`, `-` or `\`. */
export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

/** A change to one file, as `#ui/diff` draws it. It is outside text, not yet made safe for a terminal. */
export interface FileDiff {
  /** Its ending picks the syntax colours. */
  readonly path: string;
  readonly hunks: readonly Hunk[];
  readonly isNew?: boolean;
  /** The hunks leave something out. */
  readonly cut?: boolean;
}

/** The state of a file that the model knows. A resumed session rebuilds what it has read from these. */
export interface SeenFile {
  readonly path: string;
  /** `path` with every link followed. */
  readonly real: string;
  /** SHA-256 of the bytes. */
  readonly hash: string;
}

/** The characters of a text from the first offset up to the second. */
export type Span = readonly [start: number, end: number];

/** The `details` of a read. */
export interface ReadDetails {
  readonly version: 1;
  readonly kind: "text" | "view" | "image" | "binary";
  readonly file: SeenFile;
  readonly size: number;
  /** Absent for an image or a binary file. The first `chars` characters of the result are the lines themselves. */
  readonly lines?: { readonly start: number; readonly count: number; readonly total: number; readonly chars: number };
  /** The result holds all of the file's text. */
  readonly whole?: boolean;
  /** All that the model has now seen of the file. Absent in what 0.1.0 stored. */
  readonly seen?: readonly Span[];
}

/** The `details` of a write, an edit or a notebook edit. */
export interface ChangeDetails {
  readonly version: 1;
  readonly kind: "create" | "update";
  readonly file: SeenFile;
  /** In the format of pi's `renderDiff`. It is outside text, not yet made safe for a terminal. */
  readonly diff: string;
  readonly hunks: readonly Hunk[];
  /** `diff` and `hunks` leave something out. The counts of lines are still those of the whole change. */
  readonly cut: boolean;
  readonly added: number;
  readonly removed: number;
  /** The text before the change, unless the file was new or large. */
  readonly original?: string;
  /** As for a read. */
  readonly seen?: readonly Span[];
}

/** The `details` of a patch. Its diff and its counts are those of all its files. */
export interface PatchDetails extends Pick<ChangeDetails, "version" | "diff" | "added" | "removed"> {
  readonly kind: "patch";
  readonly files: readonly ChangeDetails[];
  /** Also those that moved away. */
  readonly deleted: readonly SeenFile[];
}

/** The `details` of grep, find and ls. */
export interface SearchDetails {
  readonly version: 1;
  readonly count: number;
  readonly unit: "lines" | "files" | "entries";
  readonly more: boolean;
}

/** Replaces the characters from `start` up to `end`. Its line feeds become the line ends that the file has there. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export interface Change {
  /** In order and not overlapping. */
  readonly splices: readonly Splice[];
  /** What the model is told once the change is written. */
  readonly message: string;
  /** For a file that is shown in another form: the text of that form which is lost, and so must have been seen. */
  readonly loses?: string;
}

/** A tool that changes one text file. The guards, the preview and the writing are supplied for it. */
export interface ChangeTool<P extends TSchema>
  extends Pick<Tool<P>, "name" | "label" | "description" | "parameters" | "deferred" | "prepareArguments"> {
  /** Whether this call may make a file that does not exist. Its text is then empty. */
  creates?(input: Static<P>): boolean;
  /** The form in which the user sees the file's changes, where its own text is unfit to read. */
  readable?(text: string): string;
  /** `text` has no BOM, and line feeds for line ends. Throws what the model should be told if the call cannot work. */
  change(input: Static<P>, text: string): Change;
}

export type AddChangeTool = <P extends TSchema>(tool: ChangeTool<P>) => void;

/** Shows a kind of file to the model in another form than its text. */
export interface FileView {
  /** The tool that changes such files, in place of `edit`. */
  readonly editTool: string;
  /** Undefined for any other file, and for one too damaged to be shown in this form. */
  render(path: string, text: string): string | undefined;
}
