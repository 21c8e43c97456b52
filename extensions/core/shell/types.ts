/** Stands in a word's `shape` for a stretch that is known only when the command runs. No shell word can hold it. */
export const UNKNOWN = "\0";

/** One argument as the program will get it: quotes removed, braces expanded, known variables and `~` filled in. */
export interface Word {
  /** The source text that it came from. */
  readonly text: string;
  /** Undefined when any of it is unknown. A glob is left as written. */
  readonly value: string | undefined;
  /** The value, with `UNKNOWN` for each unknown stretch. */
  readonly shape: string;
  /** Set when the shell matches the word against file names: a pattern whose quoted characters are escaped. */
  readonly glob?: string;
  /** An unknown stretch is unquoted, so this may become several words or none. */
  readonly splits?: boolean;
  /** Every unknown stretch is a number, as `$?` is. */
  readonly numeric?: boolean;
  /** It holds an environment variable that could be a secret. */
  readonly secret?: boolean;
  /** Its unknown stretch is one of the names that this prints. */
  readonly listing?: Listing;
}

/** Commands that only read, and that print names of files. They can be run ahead of their line to learn which. */
export interface Listing {
  /** The first of them as it was written, which says where they run. */
  readonly source: Command;
  /** A pipeline that prints at least those names. */
  readonly stages: readonly (readonly Word[])[];
  /** The names are separated by NUL and taken as they are, not split and unquoted. */
  readonly exact: boolean;
}

export interface Assignment {
  readonly name: string;
  readonly value: Word;
}

/** Copies of descriptors, as in `2>&1`, are left out. `text` is a here-document or a here-string. */
export interface Redirect {
  readonly kind: "read" | "write" | "text";
  readonly target: Word;
  /** A write that keeps what the file holds. */
  readonly appends?: boolean;
}

/** Where a command stands in its line. A wrapped command inherits its wrapper's. */
export interface Surroundings {
  /** Started with `&` or `coproc`. */
  readonly background: boolean;
  /** The innermost loop, whose condition counts as inside it. */
  readonly loop?: "for" | "while" | "until";
  /** At most how often its loops run it, or Infinity. A loop that is followed round by round shares the count out. */
  readonly repeats: number;
  /** The innermost pipeline of two or more stages. */
  readonly pipeline?: { readonly index: number; readonly length: number };
  /** Inside `$(…)`, backticks or `<(…)`. */
  readonly substituted: boolean;
  /** The command that starts this one, as `timeout` does in `timeout 5 make`. */
  readonly wrapper?: Command;
}

export interface Command extends Surroundings {
  readonly text: string;
  /** The program and its arguments. Empty for bare assignments, and for the redirects of a group or a loop. */
  readonly words: readonly Word[];
  /** The first word without its directory. Undefined when that is unknown or missing. */
  readonly program: string | undefined;
  readonly assignments: readonly Assignment[];
  readonly redirects: readonly Redirect[];
  /** Every directory that it may run in, given the `cd`s before it. */
  readonly cwds: readonly string[];
  /** False after a `cd` to an unknown place: `cwds` is then only a guess. */
  readonly cwdKnown: boolean;
  /** The earlier stages of the pipeline that is its input. One that is not a simple command is undefined. */
  readonly upstream?: readonly (Command | undefined)[];
  /** What it starts in turn. These are in the line's `commands` too. */
  readonly wraps: readonly Command[];
  /** It does nothing but start `wraps`: true of `timeout` and `bash -c`, not of `sudo`, `npx` or `find`. */
  readonly transparent: boolean;
}

export interface ShellLine {
  /** Every simple command, however deeply nested or wrapped. After a syntax error, those that could be made out. */
  readonly commands: readonly Command[];
  /** Why `commands` may not be all that runs. Each completes "The command …". */
  readonly obstacles: readonly string[];
  /** The line has a syntax error or is past a limit, so `commands` may lack some that are plainly written. */
  readonly incomplete: boolean;
}

export interface ShellStart {
  readonly cwd: string;
  readonly home: string;
  /** The text of each alias. A command that names one wraps the commands that it stands for. */
  readonly aliases?: ReadonlyMap<string, string>;
}
