import { listingOf, listingOfFind } from "./listing.ts";
import { type Arguments, hasOption, names, optionValues, readArguments } from "./options.ts";
import { type Assignment, type Command, type Listing, UNKNOWN, type Word } from "./types.ts";
import { literalWord, sliceWord, spread, unknownWord } from "./words.ts";

/** Something that a command starts: a program with its arguments, or shell code. */
export type Launch =
  | {
      readonly kind: "program";
      readonly words: readonly Word[];
      readonly assignments?: readonly Assignment[];
      readonly directory?: Word;
    }
  | { readonly kind: "script"; readonly code: Word };

export interface Wrapping {
  readonly launches: readonly Launch[];
  readonly transparent: boolean;
}

interface Prefix {
  /** Options that take a value. */
  readonly valued?: string;
  /** Operands that come before the program, such as a duration. */
  readonly skip?: number;
  /** Present when the wrapper adds nothing of its own: the options with which that stays true. */
  readonly harmless?: string;
  /** Options whose value is shell code. */
  readonly code?: string;
}

const PACKAGE_RUNNER: Prefix = { valued: "-p --package -c --call -w --workspace --from --with", code: "-c --call" };
const TIMEOUT: Prefix = {
  valued: "-k -s --kill-after --signal",
  skip: 1,
  harmless: "-k -s -v --kill-after --signal --foreground --preserve-status --verbose",
};

/** Programs that run the rest of their arguments, by their first word or their first two. */
const PREFIXES: ReadonlyMap<string, Prefix> = new Map(
  Object.entries({
    timeout: TIMEOUT,
    gtimeout: TIMEOUT,
    time: { valued: "-f -o --format --output", harmless: "-p -v -l -f --format --verbose" },
    nice: { valued: "-n --adjustment", harmless: "-n --adjustment -0 -1 -2 -3 -4 -5 -6 -7 -8 -9" },
    nohup: { harmless: "" },
    stdbuf: { valued: "-i -o -e --input --output --error", harmless: "-i -o -e --input --output --error" },
    command: { harmless: "-p" },
    builtin: { harmless: "" },
    exec: { valued: "-a", harmless: "" },
    env: { valued: "-u -C -S -P -a --unset --chdir --split-string --argv0", harmless: "" },
    sudo: { valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir" },
    doas: { valued: "-u -C" },
    setsid: {},
    busybox: {},
    caffeinate: { valued: "-t -w" },
    unbuffer: {},
    ionice: { valued: "-c -n --class --classdata" },
    taskset: { skip: 1 },
    chrt: { skip: 1 },
    chroot: { skip: 1 },
    strace: { valued: "-e -o -p -s -u -E -P" },
    flock: { valued: "-w -E --timeout --wait --conflict-exit-code", skip: 1 },
    "xvfb-run": { valued: "-n -s -e -f" },
    "cross-env": {},
    npx: PACKAGE_RUNNER,
    pnpx: PACKAGE_RUNNER,
    bunx: PACKAGE_RUNNER,
    uvx: PACKAGE_RUNNER,
    "npm exec": PACKAGE_RUNNER,
    "npm x": PACKAGE_RUNNER,
    "pnpm exec": {},
    "pnpm dlx": PACKAGE_RUNNER,
    "yarn exec": {},
    "yarn dlx": PACKAGE_RUNNER,
    "bun x": PACKAGE_RUNNER,
    "uv run": { valued: "-p --python --with --project --directory --group --extra --env-file" },
    "poetry run": {},
    "pipenv run": {},
    "pipx run": { valued: "--spec" },
    "bundle exec": {},
    "direnv exec": { skip: 1 },
    "conda run": { valued: "-n -p --name --prefix --cwd" },
    "mise exec": {},
    dotenv: { valued: "-e -f -v" },
    parallel: { valued: "-j -n -N -P --jobs" },
  }),
);

const SHELLS = names("sh bash zsh dash ksh ash");
const XARGS_VALUED = names(`-a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-procs --max-chars
  --process-slot-var`);
const FIND_RUNS = names("-exec -execdir -ok -okdir");
const FD_RUNS = names("-x -X --exec --exec-batch");

/** What a command starts besides itself, or undefined when it is not known to start anything. */
export function unwrap(command: Command): Wrapping | undefined {
  const { program = "", words } = command;
  const args = words.slice(1);
  const pair = PREFIXES.get(`${program} ${args[0]?.value}`);
  const prefix = pair ?? PREFIXES.get(program);
  if (prefix) return unwrapPrefix(program, prefix, pair ? args.slice(1) : args);
  if (SHELLS.has(program)) return unwrapShell(command, args);
  switch (program) {
    case "xargs":
      return unwrapXargs(args, command.upstream);
    case "eval":
      return { launches: [script(args[0]?.value === "--" ? args.slice(1) : args)], transparent: true };
    case "watch":
      return opaque([script(readArguments(args, names("-n --interval"), true).operands)]);
    case "trap":
      return opaque([script(readArguments(args, names(""), true).operands.slice(0, 1))]);
    case "alias":
      return opaque(args.map((word) => script([sliceWord(word, word.shape.indexOf("=") + 1)])));
    case "source":
    case ".":
      if (args[0]?.shape === "/dev/stdin") return opaque([inputOf(command)]);
      return args[0]?.shape.startsWith("/dev/fd/") ? opaque([script([unknownWord(args[0].text)])]) : undefined;
    case "git":
      return opaque(gitLaunches(args));
    case "fish":
    case "su":
    case "script":
      return opaque(optionValues(readArguments(args, names("-c --command")), "-c --command").map((c) => script([c])));
    case "find":
      return opaque(actions(args, FIND_RUNS, listingOfFind(command)));
    case "fd":
    case "fdfind":
      return opaque(actions([...args, literalWord("{}")], FD_RUNS));
    default:
      return undefined;
  }
}

function opaque(launches: readonly Launch[]): Wrapping | undefined {
  return launches.length > 0 ? { launches, transparent: false } : undefined;
}

/** The shell puts an alias's text in place of its name, and then reads the arguments as they were written. */
export function unwrapAlias(text: string, { words }: Command): Wrapping | undefined {
  return opaque([script([text, ...words.slice(1).map((word) => word.text)].map(literalWord))]);
}

function script(words: readonly Word[]): Launch {
  const shape = words.map((word) => (word.glob ? UNKNOWN : word.shape)).join(" ");
  const text = words.map((word) => word.text).join(" ");
  return { kind: "script", code: { text, shape, value: shape.includes(UNKNOWN) ? undefined : shape } };
}

function unwrapPrefix(program: string, prefix: Prefix, args: readonly Word[]): Wrapping | undefined {
  const parsed = readArguments(args, names(prefix.valued ?? ""), true);
  if (program === "command" && hasOption(parsed, "-v -V")) return undefined;
  const rest = parsed.operands.slice(prefix.skip ?? (parsed.operands[0]?.value === "-" ? 1 : 0));
  const [code] = optionValues(parsed, program === "env" ? "-S --split-string" : (prefix.code ?? ""));
  if (code) return opaque([script([code, ...rest])]);
  if (program === "flock" && /^(?:-c|--command)$/.test(rest[0]?.shape ?? "")) return opaque([script(rest.slice(1))]);

  const start = rest.findIndex((word) => !/^[^=/\0]+=/.test(word.shape));
  if (start < 0) return undefined;
  const assignments = rest.slice(0, start).map((word) => {
    const equals = word.shape.indexOf("=");
    return { name: word.shape.slice(0, equals), value: sliceWord(word, equals + 1) };
  });
  const words = rest.slice(start);
  const own = args.slice(0, args.length - words.length);
  const [directory] = optionValues(parsed, program === "env" ? "-C --chdir" : "-D --chdir --directory");
  const launches: Launch[] = [{ kind: "program", words, assignments, directory }];
  // An unquoted expansion among the wrapper's own arguments could hold the program.
  if (own.some((word) => word.splits && !word.numeric)) launches.push({ kind: "program", words: [unknownWord("…")] });
  return { launches, transparent: prefix.harmless !== undefined && onlyOptions(parsed, prefix.harmless) };
}

function onlyOptions({ options }: Arguments, list: string): boolean {
  const allowed = names(list);
  return options.every(({ name }) => allowed.has(name));
}

function unwrapShell(
  { program, redirects }: Pick<Command, "program" | "redirects">,
  args: readonly Word[],
): Wrapping | undefined {
  const parsed = readArguments(args, names("-o -O --rcfile --init-file"), true);
  const [first] = parsed.operands;
  if (hasOption(parsed, "--version --help")) return undefined;
  if (first && hasOption(parsed, "-c")) {
    const plain = onlyOptions(parsed, "-c -e -u -x -l -o") && optionValues(parsed, "-o").every(isPipefail);
    // These two have ways to run code that Bash's grammar does not show.
    return { launches: [script([first])], transparent: plain && program !== "zsh" && program !== "ksh" };
  }
  if (first?.shape.startsWith("+")) return opaque([script([unknownWord(first.text)])]);
  if (first && !hasOption(parsed, "-s") && !/^(?:-|\/dev\/.*)$/.test(first.shape)) {
    return opaque([{ kind: "program", words: parsed.operands }]);
  }
  return opaque([inputOf({ redirects })]);
}

function inputOf({ redirects }: Pick<Command, "redirects">): Launch {
  const input = redirects.findLast(({ kind }) => kind !== "write");
  return script([input?.kind === "text" ? input.target : unknownWord("its input")]);
}

function gitLaunches(args: readonly Word[]): Launch[] {
  const [subcommand, ...rest] = readArguments(args, names("-C -c"), true).operands;
  if (subcommand?.value === "rebase") {
    return optionValues(readArguments(rest, names("-x --exec")), "-x --exec").map((code) => script([code]));
  }
  const [action, ...after] = readArguments(rest, names(""), true).operands;
  const words = readArguments(after, names(""), true).operands;
  const runs = /^(?:bisect run|submodule foreach)$/.test(`${subcommand?.value} ${action?.value}`);
  return runs && words.length > 0 ? [words.length > 1 ? { kind: "program", words } : script(words)] : [];
}

function isPipefail(word: Word): boolean {
  return word.value === "pipefail";
}

function unwrapXargs(args: readonly Word[], upstream: Command["upstream"]): Wrapping {
  const parsed = readArguments(args, XARGS_VALUED, true);
  const written = parsed.operands.length > 0 ? parsed.operands : [literalWord("echo")];
  const [marker] = optionValues(parsed, "-I -J --replace");
  const known = args.slice(0, args.length - parsed.operands.length).every((word) => word.value !== undefined);
  const harmless = "-0 -r -t -x -d -I -L -n -P -s --null --no-run-if-empty --delimiter --max-args --max-procs";
  const transparent = known && onlyOptions(parsed, harmless);
  const byLines = optionValues(parsed, "-d --delimiter").every(({ shape }) => /^(?:\n|\\n)$/.test(shape));
  const exact = hasOption(parsed, "-0 --null") && !hasOption(parsed, "-d --delimiter");
  const listing = upstream && transparent && byLines ? listingOf(upstream, exact) : undefined;
  const words =
    marker || hasOption(parsed, "-i --replace")
      ? written.map((word) => fillIn(word, marker?.shape ?? "{}", listing))
      : [...written, ...spread({ ...unknownWord("…"), listing })];
  return { launches: [{ kind: "program", words }], transparent };
}

function fillIn(word: Word, marker: string, listing: Listing | undefined): Word {
  if (!marker || !word.shape.includes(marker)) return word;
  const shape = word.shape.replaceAll(marker, UNKNOWN);
  return {
    text: word.text,
    value: undefined,
    shape,
    listing: word.value === undefined || word.glob ? undefined : listing,
  };
}

/** The commands that `find` or `fd` runs on what it finds. */
function actions(args: readonly Word[], starts: ReadonlySet<string>, listing?: Listing): Launch[] {
  const launches: Launch[] = [];
  let words: Word[] | undefined;
  for (const [index, word] of args.entries()) {
    if (!words && starts.has(word.shape)) {
      words = [];
      launches.push({ kind: "program", words, directory: word.shape.endsWith("dir") ? unknownWord("…") : undefined });
    } else if (word.value === ";" || (word.value === "+" && args[index - 1]?.value === "{}")) words = undefined;
    else if (listing && word.value === "{}" && args[index + 1]?.value === "+") {
      words?.push(...spread({ ...unknownWord("{}"), listing }));
    } else words?.push(fillIn(word, "{}", listing));
  }
  return launches;
}
