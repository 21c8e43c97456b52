import type { Family } from "#core/family";
import type { Client, Target } from "./client.ts";
import { findDependants, sourceText } from "./disk.ts";
import { isSame, newProblems, type Problem } from "./problems.ts";
import { type Supervisor, supervise } from "./supervisor.ts";

const MAX_OPEN = 30;
/** For this long after a round, what the server pushes is put down to that round. */
const LATE_MS = 120_000;

/** The files of one round of edits, each with its text before the round: undefined if it did not exist. */
export type Edits = ReadonlyMap<string, string | undefined>;

export interface Audience {
  isHidden(path: string): boolean;
  /** Called with the round's new problems, and again if the server finds more later. */
  report(problems: readonly Problem[]): void;
}

/** One server at one root. */
export interface Checker extends Pick<Supervisor, "status" | "stop"> {
  readonly target: Target;
  /** Starts the server and has it look at a file, so that the first edit finds it ready. */
  warm(path: string): Promise<void>;
  check(edits: Edits, audience: Audience): Promise<void>;
  /** Every problem of one file. */
  inspect(path: string): Promise<Problem[]>;
  /** False once the server has withdrawn it. */
  stands(problem: Problem): boolean;
}

export function createChecker(family: Family, target: Target): Checker {
  /** What the server last said, which is either old or reported. */
  let known: Problem[] = [];
  let lastRound: { audience: Audience; until: number } | undefined;
  let isWarm = false;

  const supervisor = supervise(family, target, () => {
    const client = supervisor.idle();
    if (!client) return;
    const fresh = update(client);
    if (lastRound && Date.now() < lastRound.until) lastRound.audience.report(fresh);
  });

  function update(client: Client): Problem[] {
    const before = known;
    known = client.problems();
    return newProblems(before, known);
  }

  /** Opens `paths` and brings every open file up to date, except that `texts` stand in for theirs. */
  function show({ documents }: Client, paths: readonly string[], texts: Edits = new Map()): boolean {
    const wanted = [...new Set([...paths, ...[...documents.open.keys()].reverse()])];
    const limit = Math.max(MAX_OPEN, paths.length);
    const textOf = (path: string): string | undefined => (texts.has(path) ? (texts.get(path) ?? "") : sourceText(path));
    return wanted
      .map((path, index) => [path, index < limit ? textOf(path) : undefined] as const)
      .reverse()
      .map(([path, text]) => documents.sync(path, text))
      .includes(true);
  }

  async function look(client: Client, path: string): Promise<string | undefined> {
    // What is pushed from here on may be about files that nobody has edited.
    lastRound = undefined;
    show(client, [path]);
    const unanswered = await client.settle();
    update(client);
    return unanswered.get(path);
  }

  return {
    target,
    status: supervisor.status,
    stop: supervisor.stop,
    stands: (problem) => known.some((other) => isSame(problem, other)),
    async warm(path) {
      if (isWarm) return;
      isWarm = true;
      await supervisor.run((client) => look(client, path));
    },
    inspect: (path) =>
      supervisor.run(async (client) => {
        const reason = await look(client, path);
        if (reason) throw new Error(`${target.server.name} could not check the file: ${reason}.`);
        return known.filter((problem) => problem.path === path);
      }),
    async check(edits, audience) {
      isWarm = true;
      const edited = [...edits.keys()];
      // Taken now: by the time a slow server gets to this round, the files may hold the next one.
      const after = new Map(edited.map((path) => [path, sourceText(path)]));
      const dependants = findDependants(family, target, edited);
      await supervisor.run(async (client, stale) => {
        const others = (await dependants).filter((path) => !audience.isHidden(path));
        if (show(client, [...edited, ...others], edits) || stale) await client.settle();
        update(client);
        for (const [path, text] of after) client.documents.sync(path, text);
        for (const path of edited) client.documents.saved(path);
        await client.settle();
        audience.report(update(client));
        lastRound = { audience, until: Date.now() + LATE_MS };
      });
    },
  };
}
