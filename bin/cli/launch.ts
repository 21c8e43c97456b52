import { existsSync } from "node:fs";
import { errorMessage } from "#core/errors";
import { UNATTENDED } from "#core/frontend";
import type { Host } from "#core/host";
import { isFolder } from "#core/paths";
import { loadPolicy } from "../../extensions/permissions/load.ts";
import { hiddenFromSearch } from "../../extensions/permissions/policy/decide.ts";
import { themeArgs } from "../../extensions/status/theme-args.ts";
import { checkWorktreeFlag } from "../../extensions/worktrees/index.ts";
import type { Start } from "../frontends/detached/start.ts";
import { createRpc } from "../frontends/rpc.ts";
import { createScript, type Script } from "../frontends/script/index.ts";
import { readPipedText } from "../frontends/script/stdio.ts";
import { createTerminal } from "../frontends/terminal.ts";
import type { Arguments } from "./arguments.ts";
import { EXIT, isUsageError, usageError, warn } from "./exit.ts";
import type { Mode } from "./mode.ts";
import { readModelFlag } from "./model-flag.ts";
import { preparePi, runPi } from "./pi.ts";
import { chooseSession } from "./sessions.ts";
import { prepareState } from "./state.ts";
import { toolArgs } from "./tool-args.ts";

/** Runs a session: in the terminal, for an RPC host, for a script, with `start` in the background, or in `editor`. */
export async function launch(given: Host, args: Arguments, mode: Mode, start?: Start, editor?: Script): Promise<void> {
  await checkWorktreeFlag(given).catch(({ message }: Error) => {
    throw usageError(`--worktree: ${message}`);
  });
  const needsSessions = Boolean(args.continue || args.resume || args.session);
  const isScript = (mode === "print" || mode === "json") && !args.startsNoSession;
  const detached = start && (await import("../frontends/detached/index.ts")).createDetached(args, start);
  const script = editor ?? detached ?? (isScript ? createScript(args, given.env) : undefined);
  const frontend =
    script ?? (mode === "tui" ? createTerminal(given.env, args) : mode === "rpc" ? createRpc() : UNATTENDED);
  const hostServers = (await script?.open()) ?? [];
  const guarded = await guardedFiles({ ...given, frontend }, args.operands);
  const firstPrompt = asPiOperands(args.operands, guarded).find((operand) => !operand.startsWith("@"));
  const prepared = await prepareState({ ...given, firstPrompt, frontend }, { needsSessions });
  const { host, modelArgs } = await readModelFlag(prepared, args);
  if (start && host.unsaved) throw new Error("A background session needs a state folder that can be written.");
  if (args.onQuestion && host.unsaved) throw new Error("--on-question park needs a session that can be saved.");
  preparePi(host);
  const session = await chooseSession(host, args);
  const operands = asPiOperands([...(session.prompt ? [session.prompt] : []), ...(args.operands ?? [])], guarded);
  const streamsIn = args.inputFormat === "stream-json" || editor !== undefined;
  const input =
    script && !streamsIn && !start ? await withPipedText(operands, args) : { operands, pipedText: start?.pipedText };
  const piArgs = [
    ...themeArgs(host),
    ...session.piArgs,
    ...modelArgs,
    ...toolArgs(args, hostServers),
    ...(args.piArgs ?? []),
    ...(args.extensionArgs ?? []),
    ...(streamsIn ? ["--mode", "rpc"] : args.piMode ? ["--mode", args.piMode] : []),
    ...(script && !streamsIn ? ["--print"] : []),
    "--",
    ...input.operands,
  ];
  if (script) return script.run((drive) => runPi(host, piArgs, { drive, pipedText: input.pipedText }));
  await runPi(host, piArgs).catch((error) => {
    warn(errorMessage(error));
    // pi has started its watchers by now.
    process.exit(isUsageError(error) ? EXIT.usage : EXIT.failed);
  });
}

/** The `@file` arguments that a Read deny or ask rule covers. pi would send them without meeting the gate. */
async function guardedFiles(host: Host, words: readonly string[] = []): Promise<string[]> {
  const files = words.filter((word) => word.startsWith("@"));
  if (files.length === 0) return [];
  const { resolveReadPath } = await import("pi-internal/core/tools/path-utils.js");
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

/** Appends piped text to the first prompt. pi would put it in front, and wait for ever on a silent pipe. */
export async function withPipedText(
  operands: readonly string[],
  { extensionArgs = [], answers, background }: Arguments,
): Promise<{ operands: string[]; pipedText?: string }> {
  const piped = answers ? "" : await readPipedText({ isOptional: operands.length > 0 });
  const first = operands.findIndex((operand) => !operand.startsWith("@"));
  if (!piped && operands.every((operand) => !operand.trim())) {
    const unknown = extensionArgs.length > 0 ? ` Left to pi extensions as unknown: ${extensionArgs.join(" ")}` : "";
    throw usageError(
      `There is no prompt. Give one as an argument (onecode ${background ? "--bg" : "-p"} "…") or on stdin.${unknown}`,
    );
  }
  if (first < 0 || !piped) return { operands: [...operands], pipedText: piped.trim() || undefined };
  return { operands: operands.with(first, `${operands[first]}\n${piped}`) };
}
