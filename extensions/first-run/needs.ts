import type { PermissionMode } from "#core/host";
import type { Question, Result } from "#core/questions";

/** The modes that a session here could start in. */
export interface StartingModes {
  /** A flag or a settings file already names one. */
  readonly isChosen: boolean;
  readonly offersAuto: boolean;
  /** Completes "because …". Undefined where the sandbox works. */
  readonly sandboxProblem: string | undefined;
  /** For this session and the later ones. */
  choose(mode: PermissionMode, options: { sandbox: boolean }): Promise<void>;
}

export interface SetupNeeds {
  ask(questions: readonly Question[], options: { drafts: false; isMenu: true }): Promise<Result | undefined>;
  startingModes(): Promise<StartingModes>;
  /** What is in use from Claude Code's files, such as `3 skills`. */
  pickedUp(): string[];
}
