import { isFolder, isInside, isPresent } from "#core/paths";
import { isHarmlessAssignment, isOnPath } from "#core/shell/effects";
import { readGitCall } from "#core/shell/git";
import { isTooLong, parseShell } from "#core/shell/parse";
import type { Command, ShellLine } from "#core/shell/types";
import {
  broadView,
  type CommandPattern,
  matchBroadly,
  matchesRun,
  matchesText,
  narrowTexts,
  tidy,
} from "./command-pattern.ts";
import { acceptsEdits, type Files, type Use } from "./files.ts";
import { isOwnRepository } from "./git-files.ts";
import { allow, ask, byRule, mightMatch, quote, strictest } from "./judgement.ts";
import { dangerousRemoval, fileObjections, type Situated, situate } from "./operands.ts";
import { commandRule } from "./remedy.ts";
import type { Rule } from "./rules.ts";
import { createSurvey, type Survey } from "./survey.ts";
import type { Judgement, Part, Policy } from "./types.ts";

type CommandRule = Rule & { readonly target: { readonly kind: "command"; readonly pattern: CommandPattern } };

export interface CommandScope {
  readonly policy: Policy;
  readonly files: Files;
  /** The key of the tool that runs the line. */
  readonly tool: string;
  /** A rule that allows any line. */
  readonly blanket: Rule | undefined;
}

interface LineScope extends CommandScope, Survey {
  readonly text: string;
  readonly cwd: string;
  /** The line has one command. */
  readonly isAlone: boolean;
  readonly allowing: readonly CommandRule[];
  readonly restricting: readonly CommandRule[];
  /** The rules that allow whatever these commands start. */
  readonly launchers: Map<Command, Rule>;
  /** Where earlier commands put links, or folders that may hold links. The disk does not show those yet. */
  readonly unsettled: string[];
}

/** One part for each simple command, after one for the line if something is to be said of it as a whole. */
export function judgeLine(text: string, cwd: string, outer: CommandScope): Part[] {
  if (isTooLong(text)) {
    const reason = "The command is longer than 256 KB. Write the text to a file and run that.";
    return [{ kind: "command", subject: quote(text), verdict: "deny", cause: "too-long", reason }];
  }
  const rules = outer.policy.rules.filter(
    (rule): rule is CommandRule => rule.target.kind === "command" && (rule.tool === "bash" || rule.tool === outer.tool),
  );
  const allowing = rules.filter(({ verdict }) => verdict === "allow");
  const restricting = rules.filter(({ verdict }) => verdict !== "allow");
  const whole = tidy(text);
  const exact = allowing.find(({ target }) => target.pattern.exact && matchesText(target.pattern, whole));
  const blanket = outer.blanket ?? exact;
  const line = parseShell(text, { cwd, home: outer.policy.home, aliases: outer.policy.aliases });
  const isAlone = line.commands.length === 1;
  const scope: LineScope = {
    ...outer,
    ...createSurvey(outer.policy, outer.files),
    blanket,
    text,
    cwd,
    isAlone,
    allowing,
    restricting,
    launchers: new Map(),
    unsettled: [],
  };

  // A listing is run ahead of its line only if it is allowed, and if its files could change the answer.
  const { mode } = outer.policy;
  const allowsAnyFile = mode === "bypassPermissions" || (blanket && mode !== "auto");
  let lists = line.obstacles.length === 0 && (!allowsAnyFile || outer.files.restrictions("read").length > 0);
  const parts = line.commands.map((command): Part => {
    const judgement = judgeCommand(command, scope, lists);
    lists &&= judgement.verdict === "allow";
    scope.earlier.push(command);
    return { kind: "command", subject: command.text, ...judgement };
  });
  const [first, ...rest] = [
    ...restricting
      .filter((rule) => matchesText(rule.target.pattern, whole) && !parts.some((part) => part.rule === rule))
      .map((rule) => byRule(rule, quote(text))),
    ...obstacleJudgements(line, scope),
  ];
  return first ? [{ kind: "command", subject: text, ...strictest(first, rest) }, ...parts] : parts;
}

function obstacleJudgements({ obstacles, incomplete }: ShellLine, scope: LineScope): Judgement[] {
  const [obstacle] = obstacles;
  if (!obstacle) return [];
  const rule = scope.restricting[0] ?? scope.files.restrictions("write")[0] ?? scope.files.restrictions("read")[0];
  const hidesCommands = incomplete || /\w\[\\?(?:\$\(|`)|@P\}/.test(scope.text);
  if (rule && hidesCommands) return [mightMatch(rule, `this command, which ${obstacle}`)];
  const trusted = scope.blanket && !(scope.policy.mode === "plan" && hidesCommands);
  return trusted ? [] : [ask("unanalysable", `The command ${obstacle}, so what it runs cannot be told.`)];
}

function judgeCommand(command: Command, scope: LineScope, lists: boolean): Judgement {
  const { files, isAlone } = scope;
  const judgements = command.cwds.flatMap((cwd) => {
    const situated = situate(command, cwd, scope, { isAlone, lists });
    const allowed = permissions(command, situated, scope);
    scope.unsettled.push(...linksMade(situated));
    return [
      ...allowed,
      ...restrictions(command, situated.command, scope),
      ...fileObjections(situated, scope),
      dangerousRemoval(command, cwd, files),
    ];
  });
  return strictest(allow("touches-nothing", `${quote(command.text)} changes nothing by itself.`), judgements);
}

function restrictions(written: Command, expanded: Command, { restricting, text }: LineScope): Judgement[] {
  if (restricting.length === 0) return [];
  const globs = written.words.some(({ glob }) => glob);
  const views = (globs ? [written, expanded] : [written]).map(broadView);
  const found: Judgement[] = [];
  for (const rule of restricting) {
    const { pattern } = rule.target;
    for (const view of views) {
      const match = pattern.compound && matchesRun(pattern, text, written) ? "yes" : matchBroadly(pattern, view);
      if (match) found.push((match === "yes" ? byRule : mightMatch)(rule, quote(written.text)));
    }
  }
  return found;
}

/** Whether the command, and each file that it touches, is allowed. */
function permissions(command: Command, situated: Situated, scope: LineScope): Judgement[] {
  const { files, launchers } = scope;
  const subject = quote(command.text);
  const inherited = scope.blanket ?? (command.wrapper && launchers.get(command.wrapper));
  if (inherited) {
    launchers.set(command, inherited);
    return [byRule(inherited, subject)];
  }
  const rule = allowingRule(command, situated, scope);
  const pattern = rule?.target.pattern;
  if (rule && ((pattern?.head !== undefined && command.program !== "find") || pattern?.exact))
    launchers.set(command, rule);
  const own = rule ? byRule(rule, subject) : withoutRule(command, situated, scope);
  // A rule that spells a command out has named its files, and git's operands are seldom files.
  const named = pattern?.exact || (rule && command.program === "git");
  const operands = situated.operands.filter(({ redirect }) => redirect || !named);
  return [
    own,
    ...operands.map(({ use, word, place, redirect }) => {
      if (place && !scope.unsettled.some((path) => isInside(place.real, path)))
        return files.permission(use, place, !redirect);
      return ask("unanalysable", `Which file ${quote(word.text)} names in ${subject} is known only when it runs.`);
    }),
  ];
}

function linksMade({ command: { program }, operands }: Situated): string[] {
  const places = (wanted: Use): string[] => operands.flatMap(({ use, place }) => (use === wanted && place?.real) || []);
  const makesLinks = program === "ln" || ((program === "mv" || program === "cp") && places("read").some(isFolder));
  return makesLinks ? places("write").filter((path) => !isPresent(path)) : [];
}

function allowingRule(command: Command, situated: Situated, scope: LineScope): CommandRule | undefined {
  const git = readGitCall(situated.command);
  const own = git && isOwnRepository(situated.command, scope.files);
  // Another repository brings its own hooks and configuration.
  if (git && !own && (situated.cwd !== scope.cwd || !command.cwdKnown)) return undefined;
  const [name] = command.words;
  const stays = git?.plain && (own || !git.globals.some((option) => option.name === "-C"));
  const texts = narrowTexts(
    command,
    name && git?.subcommand && stays ? [name, git.subcommand, ...git.args] : undefined,
  );
  if (texts.includes("")) return undefined;
  const exactOnly = needsExactRule(situated);
  const sweeping = sweepingWords(command);
  const initials = texts.map((text) => text[0]).join("");
  const covers = (pattern: CommandPattern): boolean =>
    texts.some((text) => matchesText(pattern, text)) &&
    (pattern.exact || (!exactOnly && sweeping.every((word) => pattern.words.includes(word))));
  return scope.allowing.find(({ target: { pattern } }) => initials.includes(pattern.initial) && covers(pattern));
}

/** Nobody who allows `find` means by it deleting files or running any program. */
function needsExactRule({ command, effects }: Situated): boolean {
  const { program = "" } = command;
  if (/^(?:find|fd|fdfind)$/.test(program)) return effects.kind !== "reads";
  return /^(?:watch|setsid|flock)$/.test(program);
}

function withoutRule(command: Command, situated: Situated, scope: LineScope): Judgement {
  const { policy, files } = scope;
  const { effects, operands } = situated;
  const subject = quote(command.text);
  const refuse = (reason: string): Judgement =>
    ask("no-rule", reason, needsExactRule(situated) ? undefined : commandRule(command));
  if (command.words.length > 0 && command.program === undefined) {
    return ask("unanalysable", `Which program ${subject} runs is known only when it runs.`);
  }
  const steering = command.assignments.find((assignment) => !isHarmlessAssignment(assignment, command));
  if (steering) return refuse(`No rule allows ${subject}, which sets ${steering.name}.`);
  if (command.transparent && isOnPath(command)) return allow("touches-nothing", `${subject} only starts a command.`);

  if (effects.kind === "reads") {
    if (command.redirects.some(({ target }) => target.secret)) return refuse(`${subject} may print a secret.`);
    if (command.program !== "git" || isOwnRepository(situated.command, files)) {
      return allow("read-only", `${subject} only reads.`);
    }
    return refuse(`${subject} works in another repository, whose configuration can run programs.`);
  }
  if (effects.kind === "edits" && sweepingWords(command).length === 0) {
    const removesUnwatched = policy.mode === "auto" && command.program === "rm";
    if (acceptsEdits(policy) && !removesUnwatched) return allow("mode", `${policy.mode} mode allows ${subject}.`);
    const written = operands.filter(({ use }) => use === "write");
    if (written.length > 0 && written.every(({ place }) => place && files.isWorkingSpace(place))) {
      return allow("working-space", `${subject} changes only onecode's working space.`);
    }
  }
  return refuse(`No rule allows ${subject}.`);
}

/**
 * The options of a copy or a move, which can merge whole trees, and the patterns of a removal. No mode allows these, and
 * a rule only if it spells them out.
 */
function sweepingWords({ program, words }: Command): string[] {
  if (program === "rm") return words.filter(({ glob }) => glob).map(({ text }) => text);
  if (program !== "cp" && program !== "mv") return [];
  return words.filter(({ shape }) => /^-(?![fnv]+$|-$)/.test(shape)).map(({ text }) => text);
}
