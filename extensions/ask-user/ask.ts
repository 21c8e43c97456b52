import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Setting } from "#core/config/settings";
import type { Core } from "#core/core";
import type { DialogOutcome } from "#core/dialogs";
import { plainLine, plainText } from "#core/safe-text";
import { Questionnaire, type QuestionnaireOptions } from "./dialog/component.ts";
import { type CustomKeys, parseCustomKey } from "./dialog/keys.ts";
import { type Input, resultOf } from "./dialog/state.ts";
import { type Draft, openDraft } from "./drafts.ts";
import type { Question } from "./questions.ts";
import { type Result, typedText } from "./result.ts";
import { askOverRpc, type HostAbilities } from "./rpc.ts";
import { answerTemplates, draftsPromptOnRestore, noteKey, toggleKey } from "./settings.ts";
import { STRINGS } from "./strings.ts";

/** Other extensions rely on these: the names never change, and the payloads only grow. */
const PROMPT_EVENT = "onecode:ask-user:prompt";
const BLOCKED_EVENT = "onecode:ask-user:blocked";

export interface AskOptions {
  readonly signal?: AbortSignal;
  /** False for questions that are not part of the conversation: nothing is then written to the session. */
  readonly drafts?: boolean;
  /** A menu of our own, where no model would read a note. */
  readonly isMenu?: boolean;
}

/** Opens the questionnaire. Its questions must be safe to draw. */
export type Ask = (questions: readonly Question[], options?: AskOptions) => Promise<DialogOutcome<Result>>;

export function createAsk(core: Core): Ask {
  const abilities: HostAbilities = { text: "unknown" };
  const { pi, family } = core;

  return async (questions, { signal, drafts = true, isMenu = false } = {}) => {
    const ctx = family.mainContext();
    if (!ctx) return { status: "unavailable" };
    let draft: Draft | undefined;
    let input: Input | undefined;
    let isShown = false;
    const announce = (): void => {
      isShown = true;
      const withoutPreviews = questions.map((question) => ({
        ...question,
        options: question.options.map(({ preview, ...option }) => option),
      }));
      pi.events.emit(PROMPT_EVENT, { questions: withoutPreviews });
      pi.events.emit(BLOCKED_EVENT, { active: true });
    };
    const outcome = await family.dialogs.ask<Result>({
      kind: "question",
      signal,
      component(host) {
        family.settings.reload();
        draft = drafts ? openDraft(core, ctx, questions) : undefined;
        const onInput = (latest: Input): void => {
          input = latest;
          draft?.update(latest);
        };
        const keys = { ...customKeys(core), isBare: isMenu };
        announce();
        return new Questionnaire(host, { ...preferences(core, draft), keys, questions, onInput });
      },
      overRpc(ui, abort) {
        announce();
        return askOverRpc({ ui, signal: abort, abilities }, questions);
      },
    });

    const status = outcome.status === "answered" ? outcome.answer.status : "cancelled";
    if (status === "submitted") draft?.clear();
    else draft?.flush();
    if (isShown) pi.events.emit(BLOCKED_EVENT, { active: false });
    if (status === "cancelled" && input)
      handBack(family.mainContext(), resultOf({ questions, templates: [] }, input, status));
    return outcome;
  };
}

/** Moves what the user typed into the prompt. */
function handBack(ctx: ExtensionContext | undefined, result: Result): void {
  const text = typedText(result);
  if (text) ctx?.ui.setEditorText([ctx.ui.getEditorText(), text].filter(Boolean).join("\n\n"));
}

function preferences(core: Core, draft: Draft | undefined): Omit<QuestionnaireOptions, "questions" | "keys"> {
  const { settings } = core.family;
  const templates = settings.get(answerTemplates) ?? [];
  return {
    templates: templates.map(({ label, template }) => ({ label: plainLine(label), template: plainText(template) })),
    draft: draft?.stored && { input: draft.stored, ask: settings.get(draftsPromptOnRestore) !== false },
    externalEditor: core.pi.getSettings().externalEditor,
  };
}

function customKeys({ family }: Core): CustomKeys {
  function read(setting: Setting<typeof noteKey.schema>, fallback: string, taken: string): CustomKeys["note"] {
    const value = family.settings.get(setting);
    if (value === undefined) return undefined;
    // The toggle must work in a text field too, where a plain letter is text.
    const key = parseCustomKey(value, { typable: setting === noteKey });
    if (key && key !== taken) return key;
    family.warn(STRINGS.invalidKey(setting.key, value, fallback));
    return undefined;
  }
  const toggle = read(toggleKey, "ctrl+]", "ctrl+n");
  return { toggle, note: read(noteKey, "n", toggle ?? "ctrl+]") };
}
