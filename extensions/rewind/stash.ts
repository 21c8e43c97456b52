/** git's stash. An entry goes through a journal as a path of its own, `<repository>/.git/stash/<commit>`. */

import { dirname, join } from "node:path";
import { attempt } from "#core/errors";
import { gitNow } from "./repository.ts";
import { ABSENT, type Change, type State, statOf } from "./state.ts";
import type { Store } from "./store.ts";

type Stash = Extract<State, { kind: "stash" }>;

const listings = new Map<string, { stamp: string; entries: Stash[] }>();

/** The newest first. git is asked only when the files behind the stash have changed. */
export function stashesOf(repository: string): Stash[] {
  const files = ["logs/refs/stash", "reftable/tables.list"].flatMap((name) => statOf(join(repository, name)) ?? []);
  if (files.length === 0) return [];
  const stamp = files.map(({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`).join();
  const known = listings.get(repository);
  if (known?.stamp === stamp) return known.entries;
  const text = `${gitNow(repository, ["log", "--walk-reflogs", "--ignore-missing", "--format=%H %gs", "refs/stash", "--"])}`;
  const rows = [...text.matchAll(/^(\w+) (.*)$/gm)];
  const commits = rows.map(([, commit = ""]) => commit);
  const entries = rows.map(
    ([, commit = "", message = ""], index): Stash => ({
      kind: "stash",
      commit,
      message,
      below: commits.slice(index + 1),
    }),
  );
  listings.set(repository, { stamp, entries });
  return entries;
}

const repositoryAt = (path: string): string => dirname(dirname(path));
const commitAt = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** `known` is how the journal has the entry, which is with its copy. */
export function stashAt(path: string, known: State): State {
  return stashesOf(repositoryAt(path)).some(({ commit }) => commit === commitAt(path)) ? known : ABSENT;
}

/** Adds a copy of the objects that no branch or tag holds, since git deletes those in time. */
function packed(store: Store, repository: string, entry: Stash): Stash {
  try {
    const held = gitNow(repository, ["rev-parse", "--not", "--branches", "--tags", "--remotes"]);
    const pack = gitNow(repository, ["pack-objects", "--revs", "--stdout", "--quiet"], `${entry.commit}\n${held}`);
    return { ...entry, pack: store.save(pack) };
  } catch {
    return entry; // It can come back for as long as git has it.
  }
}

/** Returns what has come and gone since it was last asked. `mayPrune`: git may delete a dropped entry at once. */
export function watchStashes(store: Store, repository: string, mayPrune: boolean): () => Change[] {
  // Stashes that cannot be listed are of no use to a command either.
  const readable = (): Stash[] | undefined => attempt(() => stashesOf(repository));
  let earlier = (readable() ?? []).map((entry) => (mayPrune ? packed(store, repository, entry) : entry));
  const pathOf = ({ commit }: Stash): string => join(repository, "stash", commit);
  const without = (entries: Stash[], others: Stash[]): Stash[] =>
    entries.filter(({ commit }) => !others.some((other) => other.commit === commit));
  return () => {
    // A repository that is removed or broken comes back as files, stash and all.
    const now = statOf(repository) && readable();
    if (!now) return [];
    const [dropped, added] = [without(earlier, now), without(now, earlier)];
    earlier = now;
    return [
      ...dropped.map((entry) => {
        const before = entry.pack ? entry : packed(store, repository, entry);
        return { path: pathOf(entry), before, after: ABSENT };
      }),
      ...added.map((entry) => ({ path: pathOf(entry), before: ABSENT, after: entry })),
    ];
  };
}

function dropAt(repository: string, index: number): void {
  if (stashesOf(repository).length === 1) gitNow(repository, ["update-ref", "-d", "refs/stash"]);
  else gitNow(repository, ["reflog", "delete", "--updateref", "--rewrite", `refs/stash@{${index}}`]);
}

export function dropStash(path: string): void {
  const repository = repositoryAt(path);
  const index = stashesOf(repository).findIndex(({ commit }) => commit === commitAt(path));
  if (index >= 0) dropAt(repository, index);
}

/** Puts an entry back in its old place. git adds only at the top, so those above it are added again and then dropped. */
export function putStash(store: Store, path: string, entry: Stash): void {
  const repository = repositoryAt(path);
  const pack = entry.pack && store.load(entry.pack);
  if (pack) gitNow(repository, ["unpack-objects", "-q"], pack);
  const present = stashesOf(repository);
  const place = present.findIndex(({ commit }) => entry.below.includes(commit));
  const above = place < 0 ? present : present.slice(0, place);
  for (const { commit, message } of [entry, ...above.toReversed()]) {
    gitNow(repository, ["update-ref", "--create-reflog", "-m", message || "stash", "refs/stash", commit]);
  }
  for (const _ of above) dropAt(repository, above.length + 1);
}
