import * as fs from "node:fs";
import type { Store } from "./store.ts";

/** Why there is no copy of a file. */
export type Omission = "ignored" | "large" | "unreadable" | "full" | "disk" | "many" | "remade" | "lent" | "linked";

/** What stands at a path. `mode` is the permission bits, and `id` an object of the store. */
export type State =
  | { readonly kind: "absent" }
  /** With a `size` it is a large file, whose id names it among the store's whole files. Those may lack it. */
  | { readonly kind: "file"; readonly id: string; readonly mode: number; readonly size?: number }
  | { readonly kind: "link"; readonly target: string }
  | { readonly kind: "folder"; readonly mode: number }
  /** An entry of git's stash. `below` are the older ones, and `pack` is an object of the store with its content. */
  | {
      readonly kind: "stash";
      readonly commit: string;
      readonly message: string;
      readonly below: readonly string[];
      readonly pack?: string;
    }
  | { readonly kind: "unsaved"; readonly why: Omission; readonly size?: number };

export interface Change {
  /** Absolute, with no link among its folders. */
  readonly path: string;
  readonly before: State;
  readonly after: State;
  /** Someone else may have made it. */
  readonly doubtful?: boolean;
  /** The file came from somewhere that a rewind does not put it back to. */
  readonly movedIn?: boolean;
  /** The path that the file was copied or moved from. */
  readonly from?: string;
  /** If it has changed again since, it is left alone without a word. */
  readonly minor?: boolean;
}

export const ABSENT: State = { kind: "absent" };

export function unsaved(why: Omission, stats?: fs.Stats): State {
  return { kind: "unsaved", why, ...(stats?.isFile() && { size: stats.size }) };
}

/** Why the store cannot bring a state back, if it never could. */
export function omissionOf(store: Store, state: State): Omission | undefined {
  if (state.kind === "unsaved") return state.why;
  return state.kind === "file" && state.size !== undefined && !store.whole.has(state.id) ? "large" : undefined;
}

/** What a state holds, as a diff shows it. Undefined if there is no copy. */
export function bytesOf(store: Store, state: State): Buffer | undefined {
  if (state.kind === "file") return store.load(state.id);
  if (state.kind === "link") return Buffer.from(`link to ${state.target}\n`);
  return state.kind === "unsaved" ? undefined : Buffer.alloc(0);
}

export function isFileLike({ kind }: State): boolean {
  return kind === "file" || kind === "link" || kind === "unsaved";
}

export function isIgnored(state: State): boolean {
  return state.kind === "unsaved" && state.why === "ignored";
}

/** False when either is unsaved, since nothing is known of its bytes. */
export function isSame(a: State, b: State): boolean {
  switch (a.kind) {
    case "absent":
      return b.kind === "absent";
    case "file":
      return b.kind === "file" && a.id === b.id && a.mode === b.mode;
    case "link":
      return b.kind === "link" && a.target === b.target;
    case "folder":
      return b.kind === "folder" && a.mode === b.mode;
    case "stash":
      return b.kind === "stash" && a.commit === b.commit;
    case "unsaved":
      return false;
  }
}

const QUIET = { throwIfNoEntry: false } as const;

export function statOf(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(path, QUIET);
  } catch {
    return undefined; // Below a file, or in a folder that may not be entered.
  }
}

/** Saves what stands at a path, without following a link there. A large file is only identified. */
export function capture(store: Store, path: string, stats = statOf(path)): State {
  if (!stats) return ABSENT;
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: "folder", mode };
  let bytes: Buffer;
  try {
    if (stats.isSymbolicLink()) return { kind: "link", target: fs.readlinkSync(path) };
    if (!stats.isFile()) return unsaved("unreadable");
    if (stats.size > store.limits.fileBytes) {
      return { kind: "file", id: store.whole.identify(path), mode, size: stats.size };
    }
    bytes = fs.readFileSync(path);
  } catch {
    return unsaved("unreadable");
  }
  const id = store.save(bytes);
  return id ? { kind: "file", id, mode } : unsaved("full");
}
