/** Proof of done: the user's goal, and onecode's own statement of what a turn changed and checked. */

import type { EntryRenderer } from "@earendil-works/pi-coding-agent";
import type { Controls } from "#core/controls";
import type { Core } from "#core/core";
import { isObject } from "#core/json";
import type { TurnReport } from "#core/proof";
import { plainLine } from "#core/safe-text";
import { cached } from "#ui/cached";
import { wrap } from "#ui/layout";
import { type Evidence, noEvidence } from "./evidence.ts";
import { type GoalMemory, type GoalNeeds, type Goals, installGoals } from "./goal.ts";
import { stateProof } from "./statement.ts";

export { noEvidence, witness } from "./evidence.ts";
export type { GoalMemory } from "./goal.ts";

const ENTRY = "onecode:proof";

interface Stated {
  readonly version: 1;
  readonly lines: readonly { readonly text: string; readonly isGood: boolean }[];
}

export interface Proving extends Pick<Goals, "command"> {
  readonly controls: Controls["proof"];
  /** The turn is about to be stopped, to go on elsewhere. What this returns gives its state once it has. */
  pack(): () => unknown;
  unpack(state: unknown): void;
}

/** For the main session only. Its children add to `evidence`. */
export function installProof(core: Core, memory: GoalMemory, evidence: Evidence, needs: GoalNeeds): Proving {
  const { pi, host, session } = core;
  const goals = installGoals(core, memory, evidence, needs);
  let report: TurnReport = {};
  let isMoving = false;

  pi.registerEntryRenderer(ENTRY, render);
  pi.on("agent_settled", () => {
    report = {};
    if (isMoving) return;
    const seen = { ...evidence };
    Object.assign(evidence, noEvidence());
    const pursuit = goals.close();
    const proof = seen.edits.length > 0 ? stateProof(seen, session.cwd(), host.paths.home) : undefined;
    report = { proof, pursuit };
    const isChecked = proof?.checks.length !== 0 && proof?.checks.every(({ exitCode }) => exitCode === 0) === true;
    const lines = [
      ...(pursuit?.summary ? [{ text: pursuit.summary, isGood: pursuit.status === "met" }] : []),
      ...(proof ? [{ text: proof.summary, isGood: isChecked }] : []),
    ];
    if (lines.length > 0) pi.appendEntry<Stated>(ENTRY, { version: 1, lines });
  });

  return {
    command: goals.command,
    controls: { goal: () => memory.goal, report: () => report },
    pack() {
      isMoving = true;
      return () => ({ evidence, progress: goals.progress });
    },
    unpack(state) {
      if (!isObject(state)) return;
      Object.assign(evidence, state.evidence);
      Object.assign(goals.progress, state.progress);
    },
  };
}

const render: EntryRenderer<Stated> = ({ data }, _options, theme) => {
  if (data?.version !== 1) return undefined;
  const lines = data.lines.map(({ text, isGood }) => theme.fg(isGood ? "muted" : "warning", plainLine(text)));
  return cached((width) => lines.flatMap((line) => wrap(line, width - 2)).map((row) => ` ${row}`));
};
