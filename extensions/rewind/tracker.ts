import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Loss } from "#core/approval";
import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import { git } from "#core/git";
import type { Host } from "#core/host";
import { findProjectRoot, foldersUp, followLinks, isInside } from "#core/paths";
import { createQueue } from "#core/queue";
import type { ShellLine } from "#core/shell/types";
import { type Fact, record, storeFolder } from "./journal.ts";
import { type Kept, keep } from "./keep.ts";
import { type Offer, openLender } from "./lender.ts";
import { lossOf } from "./loss.ts";
import { limitsOf } from "./settings.ts";
import { type Change, capture, isFileLike, isIgnored, isSame, type State, statOf, unsaved } from "./state.ts";
import { openStore, type Store } from "./store.ts";
import { writeTargets } from "./targets.ts";
import { createTree, MAX_ENTRIES, MAX_TREE_MB, type Tree } from "./tree.ts";

/** Ends the watch on a call, and records what it changed. */
export type Finish = (outlives?: Promise<unknown>) => Promise<void>;

/** Finds out what a family's calls change. A failure is a warning: it never costs the call. */
export interface Tracker {
  watchFile(cwd: string, path: string): Promise<Finish | undefined>;
  /** Keeps what the line is about to destroy. It may go on until `outlives` settles. */
  watchCommand(cwd: string, line: ShellLine): Promise<Finish | undefined>;
  /** What the line would destroy that has no other copy. Changes nothing. */
  lossOf(cwd: string, line: ShellLine, unlessKept: boolean): Promise<Loss | undefined>;
  /** Records what running commands have changed so far. */
  catchUp(): Promise<void>;
  /** Takes note of changes that no command made. */
  adopt(paths: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

/** Hears of changes to the user's files as they are found. `before` and `after` are equal only if the file is the same. */
export interface Observer {
  readonly edits: { path: string; before: string; after: string; at: number; isByCommand?: boolean }[];
  /** When a command last ran whose changes could not all be seen. */
  blindAt?: number;
}

interface Command {
  /** All that it can write, if that is known. */
  readonly targets: readonly string[] | undefined;
  readonly kept: Kept;
  /** Names the record of what it may destroy, if there is one. */
  readonly token: string | undefined;
  inBackground: boolean;
}

interface End {
  readonly command: Command;
  readonly at: number;
  /** The command's result did not wait for the scan. */
  readonly wasDeferred: boolean;
  /** Nothing of the command is left running. */
  readonly isFinal: boolean;
}

interface Checkout {
  readonly root: string;
  /** The tree, or why commands are not watched here. */
  tree: Tree | string;
  scannedAt: number;
  /** How long the last scan took. */
  scanMs: number;
  /** A command that starts before this takes the last scan for its own, which a new one could hardly improve on. */
  freshUntil: number;
  readonly running: Set<Command>;
}

/** A scan that takes longer does not hold up the command's result: it runs while the model thinks. */
const SLOW_SCAN_MS = 30;
/** Lets the next request leave first. */
const HEAD_START_MS = 15;
const TOO_LARGE = `the project has over ${MAX_ENTRIES.toLocaleString("en")} files or ${MAX_TREE_MB} MB to copy`;

export function createTracker(family: Family, journal: string, observer?: Observer): Tracker {
  const store = openStore(storeFolder(family.host.paths.state), limitsOf(family.settings));
  const checkouts = new Map<string, Checkout>();
  const { warnOnce: warn } = family;
  const queue = createQueue();
  const inTurn = <T>(work: () => T | Promise<T>): Promise<T | undefined> =>
    queue(work).catch((error) => void warn(`/rewind could not keep a copy: ${errorMessage(error)}`));

  function note(fact: Extract<Fact, { since: number }>, at?: number): void {
    if (observer) report(observer, fact, at ?? Date.now(), family.mainContext()?.isIdle() === true);
    record(journal, fact, at);
    if (fact.kind === "command" && fact.unwatched) {
      warn(`/rewind covers only the file tools and the files that commands name here, because ${fact.unwatched}.`);
    }
    if (fact.changes.some(({ after }) => after.kind === "unsaved" && after.why === "full")) {
      warn('The store of /rewind is full, so some changes cannot be undone. Raise "rewind.maxStorageMb".');
    }
  }

  /**
   * Also looks at what was kept for `commands`. After a command's end there is a record even if no file changed: it may
   * have had effects elsewhere.
   */
  async function scan(checkout: Checkout, commands: Iterable<Command> = [], end?: End): Promise<void> {
    const { root, tree, running, scannedAt: since } = checkout;
    checkout.scannedAt = Date.now();
    const found = typeof tree === "string" ? [] : await tree.scan();
    checkout.scanMs = Date.now() - checkout.scannedAt;
    checkout.freshUntil = checkout.scanMs > SLOW_SCAN_MS ? Date.now() + SLOW_SCAN_MS : 0;
    if (!found) checkout.tree = TOO_LARGE;
    const isLate = ({ path }: Change): boolean =>
      end?.wasDeferred === true && running.size === 1 && (statOf(path)?.ctimeMs ?? 0) > end.at + 1;
    const all = [...commands].reduce((changes, { kept }) => kept.complete(changes), found ?? []);
    const changes = attribute(all, running).map((each) => (isLate(each) ? { ...each, doubtful: true } : each));
    const unwatched = typeof checkout.tree === "string" ? checkout.tree : undefined;
    const settles = end?.command.token;
    if (end || changes.length > 0) note({ kind: "command", root, since, changes, unwatched, settles }, end?.at);
    if (end?.isFinal) end.command.kept.release();
  }

  function refresh(paths: readonly string[], isByCommand: boolean): void {
    for (const checkout of checkouts.values()) {
      const { root, tree, running, scannedAt: since } = checkout;
      checkout.freshUntil = 0;
      if (typeof tree === "string" || running.size === 0) continue;
      // The first copy of an ignored file is no change to it.
      const found = paths.flatMap(tree.refresh).filter(({ before }) => !isIgnored(before));
      const changes = attribute(found, running);
      if (isByCommand && changes.length > 0) note({ kind: "command", root, since, changes });
    }
  }

  function watchFile(root: string, named: string): Finish {
    const real = followLinks(named);
    const isLinkedOut =
      !isInside(real, root) && foldersUp(dirname(named)).some((folder) => followLinks(folder) === root);
    const paths = isLinkedOut ? [real] : [real, ...foldersUp(dirname(real)).filter((folder) => !statOf(folder))];
    refresh(paths, true);
    const since = Date.now();
    const befores = paths.map((path) => ({ path, before: capture(store, path) }));
    return () =>
      inTurn(() => {
        const changes = befores
          .map((change) => ({ ...change, after: capture(store, change.path) }))
          .filter(({ before, after }) => !isSame(before, after))
          .map((change) => (isLinkedOut ? { ...change, before: unsaved("linked") } : change));
        refresh(paths, false);
        if (changes.length > 0) note({ kind: "tool", root, since, changes });
      });
  }

  async function watchCommand(root: string, line: ShellLine): Promise<Finish> {
    for (const [known, { running }] of checkouts) if (running.size === 0 && !statOf(known)) checkouts.delete(known);
    const checkout = checkouts.get(root) ?? openCheckout(family, store, root);
    checkouts.set(root, checkout);
    if (Date.now() >= checkout.freshUntil) await scan(checkout);
    const tree = typeof checkout.tree === "string" ? undefined : checkout.tree;
    const kept = await keep(store, line, { host: family.host, root, isApproved: true }, tree);
    if (kept.unkept) warn(`A command destroys ${kept.unkept}`);
    const token = kept.feared.length > 0 ? randomUUID() : undefined;
    if (token) record(journal, { kind: "command", root, since: Date.now(), changes: kept.feared, fears: token });
    const command: Command = { targets: writeTargets(line), kept, token, inBackground: false };
    checkout.running.add(command);
    const ended: Finish = async (outlives) => {
      const [at, isSlow] = [Date.now(), checkout.scanMs > SLOW_SCAN_MS];
      const scanned = inTurn(async () => {
        if (isSlow) await setTimeout(HEAD_START_MS);
        await scan(checkout, [command], { command, at, wasDeferred: isSlow, isFinal: !outlives }).finally(() => {
          command.inBackground = true;
          if (!outlives) checkout.running.delete(command);
        });
      });
      void outlives?.then(() => ended());
      if (!isSlow) await scanned;
    };
    return ended;
  }

  const catchUp = (): Promise<void> =>
    inTurn(async () => {
      for (const checkout of checkouts.values()) {
        if (checkout.running.size > 0) await scan(checkout, checkout.running);
        checkout.freshUntil = 0;
      }
    });
  const rootOf = (cwd: string): string => followLinks(findProjectRoot(cwd));

  return {
    watchFile: (cwd, path) => inTurn(() => watchFile(rootOf(cwd), path)),
    watchCommand: (cwd, line) => inTurn(() => watchCommand(rootOf(cwd), line)),
    lossOf: (cwd, line, unlessKept) =>
      lossOf(store, line, { host: family.host, root: rootOf(cwd), isApproved: false }, unlessKept).catch((error) => ({
        isKept: false,
        reason: `onecode could not find out what this would destroy: ${errorMessage(error)}`,
      })),
    catchUp,
    adopt: (paths) => inTurn(() => refresh(paths, false)),
    async close() {
      await catchUp();
      await inTurn(() => {
        for (const { tree } of checkouts.values()) if (typeof tree !== "string") tree.persist();
        store.book();
      });
    },
  };
}

/** Leaves out folders, ignored files, git's own, and what the user may have done between turns. */
function report(observer: Observer, fact: Extract<Fact, { since: number }>, at: number, isIdle: boolean): void {
  const isByCommand = fact.kind === "command";
  if (isByCommand && fact.unwatched) observer.blindAt = at;
  for (const { path, before, after, doubtful } of fact.changes) {
    const states = [before, after];
    if (!states.some(isFileLike) || states.some(isIgnored) || path.includes("/.git/") || (doubtful && isIdle)) continue;
    observer.edits.push({ path, before: fingerprint(before), after: fingerprint(after), at, isByCommand });
  }
}

function fingerprint(state: State): string {
  if (state.kind === "file") return `${state.id} ${state.mode}`;
  return state.kind === "unsaved" ? randomUUID() : JSON.stringify(state);
}

/** A change is surely the session's only if a command in the foreground could have made it. With none running, it is not. */
function attribute(changes: readonly Change[], running: ReadonlySet<Command>): Change[] {
  const commands = [...running].filter(({ inBackground }) => !inBackground);
  // By prefix, to take in a backup such as `sed -i.bak` makes, and upwards for the folders of `mkdir -p`.
  const reaches = ({ targets }: Command, path: string): boolean =>
    targets?.some((target) => path.startsWith(target) || isInside(target, path)) ?? true;
  return (running.size > 0 ? changes : []).map((change) =>
    commands.some((command) => reaches(command, change.path)) ? change : { ...change, doubtful: true },
  );
}

function openCheckout({ host }: Family, store: Store, root: string): Checkout {
  const checkout = { root, scannedAt: Date.now(), scanMs: 0, freshUntil: 0, running: new Set<Command>() };
  if (isInside(followLinks(host.paths.home), root)) return { ...checkout, tree: "this folder holds your whole home" };
  const tracked = (offer?: Offer): Promise<Iterable<string>> => trackedFiles(host, root, offer);
  const own = [host.paths.state, host.paths.agent].map((path) => followLinks(path));
  return {
    ...checkout,
    tree: createTree(store, {
      root,
      tracked,
      lender: openLender(host, root),
      excluded: [...own, join(root, ".claude/worktrees")],
    }),
  };
}

/** At least those that a rule ignores. git cannot pick them out inside submodules, and then lists all. */
async function trackedFiles(host: Host, root: string, offer: Offer | undefined): Promise<Iterable<string>> {
  if (!existsSync(join(root, ".git"))) return [];
  const hasSubmodules = existsSync(join(root, ".gitmodules"));
  if (offer && !hasSubmodules) return offer.blobs.keys();
  const which = hasSubmodules
    ? ["--recurse-submodules"]
    : ["--ignored", "--exclude-standard", "--exclude=node_modules"];
  const { stdout } = await git(host, ["ls-files", "-z", "--cached", ...which], { cwd: root, maxOutputBytes: 2 ** 28 });
  return stdout.split("\0").flatMap((path) => (path ? join(root, path) : []));
}
