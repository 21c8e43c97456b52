import { type GitCall, readGitCall } from "#core/shell/git";
import { hasOption, names, readArguments } from "#core/shell/options";
import type { Command } from "#core/shell/types";

interface FullScreen {
  readonly programs: ReadonlySet<string>;
  /** Matches the arguments with which it needs no terminal after all. */
  readonly unless?: RegExp;
  readonly instead: string;
}

const FULL_SCREEN: readonly FullScreen[] = [
  {
    programs: names("vi vim nvim view vimdiff nano pico emacs hx joe sudoedit"),
    unless: /(?:^| )(?:-[eE]s?|--headless|--?batch|--script|-l)(?: |$)|[ +|](?:w?qa?|x)!?(?: |$)/,
    instead: "Use the read, edit and write tools.",
  },
  { programs: names("less more most"), instead: "Leave the pager out, or use head, tail or the read tool." },
  { programs: names("watch"), instead: "Run the command once, or use monitor with a loop that prints changes." },
  { programs: names("top"), unless: /(?:^| )-\w*[bl]/, instead: "Use ps, or top -b -n 1 (macOS: top -l 1)." },
  { programs: names("htop btop"), instead: "Use ps." },
  { programs: names("tig lazygit"), instead: "Use git log, git show or git status." },
  { programs: names("crontab"), unless: /^(?!.*-e\b)/, instead: "Use crontab -l, and crontab with a file." },
];

const PATCH_MODES = names("add checkout commit reset restore stash");
const GIT_VALUED = names("-m -F -C -c -X -x -b -B --message --file --exec --onto");
const HAS_MESSAGE = "-m -F -C --message --file --reuse-message --no-edit --fixup --dry-run --short --porcelain";

/** Why a line would wait for a terminal, which commands do not have. */
export function terminalProblem(commands: readonly Command[]): string | undefined {
  for (const command of commands) {
    const { program = "", words } = command;
    const args = words.slice(1).map(({ shape }) => shape);
    if (args.some((arg) => /^(?:--version|--help|-h)$/.test(arg))) continue;
    const git = readGitCall(command);
    const known = FULL_SCREEN.find(({ programs, unless }) => programs.has(program) && !unless?.test(args.join(" ")));
    // `./watch` is somebody's script.
    const isOwnScript = /^(?!\/).*\//.test(words[0]?.shape ?? "");
    const instead = git ? gitAlternative(git, command, commands) : !isOwnScript && known?.instead;
    const name = git ? `This git ${git.subcommand?.value}` : program;
    if (instead) return `${name} would wait for a terminal, and commands have none. ${instead}`;
  }
  return undefined;
}

function gitAlternative(git: GitCall, command: Command, line: readonly Command[]): string | undefined {
  const name = git.subcommand?.value ?? "";
  const parsed = readArguments(git.args, GIT_VALUED);
  const has = (options: string): boolean => hasOption(parsed, options);
  const isFed = (command.pipeline?.index ?? 0) > 0 || command.redirects.some(({ kind }) => kind !== "write");
  const asks =
    (PATCH_MODES.has(name) && has("-p --patch") && !showsStash(git)) ||
    ((name === "add" || name === "clean") && has("-i --interactive")) ||
    (name === "commit" && has("--interactive"));
  if (asks && !isFed) return "Name whole files, or write a patch and use git apply (--cached to stage it).";
  if (name === "mergetool") return "Edit the conflicted files, then git add them.";
  // Words that are known only at run time may well hold the message.
  if (line.some(setsEditor) || git.args.some(({ splits, shape }) => splits || shape === "\0")) return undefined;
  if (name === "rebase" && has("-i --interactive --edit-todo")) {
    return "Set GIT_SEQUENCE_EDITOR to a command that edits the list, such as sed, or to true with --autosquash.";
  }
  const needsMessage = name === "commit" || (name === "tag" && has("-a --annotate"));
  return needsMessage && !has(HAS_MESSAGE) ? "Give the message with -m or -F, or keep it with --no-edit." : undefined;
}

function showsStash({ subcommand, args }: GitCall): boolean {
  return subcommand?.value === "stash" && /^(?:list|show)$/.test(args[0]?.shape ?? "");
}

function setsEditor({ assignments, words }: Command): boolean {
  const texts = [...assignments.map(({ name }) => `${name}=`), ...words.map(({ shape }) => shape)];
  return texts.some((text) => /^(?:(?:GIT_(?:SEQUENCE_)?)?EDITOR|VISUAL|(?:core|sequence)\.editor)=/.test(text));
}
