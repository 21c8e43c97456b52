/** The saved sessions, which are the same that `onecode -r` lists. */
import { realpathSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import type { ListSessionsRequest, ListSessionsResponse } from "@agentclientprotocol/sdk";
import { parseSkillBlock, SessionManager } from "@earendil-works/pi-coding-agent";
import type { Host } from "#core/host";
import { claimSession, describeHolder, releaseSession } from "#core/live-sessions";
import { isFolder } from "#core/paths";
import { ellipsized, plainLine } from "#core/safe-text";
import { discard, emptyOld } from "../../../extensions/pickers/trash.ts";
import { sessionFolder } from "../../cli/sessions.ts";
import { protocolError } from "./errors.ts";

const PAGE = 100;
const TITLE_LENGTH = 80;

/** The folder as its sessions are filed, with every link followed. */
export function realFolder(cwd: string): string {
  if (!isAbsolute(cwd)) throw protocolError("invalid", `cwd must be an absolute path, and "${cwd}" is not.`);
  if (!isFolder(cwd)) throw protocolError("invalid", `There is no folder ${cwd}.`);
  return realpathSync(cwd);
}

/** A stored prompt as the user typed it, without the text of its skill. */
export function asTyped(prompt: string): string {
  const skill = parseSkillBlock(prompt);
  return skill ? (skill.userMessage ?? `/${skill.name}`) : prompt;
}

export function titleOf(name: string | undefined, firstPrompt: string): string {
  return ellipsized(plainLine(name ?? asTyped(firstPrompt)), TITLE_LENGTH);
}

export async function listSessions(host: Host, { cwd, cursor }: ListSessionsRequest): Promise<ListSessionsResponse> {
  if (cursor && !/^\d+$/.test(cursor)) throw protocolError("invalid", "That cursor did not come from session/list.");
  if (cwd && isAbsolute(cwd) && !isFolder(cwd)) return { sessions: [] };
  const real = cwd ? realFolder(cwd) : undefined;
  const folder = sessionFolder({ ...host, cwd: real ?? host.cwd });
  const all = await (real ? SessionManager.list(real, folder) : SessionManager.listAll(folder));
  const start = Number(cursor ?? 0);
  return {
    sessions: all.slice(start, start + PAGE).map((session) => ({
      sessionId: session.id,
      cwd: cwd || session.cwd,
      title: titleOf(session.name, session.firstMessage),
      updatedAt: session.modified.toISOString(),
    })),
    ...(all.length > start + PAGE && { nextCursor: String(start + PAGE) }),
  };
}

/** The file of a session of `host.cwd`, which this process then holds. */
export async function claimStored(host: Host, id: string): Promise<string> {
  const file = SessionManager.findById(host.cwd, id, sessionFolder(host));
  if (!file) throw protocolError("missing", `${host.cwd} has no saved session with the id "${id}".`);
  await claim(host, file);
  return file;
}

/** Deletes as `/resume` does, which can undo it. A session that is gone already counts as deleted. */
export async function deleteSession(host: Host, id: string): Promise<void> {
  const file = (await SessionManager.listAll(sessionFolder(host))).find((session) => session.id === id)?.path;
  if (!file) return;
  await claim(host, file);
  try {
    discard(file);
    emptyOld([dirname(file)]);
  } finally {
    releaseSession(host, file);
  }
}

async function claim(host: Host, file: string): Promise<void> {
  const holder = await claimSession(host, file);
  if (holder) throw new Error(`That session is open in ${describeHolder(holder)}. Close it there first.`);
}
