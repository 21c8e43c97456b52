import { Type } from "typebox";
import type { Setting } from "#core/config/settings";

export const toggleKey = {
  key: "askUser.toggleKey",
  schema: Type.String({
    description: "The key that collapses and expands a questionnaire. Unset, ctrl+\\ and ctrl+o do so too.",
    default: "ctrl+]",
  }),
} satisfies Setting;

export const noteKey = {
  key: "askUser.noteKey",
  schema: Type.String({
    description: "The key that opens a note in a questionnaire. With a plain letter, ctrl+n does so too.",
    default: "n",
  }),
} satisfies Setting;

export const draftsEnabled = {
  key: "askUser.drafts.enabled",
  schema: Type.Boolean({ description: "Keep unsubmitted answers in the session.", default: true }),
} satisfies Setting;

export const DEFAULT_AUTOSAVE_MS = 1000;

export const draftsAutosaveMs = {
  key: "askUser.drafts.autosaveMs",
  schema: Type.Integer({
    description: "The longest time from a change to the saving of its draft, in milliseconds.",
    minimum: 0,
    maximum: 3_600_000,
    default: DEFAULT_AUTOSAVE_MS,
  }),
} satisfies Setting;

export const draftsPromptOnRestore = {
  key: "askUser.drafts.promptOnRestore",
  schema: Type.Boolean({
    description: "Ask before restoring a draft. If false it is restored at once.",
    default: true,
  }),
} satisfies Setting;

export const extractionModels = {
  key: "answer.extractionModels",
  schema: Type.Array(Type.Object({ provider: Type.String(), id: Type.String() }), {
    description:
      "Models for /answer: the first with credentials is used, else the current one. An id may end in a thinking level, such as :low.",
    default: [],
  }),
} satisfies Setting;

export const extractionPrompt = {
  key: "answer.systemPrompt",
  schema: Type.String({ description: "Replaces the prompt with which /answer finds questions.", default: "" }),
} satisfies Setting;

export const answerTemplates = {
  key: "answer.answerTemplates",
  schema: Type.Array(Type.Object({ label: Type.String(), template: Type.String() }), {
    description:
      "Texts that ctrl+t cycles through. They may use {{question}}, {{context}}, {{answer}}, {{index}} and {{total}}.",
    default: [],
  }),
} satisfies Setting;
