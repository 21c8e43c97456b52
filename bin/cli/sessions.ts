import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { type SessionInfo, SessionManager, SettingsManager } from "@earendil-works/pi-coding-agent";
import type { Host } from "#core/host";
import { expandHome } from "#core/paths";
import type { Arguments } from "./arguments.ts";
import { EXIT, usageError } from "./exit.ts";
import { chooseTranscript, findTranscript, importTranscript } from "./from-claude/index.ts";
import { pickSession } from "./session-picker.ts";

export interface SessionChoice {
  readonly piArgs: readonly string[];
  /** The word after `-r` or `--from-claude`, when it turned out to be a prompt. */
  readonly prompt?: string;
}

/** Turns `-c`, `-r`, `--session`, `--fork-session` and `--no-session` into pi's flags. */
export async function chooseSession(host: Host, args: Arguments): Promise<SessionChoice> {
  const { resume, session, forkSession, noSession } = args;
  if ([resume, session, args.continue, args.fromClaude].filter(Boolean).length > 1) {
    throw usageError("Give only one of --continue, --resume, --session and --from-claude.");
  }
  if (args.fromClaude) return fromClaude(host, args, args.fromClaude);
  const wanted = session ?? (resume === true ? undefined : resume);
  if (wanted !== undefined) return open(host, args, wanted);
  if (resume && (!host.frontend.can.draw || noSession)) {
    throw usageError("--resume needs a session id here: the picker takes a terminal, and saves the session.");
  }
  if (forkSession && !args.continue) throw usageError("--fork-session needs --continue or --resume <id>.");
  if (args.continue && (forkSession || noSession)) {
    const latest = SessionManager.continueRecent(host.cwd, sessionFolder(host, args)).getSessionFile();
    if (latest && existsSync(latest)) return fromFile(latest, args);
  }
  if (resume) return picked(host, args);
  return { piArgs: noSession ? ["--no-session"] : args.continue ? ["--continue"] : [] };
}

/** The file of a session of this folder, by its id, name or path, or of the latest one. */
export async function findSession(host: Host, args: Pick<Arguments, "session" | "sessionDir">): Promise<string> {
  const { session: wanted } = args;
  if (wanted?.endsWith(".jsonl") && existsSync(wanted)) return wanted;
  const folder = sessionFolder(host, args);
  const file =
    wanted === undefined
      ? SessionManager.continueRecent(host.cwd, folder).getSessionFile()
      : matchSession(await SessionManager.list(host.cwd, folder), wanted)?.path;
  if (file && existsSync(file)) return file;
  const which = wanted === undefined ? "saved session" : `session with the id or name "${wanted}"`;
  throw new Error(`This folder has no ${which}. Run this where the session was started.`);
}

async function picked(host: Host, args: Arguments): Promise<SessionChoice> {
  const file = (await pickSession(host, sessionFolder(host, args))) ?? process.exit(EXIT.done);
  return { piArgs: ["--session", file] };
}

function fromFile(file: string, { forkSession, noSession }: Arguments): SessionChoice {
  if (!noSession) return { piArgs: [forkSession ? "--fork" : "--session", file] };
  // With `--no-session` pi would start an empty session without a word, so it gets a copy to write to.
  const copy = join(throwawayFolder(), basename(file));
  writeFileSync(copy, readFileSync(file));
  return { piArgs: ["--session", copy] };
}

function throwawayFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "onecode-session-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function fromClaude(host: Host, args: Arguments, wanted: string | true): Promise<SessionChoice> {
  const found = wanted === true ? undefined : await findTranscript(host, wanted);
  const prompt = wanted === true || found ? undefined : wanted;
  if (prompt && !/\s/.test(prompt)) {
    throw new Error(
      `No Claude Code conversation here has the id or name "${prompt}". Run "onecode --from-claude" to pick one, or put "--" before a prompt.`,
    );
  }
  const folder = args.noSession ? throwawayFolder() : sessionFolder(host, args);
  const file = await importTranscript(host, found ?? (await chooseTranscript(host)), folder);
  dropIfUnused(file);
  return { piArgs: ["--session", file], prompt };
}

/** A run that fails to start must not leave its copy behind, to be the session that `-c` continues. */
function dropIfUnused(file: string): void {
  const { size } = statSync(file);
  process.on("exit", (code) => {
    if (code !== 0 && statSync(file, { throwIfNoEntry: false })?.size === size) rmSync(file);
  });
}

async function open(host: Host, args: Arguments, wanted: string): Promise<SessionChoice> {
  const isPath = wanted.endsWith(".jsonl") || wanted.includes("/");
  if (isPath && (args.session !== undefined || existsSync(wanted))) return fromFile(wanted, args);
  const folder = sessionFolder(host, args);
  const local =
    SessionManager.findById(host.cwd, wanted, folder) ??
    matchSession(await SessionManager.list(host.cwd, folder), wanted)?.path;
  if (local) return fromFile(local, args);

  const elsewhere = matchSession(await SessionManager.listAll(folder), wanted);
  if (elsewhere && args.forkSession && !args.noSession) return fromFile(elsewhere.path, args);
  // pi offers to fork it, which takes a terminal.
  if (elsewhere && host.frontend.can.draw && !args.noSession) return { piArgs: ["--session", elsewhere.id] };
  if (elsewhere) {
    throw new Error(
      `That session belongs to ${elsewhere.cwd}. Run onecode there, or save a copy here with --fork-session.`,
    );
  }
  // pi's `-r` takes no value, so there `-r "some words"` is the picker and a prompt.
  if (args.resume && /\s/.test(wanted) && host.frontend.can.draw)
    return { ...(await picked(host, args)), prompt: wanted };
  throw new Error(`No session has the id or name "${wanted}". Run "onecode -r" to pick one.`);
}

/** The lists come newest first, so of several sessions with one name this is the latest. */
export function matchSession(sessions: readonly SessionInfo[], wanted: string): SessionInfo | undefined {
  const exact = sessions.find(({ id, name }) => id === wanted || name === wanted);
  const prefixed = sessions.filter(({ id }) => id.startsWith(wanted));
  if (exact || prefixed.length < 2) return exact ?? prefixed[0];
  throw new Error(`${prefixed.length} sessions have an id that starts with "${wanted}". Give more of it.`);
}

/** Where pi will look, if not in its default folder. */
export function sessionFolder({ cwd, env, paths, options }: Host, args: Arguments = options): string | undefined {
  const given = args.sessionDir ?? env.ONECODE_CODING_AGENT_SESSION_DIR;
  return given ? resolve(cwd, expandHome(given, paths.home)) : SettingsManager.create(cwd, paths.agent).getSessionDir();
}
