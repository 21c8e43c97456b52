import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import { git } from "#core/git";
import { findProjectRoot, followLinks, isInside } from "#core/paths";
import { record, storeFolder } from "./journal.ts";
import { limitsOf } from "./settings.ts";
import { type Change, capture, isSame, statOf, unsaved } from "./state.ts";
import { openStore, type Store } from "./store.ts";
import { createTree, MAX_ENTRIES, MAX_TREE_MB, type Tree } from "./tree.ts";

/** Ends the watch on a call, and records what it changed. */
export type Finish = (outlives?: Promise<unknown>) => Promise<void>;

/** Finds out what a family's calls change. A failure is a warning: it never costs the call. */
export interface Tracker {
  watchFile(cwd: string, path: string): Promise<Finish | undefined>;
  /** `targets` are all that the command can write, if that is known. It may go on until `outlives` settles. */
  watchCommand(cwd: string, targets: readonly string[] | undefined): Promise<Finish | undefined>;
  /** Records what running commands have changed so far. */
  catchUp(): Promise<void>;
  /** Takes note of changes that no command made. */
  adopt(paths: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

interface Command {
  readonly targets: readonly string[] | undefined;
  inBackground: boolean;
}

interface Checkout {
  readonly root: string;
  /** The tree, or why commands are not watched here. */
  tree: Tree | string;
  scannedAt: number;
  readonly running: Set<Command>;
}

const TOO_LARGE = `the project has over ${MAX_ENTRIES.toLocaleString("en")} files or ${MAX_TREE_MB} MB that are not ignored`;

export function createTracker(family: Family, journal: string): Tracker {
  const store = openStore(storeFolder(family.host.paths.state), limitsOf(family.settings));
  const checkouts = new Map<string, Checkout>();
  const { warn, inTurn } = createQueue(family);

  function note(kind: "tool" | "command", root: string, since: number, changes: Change[], unwatched?: string): void {
    record(journal, { kind, root, since, changes, unwatched });
    if (unwatched) warn(`/rewind covers only the file tools here, not shell commands, because ${unwatched}.`);
    if (changes.some(({ after }) => after.kind === "unsaved" && after.why === "full")) {
      warn('The store of /rewind is full, so some changes cannot be undone. Raise "rewind.maxStorageMb".');
    }
  }

  /** With `hasEnded`, even a command that changed nothing leaves a record: it may have had effects elsewhere. */
  async function scan(checkout: Checkout, hasEnded = false): Promise<void> {
    const { root, tree, running, scannedAt: since } = checkout;
    checkout.scannedAt = Date.now();
    const changes = typeof tree === "string" ? [] : await tree.scan();
    if (!changes) checkout.tree = TOO_LARGE;
    const ours = attribute(changes ?? [], running);
    const unwatched = typeof checkout.tree === "string" ? checkout.tree : undefined;
    if (hasEnded || ours.length > 0) note("command", root, since, ours, unwatched);
  }

  function refresh(paths: readonly string[], isByCommand: boolean): void {
    for (const { root, tree, running, scannedAt } of checkouts.values()) {
      if (typeof tree === "string" || running.size === 0) continue;
      const changes = paths.flatMap(tree.refresh);
      if (isByCommand && changes.length > 0) note("command", root, scannedAt, attribute(changes, running));
    }
  }

  function watchFile(root: string, named: string): Finish {
    const real = followLinks(named);
    const isLinkedOut = !isInside(real, root) && ancestry(named).some((folder) => followLinks(folder) === root);
    const paths = isLinkedOut ? [real] : [real, ...ancestry(real).filter((folder) => !statOf(folder))];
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
        if (changes.length > 0) note("tool", root, since, changes);
      });
  }

  async function watchCommand(root: string, command: Command): Promise<Finish> {
    for (const [known, { running }] of checkouts) if (running.size === 0 && !statOf(known)) checkouts.delete(known);
    const checkout = checkouts.get(root) ?? (await openCheckout(family, store, root));
    checkouts.set(root, checkout);
    await scan(checkout);
    checkout.running.add(command);
    const end = (): Promise<void> => inTurn(() => scan(checkout, true).finally(() => checkout.running.delete(command)));
    return async (outlives) => {
      if (!outlives) return end();
      await inTurn(() => scan(checkout, true));
      command.inBackground = true;
      void outlives.then(end);
    };
  }

  const catchUp = (): Promise<void> =>
    inTurn(async () => {
      for (const checkout of checkouts.values()) if (checkout.running.size > 0) await scan(checkout);
    });
  const rootOf = (cwd: string): string => followLinks(findProjectRoot(cwd));

  return {
    watchFile: (cwd, path) => inTurn(() => watchFile(rootOf(cwd), path)),
    watchCommand: (cwd, targets) => inTurn(() => watchCommand(rootOf(cwd), { targets, inBackground: false })),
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

interface Queue {
  /** Says each thing once. */
  warn(message: string): void;
  inTurn<T>(work: () => T | Promise<T>): Promise<T | undefined>;
}

function createQueue(family: Family): Queue {
  const said = new Set<string>();
  let last: Promise<unknown> = Promise.resolve();
  function warn(message: string): void {
    if (!said.has(message)) family.warn(message);
    said.add(message);
  }
  return {
    warn,
    inTurn(work) {
      const next = last.then(work).catch((error) => void warn(`/rewind could not keep a copy: ${errorMessage(error)}`));
      last = next;
      return next;
    },
  };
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

function ancestry(path: string): string[] {
  return dirname(path) === path ? [] : [dirname(path), ...ancestry(dirname(path))];
}

async function openCheckout({ host }: Family, store: Store, root: string): Promise<Checkout> {
  const checkout = { root, scannedAt: Date.now(), running: new Set<Command>() };
  if (isInside(followLinks(host.paths.home), root)) return { ...checkout, tree: "this folder holds your whole home" };
  const args = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard", "--exclude=node_modules"];
  const listed = existsSync(join(root, ".git")) ? (await git(host, args, { cwd: root })).stdout : "";
  const tracked = listed.split("\0").flatMap((path) => (path ? join(root, path) : []));
  const own = [host.paths.state, host.paths.agent].map((path) => followLinks(path));
  return {
    ...checkout,
    tree: createTree(store, { root, tracked, excluded: [...own, join(root, ".claude/worktrees")] }),
  };
}
