/** What the gate shares with other features, such as auto mode and the sandbox, which answer in the user's place. */
import type { PermissionMode } from "./host.ts";
import type { Authorization, ToolCall } from "./pipeline.ts";

/** A call that needs approval only because no rule settles it. */
export interface OpenQuestion {
  readonly call: ToolCall;
  /** The mode of the session that asks. */
  readonly mode: PermissionMode;
  /** Why the gate did not let it run. */
  readonly reason: string;
  /** It is known to touch a protected path. */
  readonly isProtected: boolean;
  /** Puts it to hooks and the user, showing why. */
  escalate(why: string): Promise<Authorization>;
}

/** Answers, or with undefined leaves the question to whoever is next. A throw refuses the call. */
export type Automatic = (question: OpenQuestion) => Promise<Authorization | undefined>;

/** Something without another copy that a call would destroy. */
export interface Loss {
  /** Whether onecode can keep a copy first. */
  readonly isKept: boolean;
  /** Says both, for the user. */
  readonly reason: string;
}

/** One session's policy, as far as it is about places. Paths are absolute. */
export interface Bounds {
  /** The session's own directory first. */
  readonly directories: readonly string[];
  /** In lower case. A file or folder of such a name is protected wherever it is. */
  readonly protectedNames: ReadonlySet<string>;
  readonly protectedPaths: readonly string[];
  /** Where each Read and Edit deny rule can match. */
  readonly denials: readonly Denial[];
  /** For people: the deny rule that covers a path, with its source. */
  ruleFor(path: string): string | undefined;
  /** What the deny rules take away at a path. Whatever may not be read may not be written either. */
  denies(path: string): "read" | "write" | undefined;
}

export interface Denial {
  /** The part of the pattern before its first wildcard. */
  readonly start: string;
  /** How many levels below `start` a match can lie. */
  readonly depth: number;
  /** What the rule names, if it has no wildcard or only a last `/**`. */
  readonly names?: "file" | "folder";
}

/** Deny rules that hold for one session: an agent's `disallowedTools`, or a skill's `disallowed-tools`. */
export interface Limit {
  readonly rules: readonly string[];
  /** For people: whose they are. */
  readonly source: string;
}

/** What the rules say about reading an absolute path. They can change, so ask anew for each call. */
export interface ReadRules {
  /** Whether a search must leave a path out, because a deny or ask rule covers reading it. */
  isHidden(path: string): boolean;
  /** Whether a `read` of this path would run without asking anyone. */
  mayRead(path: string): boolean;
}
