/** Keeps a session's record and log up to date, in the background and after it has been attached. */

import { rmSync } from "node:fs";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { chargeOf, costOf } from "#core/charges";
import type { Controls } from "#core/controls";
import type { Core } from "#core/core";
import { attempt } from "#core/errors";
import { NOTICE, type NoticeDetails } from "#core/notices";
import { plainLine, plainText } from "#core/safe-text";
import { textOf } from "#core/tool";
import { appendWhole } from "#core/whole-file";
import { summaryOf } from "../inbox/describe.ts";
import { taskOf } from "../inbox/post.ts";
import { type Link, listen } from "../inbox/socket.ts";
import { newId } from "../inbox/store.ts";
import { pathOf, readSession, type SessionRecord, saveSession, socketOf, withoutProcess } from "./records.ts";
import { flagsNow, without } from "./start.ts";

const MAX_LOG_LINE = 200;

export interface Recorder {
  update(changes: Partial<SessionRecord>): void;
  log(text: string): void;
  /** Leaves the record to whichever process has the session next. The end of this one does that too. */
  release(): void;
}

interface Recording extends Pick<SessionRecord, "flags" | "isInTerminal" | "status" | "unsent"> {
  readonly controls: Controls;
  /** Takes the orders of `attach` and `sessions stop`. A link stays open for as long as the process has the session. */
  serve(link: Link): Promise<void>;
}

export async function record(
  core: Core,
  ctx: ExtensionContext,
  { serve, controls, ...given }: Recording,
): Promise<Recorder> {
  const { pi, host, family } = core;
  const { sessionManager } = ctx;
  const sessionId = sessionManager.getSessionId();
  const earlier = readSession(host, sessionId);
  const now = (): string => new Date().toISOString();
  let state: SessionRecord = {
    version: 1,
    sessionId,
    file: sessionManager.getSessionFile() ?? "",
    cwd: core.session.cwd(),
    startedIn: host.cwd,
    task: taskOf(core, ctx),
    started: earlier?.started ?? now(),
    updated: now(),
    detail: given.status === earlier?.status ? earlier.detail : undefined,
    cost: 0,
    pid: process.pid,
    socket: newId(),
    ...given,
  };
  const since = Date.now();
  let counted = 0;
  let noticed = sessionManager.getEntries().length;
  let isReleased = false;
  const listener = await listen(socketOf(host, state), serve);
  if (given.isInTerminal) {
    pi.on("session_shutdown", () => {
      release();
      listener.close();
    });
  }
  if (earlier?.socket) rmSync(socketOf(host, earlier), { force: true });

  /** A full disk must not end the work for the sake of its list entry. */
  function quietly(write: () => void): void {
    if (!isReleased) attempt(write);
  }
  function update(changes: Partial<SessionRecord>): void {
    const entries = sessionManager.getEntries().slice(counted);
    counted += entries.length;
    const cost = state.cost + costOf(entries.flatMap((entry) => chargeOf(entry, { provider: "", model: "" }) ?? []));
    const flags = flagsNow(without(given.flags, "--api-key"), controls);
    state = { ...state, cost, flags, updated: now(), ...changes };
    quietly(() => saveSession(host, state));
  }
  function log(text: string): void {
    if (text) quietly(() => appendWhole(pathOf(host, sessionId, "log"), `${plainText(text)}\n`));
  }
  /** From the entries, since pi has no event for one that is added as a turn ends, as a failed check's is. */
  function logNotices(): void {
    const entries = sessionManager.getEntries().slice(noticed);
    noticed += entries.length;
    for (const entry of entries) {
      if (entry.type === "custom_message" && entry.customType === NOTICE)
        log((entry.details as NoticeDetails).summaries.join("\n"));
    }
  }
  function release(): void {
    const socket = socketOf(host, state);
    update(withoutProcess(state));
    isReleased = true;
    rmSync(socket, { force: true });
  }

  pi.on("agent_start", () => update({ status: "working", detail: undefined, cwd: core.session.cwd() }));
  // What an aborted turn leaves, as one that moves does, is nothing that the session did.
  pi.on("message_end", ({ message }, { signal }) => {
    logNotices();
    const isReplayed = earlier && message.role === "assistant" && message.timestamp < since;
    if (!signal?.aborted && !isReplayed) log(logLines(core, message));
  });
  pi.on("turn_start", () => {
    logNotices();
    update({ cwd: core.session.cwd(), task: state.task || taskOf(core, ctx) });
  });
  pi.on("agent_settled", () => {
    const { proof, pursuit } = controls.proof.report();
    const lines = [proof?.summary, pursuit?.summary].filter(Boolean);
    log(lines.join("\n"));
    update({ detail: lines.join(" ") || undefined });
  });
  let before = state.status;
  family.dialogs.onWait((request) => {
    if (request) {
      before = state.status;
      log(`Waits for you: ${summaryOf(request, host.paths.home)}`);
      return update({ status: "waiting", waitsAt: controls.handoff.waitsAt() });
    }
    // A request that ends with its turn or its session has had no answer, so attaching is to reopen it.
    const main = family.mainContext();
    const waitsAt = !main || main.signal?.aborted ? state.waitsAt : undefined;
    update({ status: state.status === "waiting" ? before : state.status, waitsAt });
  });
  process.on("exit", release);
  // A question that is reopened comes before the record does.
  update(family.dialogs.isOpen() ? { status: "waiting" } : {});
  saveSession(host, state);
  return { update, log, release };
}

function logLines({ tools }: Core, message: AgentMessage): string {
  const cut = (text: string): string => plainLine(text).slice(0, MAX_LOG_LINE);
  if (message.role === "user") return `❯ ${textOf(message.content)}`;
  if (message.role === "toolResult") return `  ${message.isError ? "✗" : "└"} ${cut(textOf(message.content))}`;
  if (message.role !== "assistant") return "";
  const lines = message.content.flatMap((part) => {
    if (part.type !== "toolCall") return part.type === "text" ? part.text.trim() : [];
    const subject = tools.get(part.name)?.subject?.(part.arguments);
    return `● ${part.name}${subject ? `(${cut(String(subject))})` : ""}`;
  });
  return lines.filter(Boolean).join("\n");
}
