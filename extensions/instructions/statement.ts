import type { TrustItem } from "#core/config/trust";
import type { Core } from "#core/core";
import { noticeTexts } from "#core/notices";
import { type Setup, toItem } from "./access.ts";
import { blocksIn, bodyOf, isImport, toBlock, toWithdrawal } from "./blocks.ts";
import { type Library, openLibrary, problemsOf } from "./library.ts";
import type { Instructions, Loaded } from "./load.ts";
import { loadMemory, memoryIndex } from "./memory.ts";

const OPENING =
  "Instructions from the user's and the project's files. Follow them over your defaults. Where two disagree the later wins, and ONECODE.md over all others.";
const MORE = "More instructions, for the files that you are working on:";
const CHANGED = "These instruction files are new, or replace what you were given before:";

export interface Statement {
  /** Notes paths that the model has read or written. */
  touch(paths: readonly string[]): void;
  /** Reads the files again at the next chance, and tells the model what has changed. */
  refresh(): void;
  /** The imports and links to outside the project that it has met and left out. */
  unapproved(): TrustItem[];
}

/** Keeps the model told of every instruction file that applies: each once, and all again after a compaction. */
export function stateInstructions(core: Core, setup: () => Setup): Statement {
  const { pi, family, session, notices, profile } = core;
  /** The block that the model has for each file. Undefined until it has been read back from the conversation. */
  let told: Map<string, string> | undefined;
  let open: { library: Library; cwd: string } | undefined;
  const touched: string[] = [];
  const unapproved = new Map<string, TrustItem>();

  function warnAbout(loaded: Loaded): void {
    if (profile.kind !== "main") return;
    for (const { reach } of loaded.skipped) if (reach) unapproved.set(`${reach.from}\0${reach.to}`, toItem(reach));
    for (const { message, fix } of problemsOf(loaded)) family.warnOnce(`${message} ${fix}`);
  }

  /** From the disk: what holds from the start, and those of `earlier` that came with a touched path. */
  function readAll(earlier: ReadonlyMap<string, string>): Instructions[] {
    const cwd = session.cwd();
    const library = openLibrary(setup(), cwd);
    open = { library, cwd };
    warnAbout(library);
    // Of the children, only a fork has it: with the rest of its parent's conversation.
    const hasMemory = profile.kind === "main" || earlier.has(memoryIndex(setup()) ?? "");
    const memory: Loaded = hasMemory ? loadMemory(setup()) : { files: [], skipped: [] };
    warnAbout(memory);
    const starting = new Set(library.found().map(({ file }) => file));
    const nested = [...earlier].flatMap(([file, block]) => (starting.has(file) || isImport(block) ? [] : file));
    const again = library.forPaths(nested);
    warnAbout(again);
    const later = [...again.files, ...library.found().filter(({ file }) => earlier.has(file))];
    const all = [...memory.files, ...library.files, ...later];
    return all.toSorted((a, b) => Number(a.kind === "onecode") - Number(b.kind === "onecode"));
  }

  /** Records the files as told, and gives the blocks of those that the model lacks. */
  function unsaid(known: Map<string, string>, files: readonly Instructions[]): string[] {
    const once = Map.groupBy(files, ({ file }) => file);
    return [...once].flatMap(([file, [first]]) => {
      const [before, block] = [known.get(file), first ? toBlock(first) : ""];
      known.set(file, block);
      return before !== undefined && bodyOf(before) === bodyOf(block) ? [] : block;
    });
  }

  function changes(known: Map<string, string>): string[] {
    // The copies in a worktree are no news.
    const copies = new Set(open && open.cwd !== session.cwd() ? [...known.values()].map(bodyOf) : []);
    const files = readAll(known);
    const holding = new Set(files.map(({ file }) => file));
    const bodies = new Set(copies.size > 0 ? files.map((one) => bodyOf(toBlock(one))) : []);
    const gone = [...known].filter(([file]) => !holding.has(file) && known.delete(file));
    return [
      ...gone.filter(([, block]) => !bodies.has(bodyOf(block))).map(([file]) => toWithdrawal(file)),
      ...unsaid(known, files).filter((block) => !copies.has(bodyOf(block))),
    ];
  }

  function forTouched(known: Map<string, string>, library: Library): string[] {
    const loaded = library.forPaths(touched.splice(0));
    warnAbout(loaded);
    return unsaid(known, loaded.files);
  }

  /** Has the folders read again whose imports the user has approved since. */
  function followApprovals(): void {
    for (const [key, item] of unapproved) {
      if (!family.isTrusted(item)) continue;
      unapproved.delete(key);
      touched.push(item.file);
      open = undefined;
    }
  }

  notices.standing("instructions", (_ctx, occasion) => {
    const files = readAll((occasion === "compaction" && told) || new Map());
    told = new Map();
    return section(OPENING, unsaid(told, files));
  });
  notices.poll((ctx) => {
    told ??= blocksIn(noticeTexts(ctx));
    followApprovals();
    const changed = open?.cwd === session.cwd() ? undefined : section(CHANGED, changes(told));
    const more = open && touched.length > 0 ? section(MORE, forTouched(told, open.library)) : undefined;
    return changed && more ? `${changed}\n\n${more}` : (changed ?? more);
  });
  pi.on("session_tree", () => {
    told = undefined;
    open = undefined;
  });

  return {
    unapproved: () => [...unapproved.values()],
    touch: (paths) => void touched.push(...paths),
    refresh() {
      open = undefined;
    },
  };
}

function section(heading: string, blocks: readonly string[]): string | undefined {
  return blocks.length > 0 ? [heading, ...blocks].join("\n") : undefined;
}
