import type { AutocompleteProvider } from "@earendil-works/pi-tui";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { type Connect, chooseModel } from "./model.ts";
import { resume } from "./resume.ts";

/** Answers a line that pi's terminal would otherwise answer itself. Returns whether it did. */
type TakeOver = (line: string) => boolean;

/** Only a registered command may switch sessions. No menu offers this one, and no command of the user's has its name. */
const RESUME = "onecode:resume";

/** `/model` and `/resume`. pi keeps those names for its own pickers, so the prompt editor hands the lines over. */
export function installPickers(core: Core, connect: Connect): TakeOver {
  const { pi, family, session, can } = core;
  if (!can.draw) return () => false;
  pi.registerCommand(RESUME, {
    handler: (query, ctx) => resume(core, ctx, query.trim()),
  });
  session.onStart((ctx) => ctx.ui.addAutocompleteProvider(trimmed));

  return (line) => {
    const [, name, rest = ""] = /^\/(model|resume)(\s.*)?$/s.exec(line.trim()) ?? [];
    const ctx = name ? family.mainContext() : undefined;
    if (!ctx) return false;
    if (name === "resume") pi.sendUserMessage(`/${RESUME}${rest}`, { expandPromptTemplates: true });
    else chooseModel(core, ctx, connect, rest.trim()).catch((error) => family.tell(errorMessage(error), "error"));
    return true;
  };
}

/** pi's completion without `RESUME`, and without the menu that would take the Enter of `/model sonnet`. */
function trimmed(current: AutocompleteProvider): AutocompleteProvider {
  return {
    triggerCharacters: current.triggerCharacters,
    applyCompletion: (...args) => current.applyCompletion(...args),
    shouldTriggerFileCompletion: (...args) => current.shouldTriggerFileCompletion?.(...args) ?? true,
    async getSuggestions(lines, ...rest) {
      const found = /^\s*\/model\s/.test(lines[0] ?? "") ? null : await current.getSuggestions(lines, ...rest);
      const items = found?.items.filter(({ value }) => value !== RESUME) ?? [];
      return found && items.length > 0 ? { ...found, items } : null;
    },
  };
}
