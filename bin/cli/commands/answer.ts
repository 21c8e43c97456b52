import { type SessionInfo, SessionManager } from "@earendil-works/pi-coding-agent";
import lockfile from "proper-lockfile";
import { readConfigText } from "#core/config/text-file";
import { errorCode, errorMessage } from "#core/errors";
import type { Host } from "#core/host";
import { isObject, type JsonObject } from "#core/json";
import { plainLine } from "#core/safe-text";
import { questionsOf } from "../../../extensions/ask-user/park.ts";
import { resultsFor, waitingInFile } from "../../../extensions/ask-user/unpark.ts";
import { assertUser } from "../../frontends/inbox/client.ts";
import { describeQuestions, howToAnswer } from "../../frontends/script/questions.ts";
import type { Arguments } from "../arguments.ts";
import { usageError } from "../exit.ts";
import { launch } from "../launch.ts";
import { isTerminal, modeOf } from "../mode.ts";
import { matchSession, sessionFolder } from "../sessions.ts";
import type { Define } from "../subcommands.ts";

/** How long the claim of a process that was killed outlasts it. */
const CLAIM_STALE_MS = 10_000;

export const define: Define = (command, context) => {
  command
    .argument("[session-id]", "The session to answer; without it, those that wait are listed")
    .option("--answers <json|@file>", "From header or question text to a label, a list of labels or free text")
    .action(async (wanted: string | undefined, options: { answers?: string }) => {
      const host = context.host();
      const flags: Arguments = host.options;
      const answers = options.answers === undefined ? undefined : parseAnswers(options.answers);
      if (answers && wanted === undefined)
        throw usageError('--answers needs a session id. "onecode answer" lists them.');
      if (wanted !== undefined) assertUser(host);
      const sessions = await SessionManager.list(host.cwd, sessionFolder(host, flags));
      if (wanted === undefined) return list(sessions, flags);
      const session = matchSession(sessions, wanted);
      if (!session) {
        throw new Error(
          `No session of this directory has the id or name "${wanted}". Run "onecode answer" for a list.`,
        );
      }
      await answer(host, session, answers);
    });
};

export function parseAnswers(value: string): JsonObject {
  try {
    const text = value.startsWith("@") ? readConfigText(value.slice(1)) : value;
    if (text === undefined) throw new Error(`there is no file ${value.slice(1)}`);
    const answers: unknown = JSON.parse(text);
    if (isObject(answers) && Object.keys(answers).length > 0) return answers;
    throw new Error("it holds no answers");
  } catch (error) {
    throw usageError(`--answers: ${errorMessage(error)}. Give an object such as '{"Header": "Label"}', or @file.`);
  }
}

function list(sessions: readonly SessionInfo[], { outputFormat = "text" }: Arguments): void {
  const waiting = sessions
    .map((session) => ({ ...session, questions: questionsOf(waitingInFile(session.path)) }))
    .filter(({ questions }) => questions.length > 0);
  const rows = waiting.map(({ id, name, modified, questions }) => ({ session_id: id, name, modified, questions }));
  const blocks = waiting.map(({ id, name, firstMessage, modified, questions }) => {
    const title = `${id}  ${modified.toISOString().slice(0, 16)}Z  ${plainLine(name ?? firstMessage).slice(0, 60)}`;
    return `${title}\n${describeQuestions(questions).replace(/^(?=.)/gm, "  ")}`;
  });
  const text = blocks.join("\n\n") || "No session of this directory waits for an answer.";
  process.stdout.write(`${outputFormat === "text" ? text : JSON.stringify(rows)}\n`);
}

/** Everything is checked before pi opens the session, which may append to it. */
async function answer(host: Host, { id, path }: SessionInfo, answers: JsonObject | undefined): Promise<void> {
  const flags: Arguments = host.options;
  const calls = waitingInFile(path);
  const nothingWaits = new Error(
    `No question waits in session ${id}: it has been answered, or none was asked. Go on with "onecode -r ${id}".`,
  );
  if (calls.length === 0) throw nothingWaits;
  const results = answers && resultsFor(calls, answers);
  if (results && !results.ok) throw usageError(`--answers: ${results.problem}. Nothing was changed.`);

  const args: Arguments = answers
    ? { ...flags, session: path, answers, operands: ["/answer"], print: true, onQuestion: "park" }
    : { ...flags, session: path, onQuestion: undefined };
  const mode = modeOf(args, isTerminal());
  if (!answers && mode !== "tui" && mode !== "rpc") {
    const help = howToAnswer(questionsOf(calls), id, flags.sessionDir);
    throw usageError(`The dialog needs a terminal, and no -p or --output-format. ${help}`);
  }
  if (mode === "rpc") throw usageError('--mode rpc is not for "onecode answer". Resume the session, and send /answer.');

  await claim(path, id);
  // The process that held the claim may have answered these, and parked others since.
  if (waitingInFile(path)[0]?.entryId !== calls[0]?.entryId) throw nothingWaits;
  await launch({ ...host, options: args });
}

/** Holds the session until this process exits. */
async function claim(file: string, id: string): Promise<void> {
  // A claim can lapse while the machine sleeps. The file is read once more before an answer is saved.
  await lockfile.lock(file, { stale: CLAIM_STALE_MS, onCompromised: () => undefined }).catch((error) => {
    throw new Error(
      errorCode(error) === "ELOCKED"
        ? `Another process is answering session ${id}, so nothing was changed. If it was killed, try again in 10 s.`
        : `Session ${id} cannot be written to: ${errorMessage(error)}`,
    );
  });
}
