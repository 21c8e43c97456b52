import { SessionManager } from "@earendil-works/pi-coding-agent";
import { openSettings } from "#core/config/settings";
import { projectAt } from "#core/project";
import {
  diffLines,
  listPrompts,
  type Namer,
  namerFor,
  outcomeText,
  planLines,
} from "../../../extensions/rewind/describe.ts";
import { type History, lastRewind, readHistory } from "../../../extensions/rewind/history.ts";
import { type Plan, planRewind, planUndo } from "../../../extensions/rewind/plan.ts";
import { restore } from "../../../extensions/rewind/restore.ts";
import { askYesOrNo } from "../confirm.ts";
import { EXIT, usageError } from "../exit.ts";
import { findSession } from "../sessions.ts";
import { openState } from "../state.ts";
import type { Define } from "../subcommands.ts";

interface RewindOptions {
  readonly session?: string;
  readonly sessionDir?: string;
  readonly list?: boolean;
  readonly to?: string;
  readonly redo?: boolean;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly force?: boolean;
}

const print = (text: string): void => void process.stdout.write(`${text}\n`);

export const define: Define = (command, context) => {
  command
    .option("--list", "List the prompts with the files that each changed (the default)")
    .option("--to <n>", "Restore the files to how they were before this prompt, from 1")
    .option("--redo", "Undo the last restore")
    .option("--session <id>", "A session's id, name or file (default: the latest here)")
    .option("--session-dir <dir>", "Where sessions are stored")
    .option("--dry-run", "Show the diff and change nothing")
    .option("-y, --yes", "Restore without asking; conflicts are left alone")
    .option("--force", "Overwrite conflicts too")
    .action(async (options: RewindOptions) => {
      if ([options.list, options.to, options.redo].filter((given) => given !== undefined).length > 1) {
        throw usageError("Give only one of --list, --to and --redo.");
      }
      const host = await openState(context.host());
      if (host.unsaved) throw new Error(`Nothing can be restored, because ${host.unsaved}.`);
      const conversation = SessionManager.open(await findSession(host, options));
      const project = projectAt(conversation.getCwd());
      const history = readHistory(host, project, await openSettings(host, project), conversation);
      const name = namerFor(host, host.cwd);
      if (options.to === undefined && !options.redo) return print(listPrompts(history.prompts, name));
      await run(history, name, options);
    });
};

function planOf(history: History, { to, redo }: RewindOptions): Plan {
  if (redo) {
    const rewind = lastRewind(history);
    if (!rewind) throw new Error("There is no rewind to undo in this session.");
    return planUndo(history.store, [rewind]);
  }
  const prompt = history.prompts.find(({ number }) => String(number) === to);
  if (prompt) return planRewind(history, prompt);
  throw usageError(`--to takes a prompt's number, from 1 to ${history.prompts.length}. See "onecode rewind --list".`);
}

async function run(history: History, name: Namer, options: RewindOptions): Promise<void> {
  const plan = planOf(history, options);
  const lines = [
    ...planLines(plan, name, history.root),
    ...(options.yes && !options.dryRun ? [] : diffLines(history.store, plan, name)),
  ];
  print(lines.map(({ text }) => text).join("\n"));
  if (options.dryRun || (plan.steps.length === 0 && !options.redo)) return;
  let overwrite = options.force;
  if (!options.yes) {
    if (!process.stdin.isTTY) throw usageError("Nothing was changed. Add --yes to restore without a terminal.");
    if (!(await askYesOrNo("Restore these files?"))) return print("Nothing was changed.");
    overwrite ||= plan.steps.some(({ conflict }) => conflict) && (await askYesOrNo("Overwrite the conflicts too?"));
  }
  const restored = restore(history, { kind: options.redo ? "redo" : "rewind", plan, overwrite });
  print(outcomeText(restored, name));
  if (restored.kept.length > 0) print("Add --force to overwrite conflicts.");
  if (!options.redo && restored.done.length > 0) print("Run it with --redo in place of --to to undo this.");
  if (restored.kept.length + restored.failed.length > 0) process.exitCode = EXIT.failed;
}
