import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import { readJsonFile } from "#core/config/json-file";
import { projectFolder } from "#core/config/project-folder";
import { saveSetting } from "#core/config/save";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { knownSecrets } from "#core/secrets";
import type { StartStep } from "#core/session";
import { focusedComponent } from "#core/typing";
import { readPrompts, savePrompt } from "./history.ts";
import { type EditorMemory, PromptEditor, type Surroundings } from "./prompt-editor.ts";
import { EDITOR_MODE, HISTORY } from "./settings.ts";
import { VimKeys } from "./vim/keys.ts";

export type { EditorMemory };

export interface Editing {
  readonly start?: StartStep;
  /** Runs one of the commands that pi's terminal answers itself, and types keys into what it opens. */
  runPiCommand(line: string, keys?: readonly string[]): Promise<void>;
  /** Turns vim's keys on or off, for good. */
  toggleVim(): Promise<void>;
}

/** The prompt editor. Another extension that sets its own replaces it. `takeOver` is true of a line that it has answered. */
export function installEditor(core: Core, memory: EditorMemory, takeOver: (line: string) => boolean): Editing {
  const { pi, family } = core;
  let editor: PromptEditor | undefined;
  let screen: TUI | undefined;
  let submit: PromptEditor["onSubmit"];

  function applyMode(): void {
    if (editor) editor.vim = wantsVim(core) ? new VimKeys(editor) : undefined;
  }

  async function toggleVim(): Promise<void> {
    await saveSetting(family, "user", EDITOR_MODE.key, wantsVim(core) ? "normal" : "vim");
    applyMode();
    family.tell(wantsVim(core) ? "The prompt has vim's keys. /vim turns them off." : "The prompt has its usual keys.");
  }

  async function runPiCommand(line: string, keys: readonly string[] = []): Promise<void> {
    if (!takeOver(line)) await submit?.(line);
    for (const key of keys) if (screen) focusedComponent(screen)?.handleInput?.(key);
  }

  if (!core.can.draw) return { toggleVim, runPiCommand };
  const history = createHistory(core);
  pi.on("session_shutdown", async ({ reason }) => {
    if (reason === "quit" && memory.stash) history.store(memory.stash.expanded());
    await history.saved();
  });

  function start(ctx: ExtensionContext): void {
    const { ui } = ctx;
    const theirs = ui.getEditorComponent();
    const around = { ...history, memory, theme: () => ui.theme, isIdle: () => family.mainContext()?.isIdle() ?? true };
    ui.setEditorComponent((tui, theme, keybindings) => {
      screen = tui;
      editor = new PromptEditor(tui, theme, { ...around, keybindings });
      return editor;
    });
    if (!editor) return;
    // pi sets this once the editor is made.
    submit = editor.onSubmit;
    editor.onSubmit = (text) => {
      editor?.sent(text);
      return takeOver(text) ? undefined : submit?.(text);
    };
    editor.onAction("app.model.select", () => takeOver("/model"));
    editor.onAction("app.session.resume", () => takeOver("/resume"));
    if (theirs) ui.setEditorComponent(theirs);
    applyMode();
  }

  return { start, toggleVim, runPiCommand };
}

function wantsVim({ host, family }: Core): boolean {
  const mode = family.settings.get(EDITOR_MODE);
  if (mode) return mode === "vim";
  const state = readJsonFile(host.paths.claudeJson);
  return state.status === "ok" && state.value.editorMode === "vim";
}

function createHistory({
  host,
  family,
  session,
}: Core): Pick<Surroundings, "stored" | "store"> & { saved(): Promise<void> } {
  let saving = Promise.resolve();
  let hasWarned = false;
  let isSessionKept = false;
  // `--no-session` leaves no trace of what was said.
  session.onStart(({ sessionManager }) => {
    isSessionKept = sessionManager.getSessionFile() !== undefined;
  });
  const file = (): string => join(projectFolder(host, family.project()), "history.jsonl");
  const isOn = (): boolean => family.settings.get(HISTORY) !== false;
  function warn(error: unknown): void {
    if (!hasWarned) family.warn(`The history of prompts is not kept: ${errorMessage(error)}`);
    hasWarned = true;
  }
  return {
    saved: () => saving,
    stored() {
      try {
        return isOn() ? readPrompts(file()) : [];
      } catch (error) {
        warn(error);
        return [];
      }
    },
    store(prompt) {
      if (!isOn() || !isSessionKept) return;
      const target = file();
      saving = saving.then(() => savePrompt(target, prompt, () => knownSecrets(host, family.settings))).catch(warn);
    },
  };
}
