import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { projectFolder } from "#core/config/project-folder";
import { errorCode } from "#core/errors";
import type { Family } from "#core/family";
import { isObject, parseJson } from "#core/json";
import { check } from "#core/schema";
import { appendWhole } from "#core/whole-file";

const VERSION = 1;
const RUN_ID = /^workflow-[0-9a-f]+$/;

/** Opens each attempt at a run. */
const Start = Type.Object({
  type: Type.Literal("start"),
  version: Type.Literal(VERSION),
  pid: Type.Integer({ minimum: 1 }),
  name: Type.String(),
  source: Type.String(),
  args: Type.Optional(Type.Unknown()),
  tokenBudget: Type.Optional(Type.Number()),
});

const Finished = Type.Object({
  type: Type.Literal("agent"),
  /** A hash of everything that the agent was asked. */
  request: Type.String(),
  /** Where in the script's fan-out it was asked. It tells identical requests apart. */
  place: Type.String(),
  value: Type.Unknown(),
  tokens: Type.Number(),
  kept: Type.Optional(Type.String()),
});

const End = Type.Object({ type: Type.Literal("end"), status: Type.String() });
const Line = Type.Union([Start, Finished, End]);

export type StartLine = Static<typeof Start>;
export type FinishedLine = Static<typeof Finished>;

export interface History {
  /** Of the latest attempt. */
  readonly start: StartLine;
  /** How the latest attempt ended. Undefined if it is running or was killed. */
  readonly status: string | undefined;
  /** Of every attempt, in the order in which they finished. */
  readonly finished: readonly FinishedLine[];
}

export interface Journal {
  /** Throws if the line could not be written. It has reached the system, and so outlasts a kill, on return. */
  add(line: FinishedLine | Static<typeof End>): void;
}

/** Runs belong to the project, so any of its sessions can resume one. */
export function journalFolder({ host, project }: Family): string {
  return join(projectFolder(host, project()), "workflows");
}

export function openJournal(folder: string, id: string, start: Omit<StartLine, "type" | "version" | "pid">): Journal {
  // The line break comes first, so that a line which a kill has torn never swallows the next.
  const add = (line: Static<typeof Line>): void =>
    appendWhole(join(folder, `${id}.jsonl`), `\n${JSON.stringify(line)}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  add({ type: "start", version: VERSION, pid: process.pid, ...start });
  return { add };
}

/** Throws if there is no such run, or if a newer onecode wrote it. */
export function readHistory(folder: string, id: string): History {
  const missing = new Error(`This project has no workflow run "${id}". /workflows list shows those that it has.`);
  if (!RUN_ID.test(id) || !statSync(join(folder, `${id}.jsonl`), { throwIfNoEntry: false })) throw missing;
  const finished: FinishedLine[] = [];
  let start: StartLine | undefined;
  let status: string | undefined;
  for (const data of readFileSync(join(folder, `${id}.jsonl`), "utf8")
    .split("\n")
    .map(parseJson)) {
    if (isObject(data) && typeof data.version === "number" && data.version > VERSION) {
      throw new Error(`The journal of ${id} was written by a newer onecode. Update onecode to resume it.`);
    }
    const line = check(Line, data);
    if (!line.ok) continue;
    if (line.value.type === "agent") finished.push(line.value);
    else if (line.value.type === "end") status = line.value.status;
    else [start, status] = [line.value, undefined];
  }
  if (!start) throw missing;
  return { start, status, finished };
}

/** The project's run ids, the latest first. */
export function storedRuns(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })) return [];
  return readdirSync(folder)
    .filter((entry) => entry.endsWith(".jsonl"))
    .map((entry) => ({ id: entry.replace(/\.jsonl$/, ""), changed: statSync(join(folder, entry)).mtimeMs }))
    .sort((a, b) => b.changed - a.changed)
    .map(({ id }) => id);
}

export function isRunningElsewhere({ start, status }: History): boolean {
  if (status !== undefined || start.pid === process.pid) return false;
  try {
    return process.kill(start.pid, 0);
  } catch (error) {
    if (errorCode(error) === "ESRCH" || errorCode(error) === "EPERM") return false; // Gone, or its id is reused.
    throw error;
  }
}
