import { existsSync } from "node:fs";
import { resolveReadPath } from "pi-internal/core/tools/path-utils.js";
import { errorMessage } from "#core/errors";
import { type Frontend, UNATTENDED } from "#core/frontend";
import type { Host } from "#core/host";
import { isFolder } from "#core/paths";
import { loadPolicy } from "../../extensions/permissions/load.ts";
import { hiddenFromSearch } from "../../extensions/permissions/policy/decide.ts";
import { themeArgs } from "../../extensions/status/theme-args.ts";
import { checkWorktreeFlag } from "../../extensions/worktrees/index.ts";
import { createRpc } from "../frontends/rpc.ts";
import { createScript, type Script } from "../frontends/script/index.ts";
import { createTerminal } from "../frontends/terminal.ts";
import type { Arguments } from "./arguments.ts";
import { statusOf, usageError, warn } from "./exit.ts";
import { isTerminal, modeOf } from "./mode.ts";
import { readModelFlag } from "./model-flag.ts";
import { preparePi, runPi } from "./pi.ts";
import { chooseSession } from "./sessions.ts";
import { prepareState } from "./state.ts";
import { toolArgs } from "./tool-args.ts";

/** Runs the session that `given.options` describe. pi's own mode drives it, unless the front end is a `Script`. */
export async function launch(given: Host, frontend: Frontend | Script = frontendFor(given)): Promise<void> {
  const args: Arguments = given.options;
  const script = "run" in frontend ? frontend : undefined;
  await checkWorktreeFlag(given).catch(({ message }: Error) => {
    throw usageError(`--worktree: ${message}`);
  });
  const needsSessions = Boolean(args.continue || args.resume || args.session);
  const hostServers = (await script?.open?.()) ?? [];
  const guarded = await guardedFiles({ ...given, frontend }, args.operands);
  const firstPrompt = asPiOperands(args.operands, guarded).find((operand) => !operand.startsWith("@"));
  const prepared = await prepareState({ ...given, firstPrompt, frontend }, { needsSessions });
  const { host, modelArgs } = await readModelFlag(prepared);
  if (args.background && host.unsaved)
    throw new Error("A background session needs a state folder that can be written.");
  if (args.onQuestion && host.unsaved) throw new Error("--on-question park needs a session that can be saved.");
  preparePi(host);
  const session = await chooseSession(host, args);
  const operands = asPiOperands([...(session.prompt ? [session.prompt] : []), ...(args.operands ?? [])], guarded);
  const input = await script?.readInput?.(operands);
  const piArgs = [
    ...themeArgs(host),
    ...session.piArgs,
    ...modelArgs,
    ...toolArgs(args, hostServers),
    ...(args.piArgs ?? []),
    ...(args.extensionArgs ?? []),
    ...(script && !input ? ["--mode", "rpc"] : args.piMode ? ["--mode", args.piMode] : []),
    ...(input ? ["--print"] : []),
    "--",
    ...(input?.operands ?? operands),
  ];
  if (script) return script.run((drive) => runPi(host, piArgs, { drive, pipedText: input?.pipedText }));
  await runPi(host, piArgs).catch((error) => {
    warn(errorMessage(error));
    // pi has started its watchers by now.
    process.exit(statusOf(error));
  });
}

function frontendFor({ options, env }: Host): Frontend | Script {
  const args: Arguments = options;
  const mode = modeOf(args, isTerminal());
  if (mode === "tui") return createTerminal(env);
  if (mode === "rpc") return createRpc();
  return args.startsNoSession ? UNATTENDED : createScript(args, env);
}

/** The `@file` arguments that a Read deny or ask rule covers. pi would send them without meeting the gate. */
async function guardedFiles(host: Host, words: readonly string[] = []): Promise<string[]> {
  const files = words.filter((word) => word.startsWith("@"));
  if (files.length === 0) return [];
  const isHidden = hiddenFromSearch((await loadPolicy(host)).policy);
  return files.filter((word) => isHidden(resolveReadPath(word.slice(1), host.cwd)));
}

/**
 * pi takes every word that starts with `@` for a whole file. `"@a.md is stale"` is a prompt, and `@a.ts#L2`, `@src/` and
 * the `guarded` files join the first prompt as mentions.
 */
function asPiOperands(words: readonly string[] = [], guarded: readonly string[]): string[] {
  const isNoFile = (word: string): boolean => word.startsWith("@") && !existsSync(word.slice(1));
  const mentions = words.filter(
    (word) =>
      guarded.includes(word) ||
      (isNoFile(word) && /^\S+#L\d\S*$/.test(word)) ||
      (word.startsWith("@") && isFolder(word.slice(1))),
  );
  const rest = words
    .filter((word) => !mentions.includes(word))
    .map((word) => (isNoFile(word) && /\s/.test(word) ? ` ${word}` : word));
  if (mentions.length === 0) return rest;
  const added = mentions.map((word) => ` ${word.replaceAll(" ", "\\ ")}`).join("");
  const first = rest.findIndex((word) => !word.startsWith("@"));
  return first < 0 ? [...rest, added] : rest.with(first, rest[first] + added);
}
