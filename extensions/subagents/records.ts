import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { type Static, Type } from "typebox";
import { check } from "#core/schema";

/** The entry in the main session that lets an agent be found and resumed. The last one for an id counts. */
export const AGENT_ENTRY = "onecode:agent";

const AgentRecord = Type.Object({
  version: Type.Literal(1),
  id: Type.String({ pattern: "^agent-\\w+$" }),
  name: Type.Optional(Type.String()),
  agentType: Type.String(),
  description: Type.String(),
  /** `provider/id:effort`. */
  model: Type.String(),
  isolation: Type.Optional(Type.Literal("worktree")),
  /** The agent that started it, if it was not the main session. */
  parent: Type.Optional(Type.String()),
  /** Its session. Absent when the main session is not saved either. */
  file: Type.Optional(Type.String()),
  /** Still `running` if onecode ended first. */
  status: Type.String(),
});
export type AgentRecord = Static<typeof AgentRecord>;

export function readRecords(entries: readonly SessionEntry[]): AgentRecord[] {
  const latest = new Map<string, AgentRecord>();
  for (const entry of entries) {
    if (entry.type !== "custom" || entry.customType !== AGENT_ENTRY) continue;
    const checked = check(AgentRecord, entry.data);
    if (checked.ok) latest.set(checked.value.id, checked.value);
  }
  return [...latest.values()];
}

/** By id, or else the latest of that name. */
export function findRecord(records: readonly AgentRecord[], idOrName: string): AgentRecord | undefined {
  const wanted = idOrName.trim().replace(/^@/, "").toLowerCase();
  return records.find(({ id }) => id === wanted) ?? records.findLast(({ name }) => name?.toLowerCase() === wanted);
}
