import * as fs from "node:fs";
import type { Store } from "./store.ts";

/** Why there is no copy of a file. */
export type Omission = "ignored" | "large" | "unreadable" | "full" | "linked";

/** What stands at a path. `mode` is the permission bits, and `id` an object of the store. */
export type State =
  | { readonly kind: "absent" }
  | { readonly kind: "file"; readonly id: string; readonly mode: number }
  | { readonly kind: "link"; readonly target: string }
  | { readonly kind: "folder"; readonly mode: number }
  | { readonly kind: "unsaved"; readonly why: Omission };

export interface Change {
  /** Absolute, with no link among its folders. */
  readonly path: string;
  readonly before: State;
  readonly after: State;
  /** Someone else may have made it. */
  readonly doubtful?: boolean;
  /** The file came from somewhere that a rewind does not put it back to. */
  readonly movedIn?: boolean;
}

export const ABSENT: State = { kind: "absent" };

export function unsaved(why: Omission): State {
  return { kind: "unsaved", why };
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

/** Saves what stands at a path, without following a link there. */
export function capture(store: Store, path: string, stats = statOf(path)): State {
  if (!stats) return ABSENT;
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: "folder", mode };
  if (stats.size > store.limits.fileBytes) return unsaved("large");
  let bytes: Buffer;
  try {
    if (stats.isSymbolicLink()) return { kind: "link", target: fs.readlinkSync(path) };
    if (!stats.isFile()) return unsaved("unreadable");
    bytes = fs.readFileSync(path);
  } catch {
    return unsaved("unreadable");
  }
  const id = store.save(bytes);
  return id ? { kind: "file", id, mode } : unsaved("full");
}
