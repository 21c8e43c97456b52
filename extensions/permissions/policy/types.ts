import type { JsonObject } from "#core/json";
import type { Opinion } from "#core/pipeline";
import type { Access, Tool } from "#core/tool";
import type { ToolIdentity } from "#core/tool-match";
import type { Rule, Verdict } from "./rules.ts";

export type Mode = "default" | "acceptEdits" | "plan" | "auto" | "dontAsk" | "bypassPermissions";

/** Everything that a decision depends on besides the call and the disk. Paths are absolute. */
export interface Policy {
  /** The rules of every source, grants for the session included. Their order does not matter. */
  readonly rules: readonly Rule[];
  readonly mode: Mode;
  /** Where the session works. Relative path rules start here, and deny and ask rules at `projectRoot` too. */
  readonly cwd: string;
  readonly projectRoot: string;
  /** The working directories besides `cwd`. */
  readonly directories: readonly string[];
  readonly home: string;
  /** The aliases of the user's shell, by name. */
  readonly aliases?: ReadonlyMap<string, string>;
  /** Files and folders that are protected besides the well-known names, such as onecode's own state. */
  readonly protectedPaths: readonly string[];
  /** Folders that are read and written without asking, even below a protected path: memory, scratch, spilled output. */
  readonly workingSpace: readonly string[];
  /** Working space too, and the only file that plan mode may write. */
  readonly planFile?: string;
  /** The command runs in the sandbox, which keeps it from denied files that it does not name. */
  readonly confined?: boolean;
  /** How long a decision may look for restricted files that a command reaches, if not the usual 5 seconds. */
  readonly surveyMs?: number;
  /** What is wrong with a settings file that could not be read. It may hold deny rules, so every call asks. */
  readonly broken?: string;
}

export interface Request extends ToolIdentity {
  readonly input: Readonly<JsonObject>;
  readonly accesses: readonly Access[];
  readonly opinion?: Opinion;
  readonly tool?: Pick<Tool, "steps">;
}

type AllowCause = "allow-rule" | "read-only" | "working-space" | "touches-nothing" | "mode" | "hook";

type RefusalCause =
  | "deny-rule"
  | "too-long"
  | "plan-mode"
  | "broken-settings"
  | "malformed-rule"
  | "ask-rule"
  /** A word of unknown value might match a deny or ask rule. */
  | "might-match"
  /** In auto mode, a change to what configures onecode itself. */
  | "gate-config"
  | "hook"
  | "dangerous-removal"
  | "protected-path"
  | "unanalysable"
  | "outside-directories"
  | "no-rule";

export type Cause = AllowCause | RefusalCause;

export interface Judgement {
  readonly verdict: Verdict;
  /** An ask that `dontAsk` turned into a deny keeps its cause. */
  readonly cause: Cause;
  /** One sentence for people and the model. It quotes outside text, not yet made safe for a terminal. */
  readonly reason: string;
  readonly rule?: Rule;
  /** Allow rules that would settle it, not yet verified: offer those of `suggestRules`. */
  readonly remedies?: readonly string[];
}

/** One command of a line, one path, one address, or the call as a whole. */
export interface Part extends Judgement {
  readonly kind: "command" | "read" | "write" | "url" | "tool";
  readonly subject: string;
}

/** The strictest of its parts, and all of them. */
export interface Decision extends Judgement {
  readonly parts: readonly Part[];
}
