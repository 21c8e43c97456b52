import { setImmediate as nextTick } from "node:timers/promises";
import type { AgentSessionRuntime } from "@earendil-works/pi-coding-agent";
import type { Answer, Ask } from "#core/ask";
import type { Controls } from "#core/controls";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { jobName } from "#core/job-text";
import type { Arguments } from "../../cli/arguments.ts";
import { EXIT, onEndSignal, statusOf, usageError, warn } from "../../cli/exit.ts";
import type { Prepared } from "../../cli/pi.ts";
import { bindSessions } from "../bind.ts";
import { post } from "../inbox/post.ts";
import type { Link } from "../inbox/socket.ts";
import type { Script } from "../script/index.ts";
import { lackOfProvider, sendPrompt } from "../script/prompt.ts";
import { realStdout } from "../script/stdio.ts";
import { createTurns } from "../script/turns.ts";
import { type Recorder, record } from "./recorder.ts";
import type { SessionRecord } from "./records.ts";
import { STARTED, type Start } from "./start.ts";

/** How long extensions and servers get to shut down. */
const SHUTDOWN_MS = 10_000;

/** A session with no terminal. What it asks waits in the inbox, and it exits when its work is done. */
export function createDetached(args: Arguments, start: Start): Script {
  const stdout = realStdout();
  const turns = createTurns(args.maxTurns);
  let main: { core: Core; controls: Controls; recorder?: Promise<Recorder> } | undefined;
  let runtime: AgentSessionRuntime | undefined;
  let unsent: Prepared["prompts"] = [];
  let hasStarted = false;
  let isLeaving = false;
  let ending: Promise<never> | undefined;
  let lastWarning: string | undefined;

  function recorder(): Promise<Recorder> | undefined {
    const ctx = main?.core.family.mainContext();
    if (!main || !ctx) return main?.recorder;
    main.recorder ??= record(main.core, ctx, {
      flags: args.flags ?? [],
      controls: main.controls,
      status: "working",
      unsent: unsent.map(({ text }) => text),
      serve,
    });
    return main.recorder;
  }

  /** Lets the command that started this process return. */
  async function announce(): Promise<void> {
    await recorder();
    if (hasStarted) return;
    hasStarted = true;
    stdout.write(`${STARTED}${main?.core.family.mainContext()?.sessionManager.getSessionId()}\n`);
  }

  function tell(text: string): void {
    if (!hasStarted) warn(text);
    void (hasStarted ? recorder() : undefined)?.then(({ log }) => log(text));
  }

  function end(status: SessionRecord["status"], detail?: string, code: number = EXIT.failed): Promise<never> {
    ending ??= (async () => {
      setTimeout(() => process.exit(EXIT.failed), SHUTDOWN_MS);
      if (!hasStarted) warn(detail ?? "The session could not start.");
      const recorded = await main?.recorder?.catch(() => undefined);
      // Stops a check that is running, for which shutting down would wait.
      turns.current().failed.abort();
      await runtime?.dispose().catch((error) => recorded?.log(errorMessage(error)));
      const { proof, pursuit } = main?.controls.proof.report() ?? {};
      if (detail && detail !== pursuit?.summary && detail !== lastWarning) recorded?.log(detail);
      recorded?.update({ status, ...(detail && { detail: [proof?.summary, detail].filter(Boolean).join(" ") }) });
      return process.exit(status === "done" ? EXIT.done : code);
    })();
    return ending;
  }

  const fail = (error: unknown): Promise<never> => end("failed", errorMessage(error), statusOf(error));

  async function serve(link: Link): Promise<void> {
    const gone = new AbortController();
    for (let order = await link.next(); order && main; order = await link.next()) {
      const jobs = main.core.family.jobs.active();
      if (order.do === "stop") void end("interrupted", "Stopped by the user.");
      else if (order.do === "list") link.send({ jobs: jobs.filter(({ foreground }) => !foreground).map(jobName) });
      else if (order.do === "leave" && isLeaving) link.send({ problem: "Another terminal is attaching that session." });
      else if (order.do === "leave") {
        isLeaving = true;
        void main.controls.handoff.stop(gone.signal).then((hasStopped) => {
          isLeaving = hasStopped;
          const { state, failure } = turns.current();
          const hasFinished = state === "settled" && failure?.cause !== "interrupted" && unsent.length === 0;
          if (hasStopped) tell("Moved to a terminal.");
          if (hasStopped) void end(hasFinished ? (failure ? "failed" : "done") : "interrupted");
        });
      }
    }
    gone.abort();
  }

  /** The answer that this process was started with, for the questions that it was given to. */
  function given(request: Ask): Answer | undefined {
    const { answer } = start;
    if (request.kind !== "questions" || request.callId || !answer || !("status" in answer)) return undefined;
    if (answer.status === "declined")
      return { version: 1, status: "submitted", answeredBy: "command", answers: [], note: answer.problem };
    const answers = request.questions.flatMap(({ question }, index) =>
      answer.answers.filter((one) => one.question === question).map((one) => ({ ...one, index })),
    );
    return { ...answer, answers };
  }

  async function drive(prepared: Prepared): Promise<void> {
    ({ runtime, prompts: unsent } = prepared);
    const lack = lackOfProvider(runtime.session, args);
    if (lack) throw new Error(lack.message);
    await bindSessions(runtime, detached, { mode: "print" });
    if (await main?.controls.handoff.goOn()) await nextTick().then(() => runtime?.session.waitForIdle());
    for (let [prompt] = unsent; prompt && !ending && !turns.current().failure; [prompt] = unsent) {
      unsent = unsent.slice(1);
      await sendPrompt(runtime.session, prompt, { args, turns });
      await runtime.session.waitForIdle();
    }
    // A session that is being attached ends as that, once its stop is marked.
    if (isLeaving) return;
    const { failure, aborted, state } = turns.current();
    if (failure && state === "waiting" && !hasStarted) throw new Error(failure.message);
    await announce();
    if (!failure) return end("done");
    // A feature that ends a turn, as the budget does, has said why just before.
    if (aborted && failure.cause === "interrupted") {
      return end(main?.controls.proof.goal() ? "failed" : "interrupted", lastWarning ?? failure.message);
    }
    return end("failed", failure.message);
  }

  const detached: Script = {
    can: { ask: () => true, askSeveral: false, reachUser: true, draw: false, outliveTurn: false },
    attach(core, controls) {
      void main?.recorder?.then((earlier) => earlier.update({ status: "done" }) ?? earlier.release());
      main = { core, controls };
      turns.follow(core);
      core.pi.on("before_agent_start", async () => {
        (await recorder())?.update({ unsent: unsent.map(({ text }) => text) });
      });
      core.pi.on("message_end", ({ message }, { signal }) => {
        if (message.role === "assistant" && !signal?.aborted) lastWarning = undefined;
      });
      // By now the prompt is stored, so a crash cannot lose it.
      core.pi.on("message_end", () => void (hasStarted || nextTick().then(announce)));
    },
    async ask(request, signal) {
      const ctx = main?.core.family.mainContext();
      if (!main || !ctx) return undefined;
      const known = given(request);
      if (known) return known as Answer<typeof request>;
      (await recorder())?.update({ status: "waiting" });
      const posted = await post(main.core, ctx, request, signal);
      await announce();
      return (await posted.answered)?.answer as Answer<typeof request> | undefined;
    },
    tell(text, level) {
      if (level !== "info") lastWarning = text;
      tell(text);
    },
    fail: turns.fail,
    turnSignal: () => turns.current().failed.signal,
    quit(message, cause) {
      const error = cause === "usage" ? usageError(message) : new Error(message);
      void fail(error);
      throw error;
    },
    readInput: async (operands) => ({ operands, pipedText: start.pipedText }),
    async run(begin) {
      onEndSignal((signal) => void end("interrupted", `Interrupted (${signal}).`, EXIT[signal]));
      // The command that started this process reads one line, and leaves.
      process.stdout.removeAllListeners("error").on("error", () => undefined);
      process.on("uncaughtException", fail);
      await begin(drive).catch(fail);
      return new Promise<never>(() => undefined);
    },
  };
  return detached;
}
