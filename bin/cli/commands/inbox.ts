import type { Answer, Asking } from "#core/ask";
import type { Host } from "#core/host";
import { allowance, denial, fromAnswers } from "../../frontends/inbox/answers.ts";
import { browseInbox } from "../../frontends/inbox/browse.ts";
import { assertUser, deliver, listWaiting } from "../../frontends/inbox/client.ts";
import { ageOf, sessionLabel, summaryOf, toJson } from "../../frontends/inbox/describe.ts";
import { withScreen } from "../../frontends/inbox/standalone.ts";
import { jsonLine } from "../json-line.ts";
import { isTerminal } from "../mode.ts";
import type { CommandContext, Define } from "../subcommands.ts";
import { parseAnswers } from "./answer.ts";
import { attach } from "./attach.ts";

export const define: Define = (command, context) => {
  command.option("--json", "Print what waits as JSON").action(async ({ json }: { json?: boolean }) => {
    if (!json && isTerminal()) return browse(context);
    const host = context.host();
    const { home } = host.paths;
    const waiting = await listWaiting(host);
    const lines = waiting.map(
      (one) => `${one.id}  ${ageOf(one.since)}  ${sessionLabel(one)}\n  ${summaryOf(one.request, home)}`,
    );
    const text = `${lines.join("\n") || "Nothing waits for you."}\n`;
    process.stdout.write(json ? jsonLine({ requests: waiting.map((one) => toJson(one, home)) }) : text);
  });
  command
    .command("answer <id>")
    .description("Answer questions, or make a choice")
    .requiredOption(
      "--answers <json|@file>",
      'From header or question text to a label or free text; for a menu, {"choice": …}',
    )
    .action((id: string, options: { answers: string }) => {
      const answers = parseAnswers(options.answers);
      return settle(context.host(), id, "answer", (request) => fromAnswers(request, answers));
    });
  command
    .command("allow <id>")
    .description("Approve a call once, or a plan")
    .action((id: string) => settle(context.host(), id, "allow", allowance));
  command
    .command("deny <id> [reason...]")
    .description("Refuse a request; the model gets the reason and goes on")
    .action((id: string, words: string[]) =>
      settle(context.host(), id, "deny", (request) => denial(request, words.join(" ").trim() || undefined)),
    );
};

async function browse(context: CommandContext): Promise<void> {
  const chosen = await withScreen(context.host(), (screen) => browseInbox(screen, { canAttach: true }));
  if (chosen) await attach(context, chosen);
}

/** The id must be whole: a shortened one could come to mean another request than the one that was read. */
async function settle(host: Host, id: string, verb: string, answerTo: (request: Asking) => Answer): Promise<void> {
  assertUser(host);
  const posting = (await listWaiting(host)).find((one) => one.id === id);
  if (!posting) {
    throw new Error(
      `No request with the id "${id}" waits: it may have been answered. "onecode inbox --json" lists those that do.`,
    );
  }
  await deliver(host, posting, answerTo(posting.request), `with "onecode inbox ${verb}"`);
  process.stdout.write(`Answered: ${sessionLabel(posting)}\n`);
}
