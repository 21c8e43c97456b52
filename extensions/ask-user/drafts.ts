import { createHash } from "node:crypto";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Viewer } from "#core/dialogs";
import { storedIn } from "#core/entries";
import { errorMessage } from "#core/errors";
import { isObject } from "#core/json";
import { check } from "#core/schema";
import { hasAnswer, type Input, inputSchema } from "./dialog/state.ts";
import type { Question } from "./questions.ts";
import { DEFAULT_AUTOSAVE_MS, draftsAutosaveMs, draftsEnabled } from "./settings.ts";
import { STRINGS } from "./strings.ts";

/** `{version: 1, key, input?}`. The newest entry for a key counts, and one without `input` clears the draft. */
const DRAFT_ENTRY = "onecode:ask-user:draft";

/** The unsubmitted input for one set of questions, kept in the session. */
export interface Draft {
  readonly stored: Input | undefined;
  update(input: Input): void;
  /** Saves what is pending now. */
  flush(): void;
  clear(): void;
}

/** Undefined if drafts are switched off. */
export function openDraft(core: Viewer, ctx: ExtensionContext, questions: readonly Question[]): Draft | undefined {
  const { settings } = core.family;
  if (settings.get(draftsEnabled) === false) return undefined;
  const delay = settings.get(draftsAutosaveMs) ?? DEFAULT_AUTOSAVE_MS;
  const key = keyOf(questions);
  const stored = storedInput(ctx, key, questions.length);
  let latest = stored;
  let saved = JSON.stringify(stored);
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (JSON.stringify(latest) === saved) return;
    saved = JSON.stringify(latest);
    try {
      core.pi.appendEntry(DRAFT_ENTRY, { version: 1, key, input: latest });
    } catch (error) {
      core.family.warn(STRINGS.draftNotSaved(errorMessage(error)));
    }
  }

  return {
    stored,
    update(input) {
      const isBlank = !input.note && input.entries.every((entry) => !hasAnswer(entry) && !entry.text && !entry.note);
      latest = isBlank ? undefined : input;
      timer ??= setTimeout(flush, delay);
    },
    flush,
    clear() {
      latest = undefined;
      flush();
    },
  };
}

/** Questions are the same if their texts and labels are: a model that asks again often rewords the rest. */
function keyOf(questions: readonly Question[]): string {
  const identity = questions.map(({ question, options }) => [question, options.map(({ label }) => label)]);
  return createHash("sha256").update(JSON.stringify(identity)).digest("hex").slice(0, 16);
}

function storedInput(ctx: ExtensionContext, key: string, count: number): Input | undefined {
  const drafts = storedIn(ctx.sessionManager.getBranch(), DRAFT_ENTRY).filter(isObject);
  const input = check(inputSchema, drafts.findLast((draft) => draft.key === key && draft.version === 1)?.input);
  return input.ok && input.value.entries.length === count ? input.value : undefined;
}
