import { basename } from "node:path";
import { namesIn } from "#core/paths";
import { isPlainAwkProgram } from "./awk.ts";
import { gitEffect, readGitCall } from "./git.ts";
import { type Arguments, hasOption, names, optionValues, readArguments } from "./options.ts";
import { HARMLESS_VARIABLES, PROGRAMS, type Program, REPORTS, STEERING_VARIABLE } from "./programs.ts";
import { isPlainSedScript } from "./sed.ts";
import { type Assignment, type Command, type ShellLine, UNKNOWN, type Word } from "./types.ts";
import { literalWord, sliceWord, unknownWord } from "./words.ts";
import { isKnownWriter } from "./writers.ts";

/** What one command does by itself. Its redirects, its assignments and the commands that it wraps are not counted. */
export interface Effects {
  /** `reads` and `edits` are proven, and touch only the files below. `writes` is known to change something. */
  readonly kind: "reads" | "edits" | "writes" | "unknown";
  readonly reads: readonly Word[];
  readonly writes: readonly Word[];
  /** Those of `writes` that go away with all that is in them. */
  readonly removes: readonly Word[];
  /** Those of `writes` that are written only if the target of a copy or a move is a directory. */
  readonly arrivals?: readonly Word[];
  /** Arguments of unknown purpose, any of which may name a file. */
  readonly others: readonly Word[];
}

const NOTHING: Effects = { kind: "reads", reads: [], writes: [], removes: [], others: [] };
export const GREP_RECURSES = "-r -R -d --recursive --dereference-recursive --directories";
const FIND_WRITES = names("-fprint -fprint0 -fprintf -fls");
const FIND_UNSAFE = names("-execdir -ok -okdir -files0-from -f");

export function effectsOf(command: Command): Effects {
  const [name, ...args] = command.words;
  if (!name) return NOTHING;
  const effects = programEffects(command, args);
  const proven = effects.kind === "reads" || effects.kind === "edits";
  if (!proven || (isOnPath(command) && !args.some((word) => word.secret))) return effects;
  return { ...effects, kind: effects.kind === "edits" ? "writes" : "unknown" };
}

/** Whether the program is the system's own, and not `./ls`. */
export function isOnPath({ words, program }: Command): boolean {
  return words[0]?.value?.replace(/^(?:\/usr)?\/bin\//, "") === program;
}

/** Whether an assignment cannot change what this or a later command runs. */
export function isHarmlessAssignment({ name, value }: Assignment, { words }: Command): boolean {
  if (HARMLESS_VARIABLES.has(name)) return /^[\w.,:=+/-]*$/.test(value.shape) && !/^\/|\.\./.test(value.shape);
  return words.length === 0 ? !STEERING_VARIABLE.test(name) : name === "IFS" && words[0]?.value === "read";
}

/** Streams and sinks, which are no files. */
export function isDevice({ shape }: Word): boolean {
  return /^\/dev\/(?:null|zero|u?random|stdin|stdout|stderr|fd\/(?:[012]|63))$/.test(shape);
}

/** Whether a line provably changes nothing. It may read anywhere. */
export function isReadOnly({ commands, obstacles }: ShellLine): boolean {
  return (
    obstacles.length === 0 &&
    commands.every(
      (command) =>
        command.redirects.every(({ kind, target }) => kind !== "write" || isDevice(target)) &&
        command.assignments.every((assignment) => isHarmlessAssignment(assignment, command)) &&
        (command.transparent ? isOnPath(command) : effectsOf(command).kind === "reads"),
    )
  );
}

function programEffects(command: Command, args: readonly Word[]): Effects {
  const { program = "" } = command;
  const unknown: Effects = { ...NOTHING, kind: "unknown", others: args };
  const known = PROGRAMS.get(program);
  if (known && (!program.endsWith("awk") || isPlainAwk(args))) return tabledEffects(command, known, args);
  if (program === "find") return findEffects(command, args);
  const git = readGitCall(command);
  if (git) {
    const kind = gitEffect(git);
    const parsed = readArguments(git.args, names("-m --message -e -S -G --grep --author --format --output"));
    const others = [
      ...parsed.operands,
      ...git.args.filter(({ shape }) => /^--(?!message|grep|format)\S+=/.test(shape)),
    ];
    const writes = optionValues(parsed, "--output");
    if (kind !== "reads") return { ...NOTHING, kind, writes, others };
    const files = git.subcommand?.value === "grep" && !hasOption(parsed, "-e -f") ? others.slice(1) : others;
    const attached = git.args.filter(({ shape }) => /^-\w*[fOX][/.]/.test(shape));
    const paths = [...files, ...attached].map(pathIn);
    // With these git reads the disk, links and all. Otherwise an operand is as likely to be a revision.
    const reads = hasOption(parsed, "--no-index --contents") ? paths : paths.filter(leavesDirectory);
    return { ...NOTHING, kind: mayHideOption(command, git.args) ? "unknown" : "reads", reads, others: files };
  }
  if (command.wraps.length > 0) return { ...unknown, others: command.transparent ? [] : ownArguments(command, args) };
  if (isHarmlessBuiltin(command, args) || REPORTS.test(command.words.map(({ shape }) => shape).join(" ")))
    return NOTHING;
  const shapes = args.map(({ shape }) => shape);
  if (!isKnownWriter(program, shapes)) return unknown;
  const outputs = program === "dd" ? args.filter(({ shape }) => shape.startsWith("of=")) : [];
  return { ...unknown, kind: "writes", writes: outputs.map((word) => sliceWord(word, 3)) };
}

/** Any other use of awk is as unknown as a script is. */
function isPlainAwk(args: readonly Word[]): boolean {
  const { options, operands } = readArguments(args, names("-F -v"), true);
  const [script, ...files] = operands;
  return (
    options.every(({ name }) => name === "-F" || name === "-v") &&
    script?.glob === undefined &&
    isPlainAwkProgram(script?.shape ?? UNKNOWN) &&
    // An operand such as `n=1` sets a variable, and an option's letter means nothing after the program.
    files.every(({ shape }) => !/^-.|^\w+=/.test(shape))
  );
}

function ownArguments({ wraps }: Command, args: readonly Word[]): Word[] {
  const handedOn = new Set(wraps.flatMap(({ words }) => words.slice(1)));
  return args.filter((word) => !handedOn.has(word));
}

function isHarmlessBuiltin(command: Command, args: readonly Word[]): boolean {
  const text = args.map(({ shape }) => shape).join(" ");
  switch (command.program) {
    case "command":
      return /^-[vV] /.test(text);
    case "set":
      return /^(?:[-+](?:[eux]*o (?:pipefail|errexit|nounset)|[eux]+)(?: |$))+$/.test(text);
    case "read":
      return /^(?:-r ?)?(?:\w+ ?)?(?: \w+)*$/.test(text) && !args.some(({ shape }) => STEERING_VARIABLE.test(shape));
    case "export":
      return (
        args.length > 0 &&
        args.every((word) => {
          const [name = ""] = word.shape.split("=");
          return isHarmlessAssignment({ name, value: sliceWord(word, name.length + 1) }, command);
        })
      );
    default:
      return false;
  }
}

/** The path in an operand, in `--option=path` or in `-fpath`. */
function pathIn(word: Word): Word {
  const option = /^--[^=]+=|^-\w+/.exec(word.shape);
  return option ? sliceWord(word, option[0].length) : word;
}

function leavesDirectory({ shape }: Word): boolean {
  return /^[/\0]|(?:^|\/)\.\.(?:\/|$)/.test(shape);
}

/**
 * Whether a word could turn out to be an option: an unknown one, or a glob where a file's name starts with a dash.
 * `takesFiles`: the names of a listing count as a glob's do.
 */
function mayHideOption({ cwds }: Command, args: readonly Word[], takesFiles = false): boolean {
  return args.some(({ value, shape, splits, numeric, glob, listing }) => {
    if (takesFiles && listing && !shape.startsWith("-")) return cwds.some(holdsDashedName);
    if (value === undefined) return !numeric && (splits || /^(?:-[^=]*)?\0/.test(shape));
    return glob !== undefined && /^[-*?[]/.test(glob) && cwds.some(holdsDashedName);
  });
}

function holdsDashedName(folder: string): boolean {
  return namesIn(folder).some((name) => name.startsWith("-"));
}

function tabledEffects(command: Command, program: Program, args: readonly Word[]): Effects {
  const { text = "", read = "", write = "", unsafe = "" } = program;
  const name = command.program ?? "";
  const valued = names(`${text} ${read} ${write}`);
  const parsed = readArguments(name === "jq" ? withoutJqValues(args) : args, valued);
  const stray = parsed.options.flatMap((option) => (option.value && !valued.has(option.name) ? [option.value] : []));
  const { scripts, ...files } = operandRoles(name, program, parsed);
  // `--exclude` is an option of its own, and not short for `--exclude-from`.
  const withFiles = { ...parsed, options: parsed.options.filter((option) => !names(text).has(option.name)) };
  const named = [...files.reads, ...optionValues(withFiles, read), ...stray.filter(leavesDirectory)];
  const writes = [...files.writes, ...optionValues(withFiles, write)];
  const searchesPipe = name === "rg" && command.upstream !== undefined && !hasOption(parsed, "-f --file --files");
  const recursive = name.endsWith("grep") ? hasOption(parsed, GREP_RECURSES) : program.here && !searchesPipe;
  const reads = recursive && files.reads.length === 0 ? [...named, literalWord(".")] : named;

  const steerable = unsafe !== "" || write !== "" || program.operands !== "text";
  // A listed name is checked only where it is read as a file.
  const takesFiles = writes.length === 0 && args.every((word) => !word.listing || reads.includes(word));
  const safe =
    !hasOption(parsed, unsafe) &&
    !(steerable && mayHideOption(command, args, takesFiles)) &&
    hasSafeOperands(name, parsed.operands, scripts, args);
  const edits = program.edits || (name === "sed" && writes.length > 0);
  const changes = edits || writes.length > 0;
  const kind = changes ? (edits && safe ? "edits" : "writes") : safe ? "reads" : "unknown";
  return { ...files, kind, reads, writes, others: safe ? [] : scripts };
}

type Roles = Pick<Effects, "reads" | "writes" | "removes" | "arrivals"> & { readonly scripts: readonly Word[] };

function operandRoles(name: string, program: Program, parsed: Arguments): Roles {
  const none: Roles = { reads: [], writes: [], removes: [], scripts: [] };
  const { operands } = parsed;
  switch (program.operands) {
    case "text":
      return none;
    case "read":
      if (name === "uniq") return { ...none, reads: operands.slice(0, 1), writes: operands.slice(1) };
      return { ...none, reads: name === "cd" && operands.length === 0 ? [unknownWord("~")] : operands };
    case "write":
      return { ...none, writes: operands };
    case "remove":
      return { ...none, writes: operands, removes: operands };
    case "script": {
      const inPlace = name === "sed" && hasOption(parsed, "-i --in-place");
      // BSD sed takes the suffix for backups as a word of its own, which is nearly always empty.
      const rest = inPlace && operands[0]?.shape === "" ? operands.slice(1) : operands;
      const given = hasOption(parsed, program.scriptBy ?? "");
      const scripts = given ? optionValues(parsed, "-e --expression") : rest.slice(0, 1);
      // A glob in the place of the pattern fills the places after it too.
      const files = given || rest[0]?.glob ? rest : rest.slice(1);
      return { ...none, scripts, reads: files, writes: inPlace ? files : [] };
    }
    case "copy":
    case "move": {
      const [folder] = optionValues(parsed, program.write ?? "");
      const sources = folder || operands.length < 2 ? operands : operands.slice(0, -1);
      const target = folder ?? (operands.length < 2 ? literalWord(".") : operands.at(-1)) ?? literalWord(".");
      const removes = program.operands === "move" ? sources : [];
      const arrivals = sources.map((source) => arrival(source, target));
      return { ...none, reads: sources, writes: [...removes, target, ...arrivals], removes, arrivals };
    }
  }
}

/** Where `source` lands if `target` is a directory. */
function arrival(source: Word, target: Word): Word {
  const shape = `${target.shape}/${basename(source.shape)}`;
  return { text: shape, shape, value: shape.includes(UNKNOWN) ? undefined : shape };
}

/** Drops the names and texts of `--arg` and its kin, and moves the files of `--rawfile` to the end. */
function withoutJqValues(args: readonly Word[]): Word[] {
  const kept: Word[] = [];
  const files: Word[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as Word;
    if (/^--(?:rawfile|slurpfile)$/.test(word.shape)) files.push(...args.slice(index + 2, index + 3));
    if (/^--(?:arg|argjson|rawfile|slurpfile)$/.test(word.shape)) index += 2;
    else kept.push(word);
  }
  return [...kept, ...files];
}

/** The dangers that lie in a program's operands and not in its options. */
function hasSafeOperands(
  name: string,
  operands: readonly Word[],
  scripts: readonly Word[],
  args: readonly Word[],
): boolean {
  switch (name) {
    case "sed":
      return (
        scripts.every(({ shape, numeric }) => isPlainSedScript(numeric ? shape.replaceAll(UNKNOWN, "1") : shape)) &&
        scripts.every(({ value, numeric, glob }) => (value !== undefined || numeric) && !glob) &&
        !args.some(({ shape }) => /^-(?:\w*i|-in[\w-]*=).*[/*]/.test(shape))
      );
    case "jq":
      return scripts.every(({ shape }) => !/(?<![.\w])(?:env|import|include)\b|\$\s*ENV|\0/.test(shape));
    case "test":
    case "[":
      // `-v 'a[$(cmd)]'` runs `cmd`, and two unknown words in a row could be just that.
      return !args.some(
        (word, index) =>
          (word.splits && !word.numeric) ||
          ((word.shape === "-v" || word.value === undefined) && /[[\0]/.test(args[index + 1]?.shape ?? "")),
      );
    case "printf":
      // `-v` and `%n` set variables.
      return !/^-v|%[^a-z%]*[hjlLtz]*n|\0/.test(args[args[0]?.shape === "--" ? 1 : 0]?.shape ?? "");
    case "date":
      return operands.every(({ shape }) => shape.startsWith("+"));
    case "hostname":
      return operands.length === 0;
    case "man":
      return operands.every(({ shape }) => !shape.includes("/"));
    case "ps":
      // `e` shows environments, and so does `-E` on macOS. The word after `axo` is a format.
      return !args.some(
        (word, index) =>
          /^-[a-zA-Z]*E/.test(word.shape) ||
          (operands.includes(word) &&
            /^[a-z]*e[a-z]*$/i.test(word.shape) &&
            !/^\w*o$/i.test(args[index - 1]?.shape ?? "")),
      );
    default:
      return true;
  }
}

function findEffects(command: Command, args: readonly Word[]): Effects {
  const rest = args.slice(args.findIndex(({ shape }) => !/^-(?:[HLPEXdsx-]|O\d)$/.test(shape)));
  const end = rest.findIndex(({ shape }) => /^[-(!]/.test(shape));
  const given = end < 0 ? rest : rest.slice(0, end);
  const roots = given.length > 0 ? given : [literalWord(".")];
  const outputs = args.filter((_, index) => FIND_WRITES.has(args[index - 1]?.shape ?? ""));
  const deletes = args.some(({ shape }) => shape === "-delete");
  const runs = args.filter(({ shape }) => shape === "-exec").length;
  const readers = command.wraps.filter(
    (wrapped) => PROGRAMS.has(wrapped.program ?? "") && effectsOf(wrapped).kind === "reads",
  );
  const safe =
    readers.length === runs && !args.some(({ shape }) => FIND_UNSAFE.has(shape)) && !mayHideOption(command, args);
  const kind = deletes || outputs.length > 0 ? "writes" : safe ? "reads" : "unknown";
  // What it finds by name goes to whatever it runs.
  const named = args.filter((_, index) => /^-i?(?:name|path)$/.test(args[index - 1]?.shape ?? ""));
  const others = kind === "reads" ? [] : named;
  return { kind, reads: roots, writes: deletes ? [...outputs, ...roots] : outputs, removes: [], others };
}
