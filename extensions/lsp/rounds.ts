import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Core } from "#core/core";
import { displayPath } from "#core/paths";
import type { ToolCall } from "#core/pipeline";
import type { Checker } from "./checker.ts";
import { sourceText } from "./disk.ts";
import type { LanguageServers } from "./pool.ts";
import { listProblems, type Problem } from "./problems.ts";
import { DIAGNOSTICS_ENTRY } from "./row.ts";
import { DEFAULT_WAIT_SECONDS, LSP_WAIT } from "./settings.ts";

/**
 * Follows each batch of tool calls, and attaches what its edits broke to its last result. Returns the step that must
 * see every approved call before it runs.
 */
export function followRounds(
  core: Core,
  servers: LanguageServers,
  isHidden: (path: string) => boolean,
): (call: ToolCall) => void {
  const { pi, session, host, family } = core;
  const isOnScreen = core.can.draw;
  const round = new Map<string, { checker: Checker; before: string | undefined }>();
  let news: { checker: Checker; problem: Problem }[] = [];
  let unansweredCalls = 0;

  function takeNews(): string | undefined {
    const problems = news.filter(({ checker, problem }) => checker.stands(problem) && !isHidden(problem.path));
    news = [];
    if (problems.length === 0) return undefined;
    const shown = (path: string): string => displayPath(path, session.cwd(), host.paths.home);
    const list = listProblems(
      problems.map(({ problem }) => problem),
      shown,
    );
    if (isOnScreen) pi.appendEntry(DIAGNOSTICS_ENTRY, { version: 1, count: problems.length, list });
    return `<new-diagnostics>\n${list}\n</new-diagnostics>`;
  }

  async function checkRound(signal: AbortSignal | undefined): Promise<void> {
    const changed = [...round].filter(([path, { before }]) => sourceText(path) !== before);
    round.clear();
    const checks = [...Map.groupBy(changed, ([, { checker }]) => checker)].map(([checker, files]) =>
      checker.check(new Map(files.map(([path, { before }]) => [path, before])), {
        isHidden,
        report: (problems) => void news.push(...problems.map((problem) => ({ checker, problem }))),
      }),
    );
    const seconds = family.settings.get(LSP_WAIT) ?? DEFAULT_WAIT_SECONDS;
    // The supervisor tells the user of a server that fails, and an interrupt only ends the wait.
    const patience = sleep(seconds * 1000, undefined, { signal, ref: false }).catch(() => undefined);
    await Promise.race([Promise.allSettled(checks), patience]);
  }

  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role === "assistant")
      unansweredCalls = message.content.filter(({ type }) => type === "toolCall").length;
    if (message.role !== "toolResult" || --unansweredCalls !== 0 || round.size === 0) return undefined;
    await checkRound(ctx.signal);
    const text = takeNews();
    return text ? { message: { ...message, content: [...message.content, { type: "text", text }] } } : undefined;
  });
  // What a slow server found. During a round of edits it waits, since they may have fixed it.
  core.notices.poll(() => (round.size === 0 ? takeNews() : undefined));

  return ({ name, accesses }) => {
    for (const access of accesses) {
      if (access.kind !== "write" && !(access.kind === "read" && name === "read")) continue;
      const { kind, path } = access;
      const found = round.has(path) ? undefined : servers.lookup(path, session.cwd());
      if (found?.kind === "untrusted" && kind === "write")
        core.family.warnOnce(`No diagnostics from ${found.problem}.`);
      if (found?.kind !== "ready") continue;
      if (kind === "read") {
        void found.checker.warm(path).catch(() => undefined); // The supervisor reports it.
        continue;
      }
      const before = sourceText(path);
      if (before !== undefined || !existsSync(path)) round.set(path, { checker: found.checker, before });
    }
  };
}
