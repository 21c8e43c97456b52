/** `--from-claude`: copies a Claude Code conversation into a new session. */

import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { loadCatalog } from "#core/catalog";
import type { Host } from "#core/host";
import { noticeMessage } from "#core/notices";
import { displayPath, projectSlug } from "#core/paths";
import { createFile, jsonLines } from "#core/whole-file";
import { EXIT } from "../exit.ts";
import { activeBranch } from "./branch.ts";
import { pick } from "./picker.ts";
import { describe, rowsOf, type Transcript, type TranscriptFile, transcriptFiles } from "./transcripts.ts";
import { appendSteps } from "./translate.ts";

const SOURCE_ENTRY = "onecode:from-claude";
const MAX_PICKED_FROM = 100;
const HANDOVER =
  "The conversation so far took place in Claude Code, and goes on here. Use only the tools that you are offered now. Its background tasks, subagents and task list did not come along. Read a file again before you change it.";

/** The transcript with that id, start of an id or name. Undefined if there is none. */
export async function findTranscript(host: Host, wanted: string): Promise<Transcript | undefined> {
  const files = transcriptFiles(host);
  const exact = files.filter(({ id }) => id === wanted);
  const byId = await described(exact.length > 0 ? exact : files.filter(({ id }) => id.startsWith(wanted)));
  if (exact.length === 0 && byId.length > 1) {
    throw new Error(
      `${byId.length} Claude Code conversations have an id that starts with "${wanted}". Give more of it.`,
    );
  }
  return byId[0] ?? (await described(files)).find(({ title }) => title === wanted);
}

/** The latest, or in a terminal the one that the user picks. Cancelling the picker exits. */
export async function chooseTranscript(host: Host): Promise<Transcript> {
  const transcripts = await described(transcriptFiles(host), host.frontend.can.draw ? MAX_PICKED_FROM : 1);
  const [latest] = transcripts;
  if (!latest) {
    const folder = displayPath(join(host.paths.claude, "projects", projectSlug(host.cwd)), host.cwd, host.paths.home);
    throw new Error(`There is no Claude Code conversation in ${folder}. Run onecode where you ran Claude Code.`);
  }
  if (transcripts.length === 1) return latest;
  return (await pick(transcripts)) ?? process.exit(EXIT.done);
}

async function described(files: readonly TranscriptFile[], limit = files.length): Promise<Transcript[]> {
  const transcripts: Transcript[] = [];
  for (const file of files) {
    const transcript = await describe(file);
    if (transcript && transcripts.push(transcript) === limit) break;
  }
  return transcripts;
}

/** Returns the new session's file, in `folder` or else in pi's own. */
export async function importTranscript(
  host: Host,
  transcript: Transcript,
  folder: string | undefined,
): Promise<string> {
  const { id, path, title } = transcript;
  const place = SessionManager.create(host.cwd, folder);
  // Built in memory and written once: pi saves no session that holds only a summary.
  const session = SessionManager.inMemory(host.cwd, { id: place.getSessionId() });
  session.appendCustomEntry(SOURCE_ENTRY, { version: 1, sessionId: id, path });
  session.appendSessionInfo(title);
  appendSteps(session, await activeBranch(rowsOf(path)));
  const { customType, content, display, details } = noticeMessage(HANDOVER, `Continued from Claude Code: ${title}`);
  session.appendCustomMessageEntry(customType, content, display, details);
  // pi would look for the model of the last reply.
  const { defaultModel } = await loadCatalog(host);
  if (defaultModel) session.appendModelChange(defaultModel.provider, defaultModel.id);

  const file = place.getSessionFile() ?? "";
  mkdirSync(dirname(file), { recursive: true });
  createFile(file, jsonLines([session.getHeader(), ...session.getEntries()]));
  return file;
}
