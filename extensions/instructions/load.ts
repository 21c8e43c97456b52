import { dirname, resolve } from "node:path";
import { loadMarkdown } from "#core/config/markdown";
import { readConfigText } from "#core/config/text-file";
import { errorMessage } from "#core/errors";
import { expandHome, followLinks, isFile, isInside, isPresent } from "#core/paths";
import { importsOf, withoutComments } from "./markdown.ts";
import type { Kind, Place } from "./places.ts";

const MAX_HOPS = 4;
const MAX_FILE_LENGTH = 1024 * 1024;

export interface Instructions {
  readonly file: string;
  readonly kind: Kind;
  readonly text: string;
  readonly importedBy?: string;
  /** Present when they hold only for some files: globs, and the folder where those start. */
  readonly scope?: { readonly globs: readonly string[]; readonly base: string };
}

/** A project's file that imports, or is a link to, something outside the project. */
export interface Reach {
  readonly from: string;
  /** With every link followed. */
  readonly to: string;
}

export interface Skipped {
  readonly file: string;
  /** `excluded` is what the user asked for; the others deserve a warning. */
  readonly cause: "excluded" | "denied" | "unapproved" | "unreadable";
  readonly reason: string;
  /** With `unapproved`: what an approval would be for. */
  readonly reach?: Reach;
}

export interface Loaded {
  readonly files: Instructions[];
  readonly skipped: Skipped[];
}

export interface LoadRules {
  readonly home: string;
  readonly root: string;
  isExcluded(file: string): boolean;
  /** Whether a Read rule keeps the model from this file. */
  isDenied(file: string): boolean;
  isApproved(reach: Reach): boolean;
}

type Origin = Pick<Instructions, "importedBy" | "scope"> & { readonly place: Place; readonly hops: number };

/** Gives a function that reads places with their imports. It gives each file once over all its calls, and never throws. */
export function createLoader(rules: LoadRules): (places: readonly Place[]) => Loaded {
  /** Real paths, with their scope if they have one: a file given for some paths may be needed again for others. */
  const seen = new Set<string>();
  let loaded: Loaded;

  function skip(file: string, cause: Skipped["cause"], reason: string, reach?: Reach): false {
    loaded.skipped.push({ file, cause, reason, reach });
    return false;
  }

  function admits(file: string, real: string, { place, importedBy }: Pick<Origin, "place" | "importedBy">): boolean {
    if (place.kind !== "managed" && rules.isExcluded(file)) return skip(file, "excluded", "claudeMdExcludes lists it");
    if (!importedBy && real === file) return true;
    if ((importedBy || place.folder) && (rules.isDenied(file) || rules.isDenied(real))) {
      return skip(file, "denied", "the permission rules do not let the model read it");
    }
    if (!place.folder) return true;
    // A folder above the project is its own boundary.
    const boundary = followLinks(isInside(place.folder, rules.root) ? rules.root : place.folder);
    const reach = { from: importedBy ?? file, to: real };
    if (isInside(real, boundary) || rules.isApproved(reach)) return true;
    return skip(
      file,
      "unapproved",
      `${importedBy ? `${importedBy} imports it from` : "it leads"} outside the project`,
      reach,
    );
  }

  function add(file: string, real: string, body: string, origin: Origin): void {
    const { place, hops, importedBy, scope } = origin;
    if (body.length > MAX_FILE_LENGTH) return void skip(file, "unreadable", "it is larger than 1 MB");
    seen.add(scope ? `${real}\0${scope.base}\0${scope.globs}` : real);
    const text = withoutComments(body);
    if (text) loaded.files.push({ file, kind: place.kind, text, importedBy, scope });
    for (const spellings of importsOf(text)) {
      const paths = spellings.map((path) => resolve(dirname(real), expandHome(path, rules.home)));
      const path = paths.find(isFile);
      if (path) read(path, { place, hops: hops + 1, importedBy: file, scope });
    }
  }

  function read(file: string, origin: Origin): void {
    const { scope, hops } = origin;
    const real = followLinks(file);
    if (seen.has(real) || (scope && seen.has(`${real}\0${scope.base}\0${scope.globs}`))) return;
    if (hops > MAX_HOPS) return void skip(file, "unreadable", `imports go only ${MAX_HOPS} deep`);
    if (!admits(file, real, origin)) return;
    try {
      const text = readConfigText(file);
      if (text === undefined) throw new Error("it is a link that leads nowhere");
      if (text.includes("\0")) throw new Error("it is not text");
      add(file, real, text.trim(), origin);
    } catch (error) {
      skip(file, "unreadable", errorMessage(error));
    }
  }

  function readRules(place: Place): void {
    const { resources, findings } = loadMarkdown(place.path, { area: "instructions" });
    for (const { message } of findings) skip(place.path, "unreadable", message.replace(/\.$/, ""));
    for (const { file, real, frontmatter, body } of resources) {
      if (seen.has(real) || !admits(file, real, { place })) continue;
      const globs = frontmatter.list("paths")?.filter(Boolean) ?? [];
      const isScoped = globs.length > 0 && !globs.includes("**");
      add(file, real, body, {
        place,
        hops: 0,
        scope: isScoped ? { globs, base: place.folder ?? rules.root } : undefined,
      });
    }
  }

  return (places) => {
    loaded = { files: [], skipped: [] };
    for (const place of places.filter(({ path }) => isPresent(path))) {
      if (place.isRules) readRules(place);
      else read(place.path, { place, hops: 0 });
    }
    // A file that lay too deep on one path may have been reached on another.
    const given = new Set(loaded.files.map(({ file }) => file));
    return { files: loaded.files, skipped: loaded.skipped.filter(({ file }) => !given.has(file)) };
  };
}
