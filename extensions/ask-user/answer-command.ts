import { BorderedLoader, type ExtensionContext, type SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { messagesIn } from "#core/entries";
import { errorMessage } from "#core/errors";
import { textOf } from "#core/tool";
import { askQuestions } from "./ask.ts";
import { chooseExtractor, extractQuestions } from "./extract.ts";
import { RESULT_ENTRY } from "./history.ts";
import { isAnswered } from "./result.ts";
import { STRINGS } from "./strings.ts";
import { modelText } from "./tool.ts";

/** `/answer`: turns the questions in the last reply into a questionnaire, and sends the answers as one message. */
export async function answerLastReply(core: Core, ctx: ExtensionContext): Promise<void> {
  const reply = lastReply(ctx.sessionManager.getBranch());
  if (!reply) return core.family.tell(STRINGS.noReply, "warning");
  core.family.settings.reload();
  const extractor = chooseExtractor(core, ctx);
  if (!extractor) return core.family.tell(STRINGS.noModel, "warning");
  const questions = await withLoader(core, (signal) =>
    extractQuestions(core, ctx, { ...extractor, reply, signal }),
  ).catch((error) => void core.family.tell(STRINGS.failed("/answer", errorMessage(error)), "error"));
  if (!questions) return;
  if (questions.length === 0) return core.family.tell(STRINGS.noQuestions);

  const given = await askQuestions(core, questions);
  if (!given || given.status === "cancelled") return;
  const { status, note } = given;
  const answers = given.answers.filter((answer) => status === "chat" || isAnswered(answer) || answer.note);
  if (answers.length === 0 && !note) return core.family.tell(STRINGS.nothingAnswered);
  const result = { ...given, answers };
  core.pi.appendEntry(RESULT_ENTRY, result);
  core.pi.sendUserMessage(await modelText(core, result), { deliverAs: "steer" });
}

function lastReply(branch: readonly SessionEntry[]): string | undefined {
  const replies = messagesIn(branch).filter((message) => message.role === "assistant");
  return replies
    .map(({ stopReason, content }) => (stopReason === "stop" ? textOf(content).trim() : ""))
    .findLast(Boolean);
}

/** Undefined if the user gives up waiting. */
async function withLoader<T>({ family }: Core, work: (signal?: AbortSignal) => Promise<T>): Promise<T | undefined> {
  const ui = family.screen();
  if (!ui) return work();
  const finished = await ui.custom<{ result: Promise<T> } | undefined>((tui, theme, _keybindings, done) => {
    const loader = new BorderedLoader(tui, theme, STRINGS.extracting);
    loader.onAbort = () => done(undefined);
    const result = work(loader.signal);
    const finish = (): void => done({ result });
    result.then(finish, finish);
    return loader;
  });
  return finished?.result;
}
