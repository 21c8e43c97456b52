import { join } from "node:path";
import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import { createQueue } from "#core/queue";
import { plainLine } from "#core/safe-text";
import { type Client, startClient, type Target } from "./client.ts";
import { changesBetween, type Stamps, stampFiles } from "./disk.ts";
import { uriOf } from "./documents.ts";

const MAX_RESTARTS = 2;

/** Keeps one server running, and gives it one job at a time. */
export interface Supervisor {
  /** `stale` says that files have changed on disk since the last job. A job whose server crashes is run again. */
  run<T>(job: (client: Client, stale: boolean) => Promise<T>): Promise<T>;
  /** The client, between jobs. */
  idle(): Client | undefined;
  status(): string;
  stop(): Promise<void>;
}

export function supervise(family: Family, target: Target, onPush: () => void): Supervisor {
  const { server, root } = target;
  const stopping = new AbortController();
  let running: { client: Client; stamps: Stamps } | undefined;
  const inTurn = createQueue();
  let jobs = 0;
  const crashes: string[] = [];
  const hasFailed = (): boolean => crashes.length > MAX_RESTARTS;
  const failure = (): string => `stopped after ${crashes.length} crashes (${crashes.at(-1)}). /lsp restart tries again`;

  function crashed(how: string): void {
    running = undefined;
    if (stopping.signal.aborted) return;
    crashes.push(plainLine(how));
    if (hasFailed()) family.warn(`The language server ${server.name} ${failure()}.`);
  }

  /** Nothing watches the disk, so tell the server what shell commands and editors have done. */
  async function prepare(): Promise<{ client: Client; stale: boolean }> {
    const stamps = await stampFiles(family, target);
    const changes = running ? changesBetween(running.stamps, stamps) : [];
    if (running && !changes.some(({ path }) => server.restartOn?.some((name) => join(root, name) === path))) {
      const { client } = Object.assign(running, { stamps });
      const events = changes.map(({ path, type }) => ({ uri: uriOf(path), type }));
      if (events.length > 0) client.notify("workspace/didChangeWatchedFiles", { changes: events });
      return { client, stale: changes.some(({ path }) => !client.documents.open.has(path)) };
    }
    void running?.client.stop();
    running = undefined;
    stopping.signal.throwIfAborted();
    const client = await startClient(family.host.processes, target, stopping.signal, onPush);
    running = { client, stamps };
    void client.ended.then((how) => running?.client === client && crashed(how));
    return { client, stale: true };
  }

  async function attempt<T>(job: (client: Client, stale: boolean) => Promise<T>): Promise<T> {
    while (!hasFailed() && !stopping.signal.aborted) {
      const before = crashes.length;
      const ready = await prepare().catch((error) => crashed(errorMessage(error)));
      try {
        if (ready) return await job(ready.client, ready.stale);
      } catch (error) {
        if (crashes.length === before) throw error;
      }
    }
    throw new Error(`${server.name} ${hasFailed() ? failure() : "was stopped"}.`);
  }

  return {
    run(job) {
      jobs++;
      return inTurn(() => attempt(job)).finally(() => jobs--);
    },
    idle: () => (jobs === 0 ? running?.client : undefined),
    status() {
      if (hasFailed()) return failure();
      const state = running ? "running" : jobs > 0 ? "starting" : "will restart";
      return crashes.length > 0 ? `${state}, after a crash (${crashes.at(-1)})` : state;
    },
    async stop() {
      stopping.abort();
      await running?.client.stop();
    },
  };
}
