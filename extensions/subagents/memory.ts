import { join } from "node:path";
import { followLinks } from "#core/paths";
import type { Definition } from "./definition.ts";
import note from "./prompts/memory.md";
import type { AgentTree } from "./tree.ts";

/** The start of a memory's index: empty if there is none yet, and undefined when memory is turned off. */
export type Recall = (index: string) => string | undefined;

export interface Memory {
  readonly folder: string;
  /** Whether it may be written without asking. A project's agent has no such claim on the user's own folder. */
  readonly isOwn: boolean;
  notice(): string;
}

/** The folder that a definition's `memory` names, where Claude Code keeps it too. */
export function memoryOf({ family }: AgentTree, definition: Definition, recall: Recall): Memory | undefined {
  const { memory: scope, name, shipped } = definition;
  if (!scope) return undefined;
  const base = scope === "user" ? family.host.paths.claude : family.project().root;
  const below = { user: "agent-memory", project: ".claude/agent-memory", local: ".claude/agent-memory-local" }[scope];
  const path = join(below, name.replace(/[^\p{L}\p{N}_-]/gu, "-") || "-");
  const folder = join(base, path);
  const index = join(folder, "MEMORY.md");
  // A project could point it at any file, to have that read or written unasked.
  if (scope !== "user" && followLinks(index) !== join(followLinks(base), path, "MEMORY.md")) {
    family.warnOnce(`The agent "${name}" runs without its memory, because ${index} is reached through a link.`);
    return undefined;
  }
  if (recall(index) === undefined) return undefined;
  return {
    folder,
    isOwn: scope !== "user" || !shipped,
    notice: () => `${note.replace("{folder}", () => folder)}\nMEMORY.md:\n${recall(index) || "(empty)"}`,
  };
}
