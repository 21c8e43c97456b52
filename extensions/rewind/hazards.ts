import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Host } from "#core/host";
import { findProjectRoot, followLinks, isFolder, isInside, namesIn } from "#core/paths";
import { createProbe, type Probe } from "#core/probe";
import { type Act, actsOf, isCompressor, type Verb } from "#core/shell/acts";
import { effectsOf, isDevice } from "#core/shell/effects";
import { readGitCall } from "#core/shell/git";
import { expandGlob } from "#core/shell/glob";
import { listingOfFind } from "#core/shell/listing";
import { type Command, type Listing, type ShellLine, UNKNOWN, type Word } from "#core/shell/types";
import { literalWord } from "#core/shell/words";
import { type Candidates, candidatesIn } from "./candidates.ts";
import { gitActs } from "./git-acts.ts";
import { statOf } from "./state.ts";

const ALLOWANCE_MS = 10_000;
/** The part of the allowance that guesses may use, so that what is certain still has time. */
const GUESSING_MS = 2000;
const MAX_MATCHES = 200_000;

export interface Hazard {
  /** Absolute, with no link among its folders. */
  readonly path: string;
  /** What is in a folder is meant too. */
  readonly deep: boolean;
  /** A hard link will not do, as when its bytes may be written. */
  readonly inPlace: boolean;
  /** False where the bytes live on, as after a move or an append. */
  readonly destroys: boolean;
  /** The file or folder that is copied or moved here. */
  readonly from?: string;
}

export interface Scene {
  readonly host: Host;
  readonly root: string;
  /** Before approval git compares no files in another repository, since that runs the filters which it configures. */
  readonly isApproved: boolean;
}

const VERBS: Readonly<Record<Verb, Omit<Hazard, "path">>> = {
  remove: { deep: true, inPlace: false, destroys: true },
  consume: { deep: true, inPlace: true, destroys: true },
  replace: { deep: false, inPlace: false, destroys: true },
  move: { deep: true, inPlace: false, destroys: false },
  overwrite: { deep: false, inPlace: true, destroys: true },
  amend: { deep: false, inPlace: true, destroys: false },
};

export async function hazardsOf({ commands }: ShellLine, scene: Scene): Promise<Hazard[]> {
  const probe = createProbe(ALLOWANCE_MS);
  const found: Hazard[][] = [];
  // An unknown name in a line that makes a temporary file is nearly always that file's.
  const guesses = scene.isApproved && !commands.some(({ program }) => program === "mktemp");
  const hasOddGlobs = commands.some(({ program }) => program === "shopt");
  let brief: Probe | undefined;
  const candidates = candidatesIn(commands, scene.host.paths.home, (listing, cwd) => {
    brief ??= createProbe(GUESSING_MS);
    return runListing(listing, cwd, brief);
  });
  for (const [index, command] of commands.entries()) {
    const context = { ...scene, guesses, candidates, later: commands.slice(index + 1) };
    const doubts = guesses && hasOddGlobs ? widenedGlobs(command) : [];
    const own = command.cwds.map((cwd) => doubts.flatMap((act) => guess(act, cwd, scene.root)));
    for (const cwd of command.cwds) own.push(await hazardsIn(command, cwd, context, probe));
    found.push(own.flat());
  }
  const isOpaque = commands.map((command) => !command.transparent && effectsOf(command).kind === "unknown");
  const compresses = commands.some(({ program }) => isCompressor(program));
  return found.flatMap((own, index) => {
    // An unknown program may write into a file before it is removed, or after it has been moved.
    const mayBeWritten = isOpaque.slice(0, index).includes(true);
    const isMove = own.some(({ deep, destroys }) => deep && !destroys);
    const later = isMove ? fateOfMoved(found.slice(index), isOpaque.slice(index + 1).includes(true)) : undefined;
    return own.map((hazard) => {
      const fate = hazard.deep && !hazard.destroys ? later : undefined;
      const inPlace = hazard.inPlace || mayBeWritten || compresses || fate?.inPlace === true;
      return { ...hazard, inPlace, destroys: hazard.destroys || fate?.destroys === true };
    });
  });
}

/** What the commands after a move do to the places where things arrive. */
function fateOfMoved(commands: readonly Hazard[][], isOpaque: boolean): Pick<Hazard, "inPlace" | "destroys"> {
  const arrivals: string[] = [];
  const fate = { inPlace: isOpaque, destroys: false };
  for (const hazards of commands) {
    for (const { path, deep, inPlace, destroys } of hazards) {
      if (!arrivals.some((arrival) => isInside(path, arrival) || (deep && isInside(arrival, path)))) continue;
      fate.inPlace ||= inPlace;
      fate.destroys ||= destroys;
    }
    for (const { path, from } of hazards) if (from) arrivals.push(path);
  }
  return fate;
}

interface Context extends Scene {
  readonly guesses: boolean;
  readonly candidates: Candidates;
  /** The line's commands after this one. */
  readonly later: readonly Command[];
}

async function hazardsIn(written: Command, cwd: string, scene: Context, probe: Probe): Promise<Hazard[]> {
  const mayAskGit = (folder: string): boolean =>
    scene.isApproved || findProjectRoot(followLinks(folder)) === scene.root;
  const list = (listing: Listing): string[] | undefined => {
    const folders = readGitCall(listing.source)?.directories ?? [];
    return folders.every(mayAskGit) ? runListing(listing, cwd, probe) : undefined;
  };
  const expand = (word: Word): Word[] => {
    const listed = word.listing && list(word.listing);
    if (!listed) return expandGlob(word, cwd, MAX_MATCHES);
    return listed.map((name) => literalWord(word.shape.replaceAll(UNKNOWN, () => name)));
  };
  const redirected = written.redirects.flatMap(({ kind, target, appends }) =>
    kind === "write" ? expand(target).map((word): Act => ({ verb: appends ? "amend" : "overwrite", word })) : [],
  );

  async function ownActs(): Promise<Act[]> {
    if (written.transparent || effectsOf(written).kind === "reads") return [];
    if (written.program === "find" && written.words.some(({ shape }) => shape === "-delete")) {
      const listing = listingOfFind(written);
      const listed = listing && list(listing);
      if (listed) return listed.map((name) => ({ verb: "replace", word: literalWord(name) }));
    }
    const command = { ...written, words: written.words.flatMap(expand), cwds: [cwd] };
    const git = readGitCall(command);
    const folder = git?.directories?.[0];
    if (!git) return actsOf(command, cwd, probe);
    if (!folder) return git.subcommand?.value === "clean" ? [removalFrom("")] : [];
    return gitActs(git, folder, { host: scene.host, probe, mayCompare: mayAskGit(folder), later: scene.later });
  }

  const acts = [...redirected, ...(await ownActs())];
  const guessed = (act: Act): Hazard[] =>
    written.cwdKnown ? guess(act, cwd, scene.root) : guessFolder(act, scene.root);
  const guesses = scene.guesses ? acts.flatMap(guessed) : [];
  const all = [...acts, ...varyingTarget(written).flatMap((act) => expand(act.word).map((word) => ({ ...act, word })))];
  const doubted = all.filter(({ verb }) => scene.guesses || (scene.isApproved && !VERBS[verb].deep));
  const named = doubted.flatMap((act) => guessByName(act, cwd, scene));
  return [...guesses, ...named, ...all.flatMap((act) => locate(act, written.cwdKnown ? cwd : undefined))];
}

/** The target of a copy or move that is another file in each round, as in a loop or under `find -exec`. */
function varyingTarget({ program = "", words }: Command): Act[] {
  const word = words.at(-1);
  const isOther = words.some(({ shape }) => /^-(?:[a-zA-Z]*[tn]|-target|-no-clobber)/.test(shape));
  if (!word || !/^(?:cp|mv|install|ln)$/.test(program) || isOther) return [];
  const varies = word.value === undefined ? !(word.listing && word.splits) : word.glob && word.text.includes("$");
  return varies ? [{ verb: program === "cp" ? "overwrite" : "replace", word }] : [];
}

/** For an act on an unknown name: each name in the line that it may be. They are kept, but no loss is claimed. */
function guessByName({ verb, word }: Act, cwd: string, { candidates, host, root }: Context): Hazard[] {
  if (word.value !== undefined || word.numeric) return [];
  const holdsAll = (path: string): boolean => isInside(root, path) || isInside(followLinks(host.paths.home), path);
  return candidates(word, cwd)
    .flatMap((filled) => locate({ verb, word: filled }, cwd))
    .filter(({ path }) => !holdsAll(path) && statOf(path))
    .map((hazard) => ({ ...hazard, destroys: false }));
}

/** The removal of a name of which only the start is known. */
function removalFrom(start: string): Act {
  return { verb: "remove", word: { text: start, value: undefined, shape: start + UNKNOWN } };
}

/** After `shopt`, a glob may match hidden names and deeper ones. */
function widenedGlobs(command: Command): Act[] {
  return effectsOf(command).writes.flatMap(({ glob, shape }) =>
    glob ? removalFrom(shape.replace(/[*?[].*/s, "")) : [],
  );
}

/** For an act in an unknown folder, as after `cd "$(…)"` or under `find -execdir`: most likely it is in the project. */
function guessFolder(act: Act, root: string): Hazard[] {
  if (isAbsolute(act.word.shape)) return guess(act, root, root);
  return VERBS[act.verb].inPlace ? locate(act, root) : guess(removalFrom(""), root, root);
}

/** For the removal of a name that is known only when it runs: the folder of the project that the name starts in. */
function guess({ verb, word }: Act, cwd: string, root: string): Hazard[] {
  if (word.value !== undefined || VERBS[verb].inPlace) return [];
  const path = followLinks(resolve(cwd, word.shape.split(UNKNOWN)[0]?.replace(/[^/]*$/, "") ?? ""));
  if (!isInside(path, root)) return [];
  return namesIn(path).flatMap((name) => (name === ".git" ? [] : { ...VERBS.move, path: join(path, name) }));
}

function runListing({ stages, exact }: Listing, cwd: string, probe: Probe): string[] | undefined {
  let output: string | undefined;
  for (const words of stages) {
    const argv = words.flatMap((word) => expandGlob(word, cwd, MAX_MATCHES)).map(({ shape }) => shape);
    output = argv.includes(UNKNOWN) ? undefined : probe.run(argv, cwd, output)?.output;
    if (!output) return output === undefined ? undefined : [];
  }
  const lines = output?.split(exact ? "\0" : /[\0\n]/) ?? [];
  // Whether a line is split at its blanks depends on who reads it.
  return [...new Set(exact ? lines : lines.flatMap((line) => [line, ...line.split(/\s+/)]))].filter(Boolean);
}

function locate({ verb, word, from }: Act, cwd: string | undefined): Hazard[] {
  const named = absolute(word, cwd);
  if (named === undefined || isDevice(word)) return [];
  const { inPlace } = VERBS[verb];
  const path = entryAt(named, inPlace);
  const source = from && absolute(from, cwd);
  return source ? mirrored(entryAt(source, false), path, verb) : [{ ...VERBS[verb], path }];
}

function absolute({ value }: Word, cwd: string | undefined): string | undefined {
  if (!value) return undefined;
  return isAbsolute(value) ? value : cwd && `${cwd}/${value}`;
}

/** A write goes through a link, and so does a path that ends in a slash. Anything else acts on the link itself. */
function entryAt(path: string, follows: boolean): string {
  return follows || /\/\.{0,2}$/.test(path) ? followLinks(path) : join(followLinks(dirname(path)), basename(path));
}

/** A folder that is copied into another overwrites only the names that both have. */
function mirrored(from: string, path: string, verb: Verb): Hazard[] {
  if (!isFolder(from) || !statOf(path)?.isDirectory()) return [{ ...VERBS[verb], path, from }];
  const inner = namesIn(from).flatMap((name) =>
    mirrored(join(from, name), entryAt(join(path, name), VERBS[verb].inPlace), verb),
  );
  return [{ ...VERBS.amend, path }, ...inner];
}
