import { isAbsolute, resolve } from "node:path";
import { followLinks, isFolder } from "#core/paths";
import { hasOption, names, readArguments } from "./options.ts";
import { type Command, type ShellStart, UNKNOWN, type Word } from "./types.ts";
import { literalWord } from "./words.ts";

const MAX_DIRECTORIES = 8;
const MAX_VARIABLES = 200;
/** Among `changed`, the directory. No variable has this name. */
const DIRECTORY = ".";
const UNSET: Word = { text: "", value: undefined, shape: UNKNOWN };
const SETS_VARIABLES = names("read unset mapfile readarray getopts let wait export declare typeset local readonly");
const REMOVES_DIRECTORIES = names("rm rmdir mv chmod");

/** What is known about the shell at one point of a line. */
export interface State {
  readonly cwds: readonly string[];
  readonly cwdKnown: boolean;
  readonly variables: ReadonlyMap<string, Word>;
  /** What has been set since the innermost loop began. */
  readonly changed: ReadonlySet<string>;
  /** False once something has happened after which an assignment need not mean what it says. */
  readonly tracking: boolean;
  /** False once a directory that exists now may be gone. */
  readonly diskAsSeen: boolean;
  /** One for the whole line. Following a change of directory looks at the disk. */
  readonly disk: { wasConsulted: boolean };
}

/** The state after a command, by its exit status. */
export interface Outcome {
  readonly ok: State;
  readonly failed: State;
}

export function startState({ cwd, home }: ShellStart): State {
  const variables = new Map([["HOME", literalWord(home)]]);
  const disk = { wasConsulted: false };
  return { cwds: [cwd], cwdKnown: true, variables, changed: new Set(), tracking: true, diskAsSeen: true, disk };
}

export function either(state: State): Outcome {
  return { ok: state, failed: state };
}

/** What holds whichever of two ways the shell came. */
export function merge(a: State, b: State): State {
  if (a === b) return a;
  const cwds = [...new Set([...a.cwds, ...b.cwds])];
  const variables = new Map<string, Word>();
  for (const [name, word] of [...a.variables, ...b.variables]) {
    variables.set(name, a.variables.get(name) === b.variables.get(name) ? word : { ...UNSET, secret: word.secret });
  }
  return {
    // Each `cd` that may fail adds a deeper guess, and the nearest are the likeliest.
    cwds: cwds.length > MAX_DIRECTORIES ? cwds.sort((x, y) => x.length - y.length).slice(0, MAX_DIRECTORIES) : cwds,
    cwdKnown: a.cwdKnown && b.cwdKnown && cwds.length <= MAX_DIRECTORIES,
    variables,
    changed: a.changed.union(b.changed),
    tracking: a.tracking && b.tracking,
    diskAsSeen: a.diskAsSeen && b.diskAsSeen,
    disk: a.disk,
  };
}

export function variable(state: State, name: string): Word | undefined {
  if (!state.tracking) return UNSET;
  const own = state.variables.get(name);
  const [cwd, other] = state.cwds;
  return !own && name === "PWD" && state.cwdKnown && cwd && !other ? literalWord(cwd) : own;
}

/** Without a value, the variable becomes unknown. */
export function assign(state: State, name: string, value: Word = UNSET): State {
  if (state.variables.size >= MAX_VARIABLES) return { ...state, tracking: false };
  // The shell overwrites these by itself.
  const kept = /^(?:_|REPLY|PWD|OLDPWD|BASH\w*)$/.test(name) ? UNSET : value;
  return { ...state, variables: new Map(state.variables).set(name, kept), changed: new Set(state.changed).add(name) };
}

/** `before`, less whatever one round of a loop changed on the way to `after`: true at any point of any round. */
export function unsettle(before: State, after: State): State {
  const tracking = before.tracking && after.tracking;
  let state: State = { ...before, tracking, diskAsSeen: before.diskAsSeen && after.diskAsSeen };
  for (const name of after.changed) state = name === DIRECTORY ? moveTo(state, UNSET) : assign(state, name);
  return state;
}

export function moveTo(state: State, target: Word): State {
  state.disk.wasConsulted = true;
  const changed = new Set(state.changed).add(DIRECTORY);
  const { value } = target;
  if (value === undefined || value === "-" || target.glob || state.variables.has("CDPATH")) {
    return { ...state, changed, cwdKnown: false };
  }
  // `cd` folds `..` as text, and follows the links instead when told to or when that fails.
  const places = state.cwds.flatMap((cwd) => {
    const folded = resolve(cwd, value);
    const followed = value.includes("..") && followLinks(isAbsolute(value) ? value : `${cwd}/${value}`);
    return followed && followed !== followLinks(folded) ? [folded, followed] : [folded];
  });
  const cwdKnown = (state.cwdKnown || isAbsolute(value)) && places.length <= MAX_DIRECTORIES;
  return { ...state, changed, cwds: [...new Set(places)].slice(0, MAX_DIRECTORIES), cwdKnown };
}

/** What a builtin does to the shell that runs it. */
export function afterCommand(state: State, { program = "", words }: Pick<Command, "program" | "words">): Outcome {
  const parsed = readArguments(words.slice(1), names(""));
  if (program === "cd" || program === "pushd" || program === "popd") {
    const [operand, extra] = parsed.operands;
    const plain = !extra && parsed.options.length === 0 && words[0]?.value === program;
    const target = program === "cd" ? (operand ?? variable(state, "HOME")) : operand;
    const ok = moveTo(state, plain && target && !target.shape.startsWith("+") ? target : UNSET);
    return { ok, failed: ok.cwdKnown && state.diskAsSeen && ok.cwds.every(isDirectory) ? ok : merge(state, ok) };
  }
  if (REMOVES_DIRECTORIES.has(program)) return either({ ...state, diskAsSeen: false });
  if (program === "source" || program === ".") {
    const assigned = [...state.variables.keys()].filter((name) => name !== "HOME");
    return either(assigned.reduce((next, name) => assign(next, name), state));
  }
  if (!SETS_VARIABLES.has(program) && !(program === "printf" && hasOption(parsed, "-v"))) return either(state);
  // Options such as `declare -n` and `-u` change what later assignments do, and `printf -vX` hides its variable.
  const plain = program === "read" || parsed.options.length === 0;
  const named = parsed.operands.map(({ shape }) => /^(\w+)(?:\+?=|$)/.exec(shape)?.[1]);
  if (!plain || program === "readonly" || (program !== "wait" && named.includes(undefined))) {
    return either({ ...state, tracking: false });
  }
  return either(named.reduce((next, name) => (name ? assign(next, name) : next), state));
}

function isDirectory(path: string): boolean {
  return isFolder(`${path}/.`); // With the dot, one that is closed to us is none: `cd` may fail there.
}
