import type { Core } from "#core/core";
import { displayPath } from "#core/paths";
import { revealedText } from "#core/safe-text";
import { showReport } from "#ui/report";
import { createDispatcher, type DispatchNeeds } from "./dispatch.ts";
import { listHooks } from "./inventory.ts";
import type { HookRegistry } from "./registry.ts";
import { installSessionEvents } from "./session-events.ts";
import { createToolEvents, type ToolEventNeeds, type ToolEvents } from "./tool-events.ts";
import { installHalt, installPromptEvent, installStopEvents } from "./turn-events.ts";

export type Hooks = ToolEvents;

/** Install it after the trust dialog and the gate, and before any feature that rewrites the user's prompt. */
export function installHooks(core: Core, needs: DispatchNeeds & ToolEventNeeds): Hooks {
  const { registry } = needs;
  const dispatcher = createDispatcher(core, needs);
  const started = installSessionEvents(core, dispatcher, registry);
  installStopEvents(core, dispatcher);
  if (core.profile.kind === "main") {
    installPromptEvent(core, dispatcher, { registry, started });
    installCommand(core, registry);
  }
  return createToolEvents(core, dispatcher, { ...needs, halt: installHalt(core) });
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
