import type { TrustSource } from "#core/config/trust";
import type { Core } from "#core/core";
import type { AfterStep } from "#core/pipeline";
import { touchedPaths } from "#core/shell/touched";
import type { Setup } from "./access.ts";
import init from "./init.md";
import { recall } from "./memory.ts";
import { showMemory } from "./memory-command.ts";
import { type Statement, stateInstructions } from "./statement.ts";
import { type Snapshots, stateSurroundings } from "./surroundings.ts";
import { stateWorkplace } from "./workplace.ts";

export interface InstructionsNeeds extends Pick<Setup, "isHidden"> {
  readonly snapshots: Snapshots;
}

export interface SessionInstructions {
  /** Brings in the files for what a call has touched. */
  readonly follow: AfterStep;
  /** What a subfolder's files would bring in from outside. No start can know of it. */
  readonly unapproved: TrustSource;
  recall(index: string): string | undefined;
}

/** Instruction files, memory, the machine, the project, the date and git, as notices. */
export function installInstructions(core: Core, { isHidden, snapshots }: InstructionsNeeds): SessionInstructions {
  const { host, family } = core;
  const { settings, trust } = family;
  const setup = (): Setup => ({ host, project: family.project(), settings, trust, isHidden, window: core.window });
  stateSurroundings(core, snapshots);
  stateWorkplace(core, isHidden);
  const statement = host.options.noContextFiles ? undefined : stateInstructions(core, setup);
  if (core.profile.kind === "main") installCommands(core, setup, statement);
  return {
    follow: ({ accesses }) => void statement?.touch(touchedPaths(accesses, host.paths.home)),
    unapproved: ({ project }) => (project.root === family.project().root && statement?.unapproved()) || [],
    recall: (index) => recall(setup(), index),
  };
}

function installCommands(core: Core, setup: () => Setup, statement: Statement | undefined): void {
  const { pi } = core;
  pi.registerCommand("memory", {
    description: "Open the instruction and memory files",
    async handler(_args, ctx) {
      await showMemory(core, ctx, setup());
      statement?.refresh();
    },
  });
  pi.registerCommand("init", {
    description: "Have the model write a CLAUDE.md for this project",
    async handler(args) {
      const { promise: settled, resolve } = Promise.withResolvers<void>();
      const stopListening = pi.on("agent_settled", () => {
        stopListening();
        statement?.refresh();
        resolve();
      });
      pi.sendUserMessage(`${init}\n${args}`.trim(), { deliverAs: "followUp" });
      // A script ends as soon as its command returns.
      if (!core.can.reachUser) await settled;
    },
  });
}
