import type { DialogOutcome } from "#core/dialogs";
import type { PermissionMode } from "#core/host";

export interface SetupQuestion {
  question: string;
  header: string;
  context?: string;
  allowChat?: boolean;
  options: { label: string; description?: string }[];
}

interface Answered {
  readonly status: string;
  readonly answers: readonly {
    readonly selected: readonly string[];
    readonly custom?: string;
    readonly draft?: string;
  }[];
  readonly note?: string;
}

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
  ask(questions: readonly SetupQuestion[], options: { drafts: false; isMenu: true }): Promise<DialogOutcome<Answered>>;
  startingModes(): Promise<StartingModes>;
  /** What is in use from Claude Code's files, such as `3 skills`. */
  pickedUp(): Promise<string[]>;
}
