import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type SessionInfo, SessionManager, SettingsManager } from "@earendil-works/pi-coding-agent";
import { type Host, isOneShot } from "#core/host";
import { expandHome } from "#core/paths";
import type { Arguments } from "./arguments.ts";
import { usageError } from "./exit.ts";

export interface SessionChoice {
  readonly piArgs: readonly string[];
  /** The word after `-r`, when it turned out to be a prompt. */
  readonly prompt?: string;
}

/** Turns `-c`, `-r`, `--session` and `--fork-session` into pi's flags. */
export async function chooseSession(host: Host, args: Arguments): Promise<SessionChoice> {
  const { resume, session, forkSession } = args;
  if ([resume, session, args.continue].filter(Boolean).length > 1) {
    throw usageError("Give only one of --continue, --resume and --session.");
  }
  if ((resume || session || args.continue) && args.noSession) {
    // pi would start an empty session without a word.
    throw usageError(
      "A session that is resumed is also saved. Drop --no-session-persistence, or use --fork-session to keep the original as it is.",
    );
  }
  const wanted = session ?? (resume === true ? undefined : resume);
  if (wanted !== undefined) return open(host, args, wanted);
  if (resume && host.options.mode !== "tui") {
    throw usageError("--resume needs a session id here, because there is no terminal for the picker.");
  }
  if (!forkSession) return { piArgs: resume ? ["--resume"] : args.continue ? ["--continue"] : [] };
  if (!args.continue) throw usageError("--fork-session needs --continue or --resume <id>.");
  const latest = SessionManager.continueRecent(host.cwd, sessionFolder(host, args)).getSessionFile();
  return { piArgs: latest && existsSync(latest) ? ["--fork", latest] : [] };
}

async function open(host: Host, args: Arguments, wanted: string): Promise<SessionChoice> {
  const flag = args.forkSession ? "--fork" : "--session";
  const isPath = wanted.endsWith(".jsonl") || (wanted.includes("/") && !/\s/.test(wanted));
  if (isPath && (args.session !== undefined || existsSync(wanted))) return { piArgs: [flag, wanted] };
  const folder = sessionFolder(host, args);
  const local =
    SessionManager.findById(host.cwd, wanted, folder) ??
    match(await SessionManager.list(host.cwd, folder), wanted)?.path;
  if (local) return { piArgs: [flag, local] };

  const elsewhere = match(await SessionManager.listAll(folder), wanted);
  if (elsewhere && args.forkSession) return { piArgs: [flag, elsewhere.path] };
  // pi offers to fork it, which takes a terminal.
  if (elsewhere && host.options.mode === "tui") return { piArgs: [flag, elsewhere.id] };
  if (elsewhere) {
    throw new Error(
      `That session belongs to ${elsewhere.cwd}. Run onecode there, or add --fork-session to copy it here.`,
    );
  }
  // pi's `-r` takes no value, so there `-r "some words"` is the picker and a prompt.
  if (args.resume && /\s/.test(wanted) && !isOneShot(host)) return { piArgs: ["--resume"], prompt: wanted };
  throw new Error(`No session has the id or name "${wanted}". Run "onecode -r" to pick one.`);
}

/** The lists come newest first, so of several sessions with one name this is the latest. */
function match(sessions: readonly SessionInfo[], wanted: string): SessionInfo | undefined {
  const exact = sessions.find(({ id, name }) => id === wanted || name === wanted);
  const prefixed = sessions.filter(({ id }) => id.startsWith(wanted));
  if (exact || prefixed.length < 2) return exact ?? prefixed[0];
  throw new Error(`${prefixed.length} sessions have an id that starts with "${wanted}". Give more of it.`);
}

/** Where pi will look, if not in its default folder. */
function sessionFolder({ cwd, env, paths }: Host, args: Arguments): string | undefined {
  const given = args.sessionDir ?? env.ONECODE_CODING_AGENT_SESSION_DIR;
  return given ? resolve(cwd, expandHome(given, paths.home)) : SettingsManager.create(cwd, paths.agent).getSessionDir();
}
