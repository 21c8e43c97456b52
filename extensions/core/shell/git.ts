import { resolve } from "node:path";
import { type Arguments, hasOption, names, type Option, readArguments } from "./options.ts";
import type { Command, Word } from "./types.ts";

const GLOBAL_VALUED = names("-C -c --git-dir --work-tree --namespace --config-env --attr-source");
const GLOBAL_HARMLESS = names(
  "-C -P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --version",
);

const READING = names(`status log diff show blame annotate grep ls-files ls-tree rev-parse rev-list describe shortlog
  cat-file merge-base for-each-ref show-ref show-branch name-rev diff-tree diff-files diff-index range-diff cherry
  check-ignore check-attr count-objects whatchanged version`);
const WRITING = names(`add am apply branch checkout cherry-pick clean clone commit config filter-branch gc init merge mv
  prune pull push rebase reflog remote reset restore revert rm stash submodule switch tag update-index update-ref
  worktree`);
const LISTING_VALUED = "--contains --no-contains --merged --no-merged --points-at --sort --format";
const LISTING = names(`${LISTING_VALUED} -a -r -v -l -i -n -1 -2 -3 -4 -5 -9 --all --remotes --verbose --list
  --show-current --color --no-color --column --no-column --abbrev --no-abbrev --ignore-case`);

export interface GitCall {
  /** The options before the subcommand. */
  readonly globals: readonly Option[];
  readonly subcommand: Word | undefined;
  readonly args: readonly Word[];
  /** Every directory that it may work in once `-C` is applied. Undefined when that is unknown. */
  readonly directories: readonly string[] | undefined;
  /** No global option changes its configuration, its programs or its repository, other than `-C`. */
  readonly plain: boolean;
}

/** Undefined for another program. */
export function readGitCall(command: Command): GitCall | undefined {
  if (command.program !== "git") return undefined;
  const { options: globals, operands } = readArguments(command.words.slice(1), GLOBAL_VALUED, true);
  const moves = globals
    .filter(({ name }) => name === "-C")
    .map(({ value }) => (value?.glob ? undefined : value?.value));
  const steps = moves.filter((move) => move !== undefined);
  const known = command.cwdKnown && steps.length === moves.length;
  return {
    globals,
    subcommand: operands[0],
    args: operands.slice(1),
    directories: known ? command.cwds.map((cwd) => resolve(cwd, ...steps)) : undefined,
    plain: globals.every(({ name }) => GLOBAL_HARMLESS.has(name)),
  };
}

/** Whether a call only reads, is known to change the repository or its files, or neither is known. */
export function gitEffect({ globals, subcommand, args, plain }: GitCall): "reads" | "writes" | "unknown" {
  if (!subcommand) return plain && globals.some(({ name }) => name === "--version") ? "reads" : "unknown";
  const name = subcommand.shape;
  const parsed = readArguments(args, names(LISTING_VALUED));
  if (hasOption(parsed, "--output")) return "writes";
  if (!(READING.has(name) || isListing(name, parsed))) return WRITING.has(name) ? "writes" : "unknown";
  const starts = `--ext-diff --help --show-signature ${name === "grep" ? "-O --open-files-in-pager" : ""}`;
  // `-e --` would hide from `readArguments` the options after it.
  const hidden = args.some(({ shape }) => /^--(?:output|open|ext-diff)/.test(shape));
  return plain && !hidden && !hasOption(parsed, starts) ? "reads" : "unknown";
}

/** Subcommands that write, in their forms that do not. */
function isListing(name: string, parsed: Arguments): boolean {
  const action = parsed.operands[0]?.shape;
  switch (name) {
    case "branch":
    case "tag":
      return parsed.options.every((o) => LISTING.has(o.name)) && (!action || hasOption(parsed, "-l --list"));
    case "remote":
      return !action || action === "get-url";
    case "stash":
      return (action === "list" || action === "show") && !hasOption(parsed, "-m --message");
    case "worktree":
      return action === "list";
    case "submodule":
      return action === "status";
    case "reflog":
      return !parsed.operands.some(({ shape }) => /^(?:expire|delete|drop|write)$/.test(shape));
    case "config": {
      const known = names("--get --get-all --local --global --show-origin --show-scope --bool --int");
      const getting = hasOption(parsed, "--get --get-all") || action === "get";
      const oneKey = parsed.operands.length === 1 && action?.includes(".") === true;
      return parsed.options.every((option) => known.has(option.name)) && (getting || oneKey);
    }
    default:
      return false;
  }
}
