import type { Core } from "#core/core";
import { displayPath } from "#core/paths";
import { revealedText } from "#core/safe-text";
import { showReport } from "#ui/report";
import { createDispatcher, type Dispatcher, type DispatchNeeds } from "./dispatch.ts";
import { listHooks } from "./inventory.ts";
import type { HookRegistry } from "./registry.ts";
import { installSessionEvents } from "./session-events.ts";
import { createToolEvents, type ToolEventNeeds, type ToolEvents } from "./tool-events.ts";
import { type AdmitPrompt, installHalt, installPromptEvent, installStopEvents } from "./turn-events.ts";

export interface Hooks extends ToolEvents, Pick<Dispatcher, "add"> {
  /** For a slash command that turns into a prompt, which pi's `input` event does not see. */
  readonly admitPrompt: AdmitPrompt;
}

/** Install it after the trust dialog and the gate, and before any feature that rewrites the user's prompt. */
export function installHooks(core: Core, needs: DispatchNeeds & ToolEventNeeds): Hooks {
  const { registry } = needs;
  const dispatcher = createDispatcher(core, needs);
  const started = installSessionEvents(core, dispatcher, registry);
  installStopEvents(core, dispatcher);
  if (core.profile.kind === "main") installCommand(core, registry);
  return {
    ...createToolEvents(core, dispatcher, { ...needs, halt: installHalt(core) }),
    admitPrompt: installPromptEvent(core, dispatcher, { registry, started }),
    add: dispatcher.add,
  };
}

function installCommand({ pi, host, family }: Core, registry: HookRegistry): void {
  pi.registerCommand("hooks", {
    description: "List the hooks and their files",
    handler(_args, ctx) {
      const byFile = Map.groupBy(listHooks(family.settings, registry.plugins()), ({ file }) => file);
      const blocks = [...byFile].map(([file, listed]) =>
        [
          displayPath(file, family.project().cwd, host.paths.home),
          ...listed.map(({ status, text }) => `  ${status}: ${revealedText(text).replaceAll("\n", "\\n")}`),
        ].join("\n"),
      );
      return showReport(ctx, "Hooks", blocks.join("\n\n") || 'No hooks. Add them under "hooks" in a settings file.');
    },
  });
}
