import type { FailChild } from "#core/agent";
import type { AskStep } from "#core/ask";
import type { AttachedHooks } from "#core/config/attached-hooks";
import type { Core } from "#core/core";
import { displayPath } from "#core/paths";
import type { CompactStep } from "#core/pipeline";
import type { PromptStep } from "#core/prompts";
import { revealedLine } from "#core/safe-text";
import type { StartStep } from "#core/session";
import { showReport } from "#ui/report";
import { createDispatcher, type DispatchNeeds } from "./dispatch.ts";
import { listAttached, listHooks } from "./inventory.ts";
import { createPromptEvents, type FindCommand } from "./prompt-events.ts";
import { createRequestEvent } from "./request-event.ts";
import { installSessionEvents } from "./session-events.ts";
import { createToolEvents, type ToolEventNeeds, type ToolEvents } from "./tool-events.ts";
import { installHalt, installStopEvents } from "./turn-events.ts";

export interface HooksNeeds extends DispatchNeeds, ToolEventNeeds {
  /** The hooks of every skill and agent, in use or not. */
  attachable(): readonly AttachedHooks[];
  readonly failChild: FailChild;
  readonly findCommand: FindCommand;
}

export interface Hooks extends ToolEvents {
  readonly sessionStart?: StartStep;
  readonly promptSubmit?: PromptStep;
  readonly permissionRequest: AskStep;
  readonly preCompact: CompactStep;
}

export function installHooks(core: Core, needs: HooksNeeds): Hooks {
  const { registry } = needs;
  const dispatcher = createDispatcher(core, needs);
  const { start, started, preCompact } = installSessionEvents(core, dispatcher, registry);
  installStopEvents(core, dispatcher);
  const isMain = core.profile.kind === "main";
  if (isMain) installCommand(core, needs);
  const halt = installHalt(core, needs.failChild);
  return {
    ...createToolEvents(core, dispatcher, { ...needs, halt }),
    permissionRequest: createRequestEvent(core, dispatcher, registry, halt),
    sessionStart: start,
    promptSubmit: isMain ? createPromptEvents(dispatcher, { ...needs, started }) : undefined,
    preCompact,
  };
}

function installCommand({ pi, host, family }: Core, { registry, attachable }: HooksNeeds): void {
  pi.registerCommand("hooks", {
    description: "List the hooks and their files",
    async handler() {
      const attached = listAttached(family.settings, attachable(), family.isTrusted);
      const byFile = Map.groupBy([...listHooks(family.settings, registry.plugins()), ...attached], ({ file }) => file);
      const blocks = [...byFile].map(([file, listed]) =>
        [
          displayPath(file, family.project().cwd, host.paths.home),
          ...listed.map(({ status, text }) => `  ${status}: ${revealedLine(text)}`),
        ].join("\n"),
      );
      return showReport(family, "Hooks", blocks.join("\n\n") || 'No hooks. Add them under "hooks" in a settings file.');
    },
  });
}
