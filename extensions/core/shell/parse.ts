import { basename } from "node:path";
import type * as Bash from "unbash";
import { parse } from "unbash";
import { createExpander, EVALUATES_TEXT, isNumber } from "./expander.ts";
import { roundsOfCounting, roundsOver } from "./rounds.ts";
import {
  afterCommand,
  assign,
  either,
  merge,
  moveTo,
  type Outcome,
  type State,
  startState,
  unsettle,
} from "./state.ts";
import {
  type Assignment,
  type Command,
  type Redirect,
  type ShellLine,
  type ShellStart,
  type Surroundings,
  UNKNOWN,
  type Word,
} from "./types.ts";
import { type Expander, expandHereDoc, expandUnsplit, expandWord, unknownWord } from "./words.ts";
import { type Launch, unwrap, unwrapAlias } from "./wrappers.ts";

const MAX_COMMAND_BYTES = 256 * 1024;
const MAX_WORDS = 10_000;
const MAX_WRAPPERS = 16;
const MAX_STAGES = 16;
/** A `for` loop over at most this many words is followed once for each. */
const MAX_ROUNDS = 16;

interface Findings {
  readonly commands: Command[];
  readonly obstacles: Set<string>;
  errors: number;
}

interface Place {
  readonly source: string;
  readonly around: Surroundings;
  readonly found: Findings;
  readonly budget: { words: number };
  readonly wrappers: number;
  readonly aliases: ShellStart["aliases"];
  /** Set during the trial round of a loop, which only learns what the loop changes. */
  readonly trial?: boolean;
}

type Invocation = Pick<Command, "text" | "words" | "assignments" | "redirects" | "upstream">;
type Node = Bash.PipelineNode | Bash.AndOr | Bash.CompoundList | Bash.Statement;

export function isTooLong(text: string): boolean {
  return Buffer.byteLength(text) > MAX_COMMAND_BYTES;
}

/** A dozen features ask about each call's command. A line is kept only if neither aliases nor the disk had a say in it. */
let latest: { key: string; line: ShellLine } | undefined;

/** Finds what a Bash line would run. Never throws and runs nothing; it looks at the disk only to follow `cd`. */
export function parseShell(text: string, start: ShellStart): ShellLine {
  const key = start.aliases?.size ? undefined : [start.cwd, start.home, text].join("\0");
  if (key && latest?.key === key) return latest.line;
  if (isTooLong(text)) return { commands: [], obstacles: ["is longer than 256 KB"], incomplete: true };
  if (text.includes(UNKNOWN)) return { commands: [], obstacles: ["holds a NUL character"], incomplete: true };
  const found: Findings = { commands: [], obstacles: new Set(), errors: 0 };
  const around = { background: false, substituted: false, repeats: 1 };
  const state = startState(start);
  try {
    const place = { source: text, around, found, budget: { words: MAX_WORDS }, wrappers: 0, aliases: start.aliases };
    visitScript(parse(text), state, place);
  } catch {
    // One of our limits, or the stack's.
    found.obstacles.add("is too large or too deeply nested");
    found.errors++;
  }
  const line = { commands: found.commands, obstacles: [...found.obstacles], incomplete: found.errors > 0 };
  if (key && !state.disk.wasConsulted) latest = { key, line };
  return line;
}

function within(place: Place, around: Partial<Surroundings>): Place {
  return { ...place, around: { ...place.around, ...around } };
}

function repeated(place: Place, times: number): Place {
  return within(place, { repeats: place.around.repeats * times });
}

function settle({ ok, failed }: Outcome): State {
  return merge(ok, failed);
}

function visitScript(script: Bash.ParsedScript, state: State, place: Place): Outcome {
  const [error] = script.errors ?? [];
  if (error) {
    place.found.obstacles.add(`has a syntax error (${error.message})`);
    place.found.errors++;
  }
  return visitList(script.commands, state, { ...place, source: script.source ?? place.source });
}

function visitList(statements: readonly Bash.Statement[], state: State, place: Place): Outcome {
  return statements.reduce((last, statement) => visit(statement, settle(last), place), either(state));
}

function visit(node: Node, state: State, place: Place): Outcome {
  switch (node.type) {
    case "Command":
      return visitCommand(node, state, place);
    case "CompoundList":
      return visitList(node.commands, state, place);
    case "BraceGroup":
      return visit(node.body, state, place);
    case "Statement":
      if (!node.background) return visit(node.command, state, place);
      return inSubshell(node.command, state, within(place, { background: true }));
    case "Subshell":
      return inSubshell(node.body, state, place);
    case "Coproc":
      place.found.obstacles.add("starts a coprocess");
      return inSubshell(node.body, state, within(place, { background: true }));
    case "Pipeline":
      return visitPipeline(node, state, place);
    case "AndOr":
      return node.commands.reduce((last, command, index) => {
        const afterOr = node.operators[index - 1] === "||";
        const next = visit(command, afterOr ? last.failed : last.ok, place);
        if (index === 0) return next;
        return afterOr
          ? { ...next, ok: merge(last.ok, next.ok) }
          : { ...next, failed: merge(last.failed, next.failed) };
      }, either(state));
    case "If": {
      const ends: State[] = [];
      let rest = state;
      for (const branch of [node, ...node.elif]) {
        const { ok, failed } = visit(branch.clause, rest, place);
        ends.push(settle(visit(branch.then, ok, place)));
        rest = failed;
      }
      return either(ends.reduce(merge, node.else ? settle(visit(node.else, rest, place)) : rest));
    }
    case "Case": {
      const words = [node.word, ...node.items.flatMap((item) => item.pattern)];
      const [, start] = expanding(state, place, (expander) => words.map((word) => expandUnsplit(word, expander)));
      return either(node.items.reduce((last, item) => merge(last, settle(visit(item.body, last, place))), start));
    }
    case "While":
      return visitLoop(
        [node.clause, node.body],
        state,
        repeated(within(place, { loop: node.kind }), Number.POSITIVE_INFINITY),
      );
    case "For":
    case "Select":
      return visitFor(node, state, within(place, { loop: "for" }));
    case "ArithmeticFor": {
      const header = [node.initialize, node.test, node.update].filter((part) => part !== undefined);
      const [, start] = expanding(state, place, (expander) => header.map(expander.inspect));
      const rounds = roundsOfCounting(place.source.slice(node.pos, node.end));
      return visitLoop([node.body], start, repeated(within(place, { loop: "for" }), rounds));
    }
    case "ArithmeticCommand":
      return either(expanding(state, place, (expander) => expander.inspect(node))[1]);
    case "TestCommand":
      return either(expanding(state, place, (expander) => visitTest(node.expression, expander, place))[1]);
    case "Function": {
      place.found.obstacles.add("defines a function");
      // It may be called anywhere later on, and any number of times.
      const after = settle(visit(node.body, { ...state, changed: new Set(), tracking: false }, place));
      return either(unsettle(state, after));
    }
    case "Redirected": {
      const [redirects, start] = expanding(state, place, (expander) => redirectsOf(node.redirects, expander));
      const text = place.source.slice(node.redirects[0]?.pos, node.end);
      if (redirects.length > 0) run({ text, words: [], assignments: [], redirects }, start, place);
      return visit(node.command, start, place);
    }
  }
}

function inSubshell(node: Node, state: State, place: Place): Outcome {
  const { diskAsSeen } = settle(visit(node, state, place));
  return either(diskAsSeen ? state : { ...state, diskAsSeen });
}

function visitPipeline({ commands, prefixes, operators }: Bash.Pipeline, state: State, place: Place): Outcome {
  const [only] = commands;
  if (only && commands.length === 1) {
    const outcome = visit(only, state, place);
    return prefixes.some(({ type }) => type === "Negation") ? either(settle(outcome)) : outcome;
  }
  const { length } = commands;
  const stages: (Command | undefined)[] = [];
  return commands.reduce((last, node, index) => {
    const stage = within(place, { pipeline: { index, length } });
    const first = place.found.commands.length;
    const upstream = index > 0 ? stages.slice(0, MAX_STAGES + 1).fill(undefined, MAX_STAGES) : undefined;
    const outcome =
      node.type === "Command" ? visitCommand(node, last.ok, stage, upstream) : visit(node, last.ok, stage);
    const [only, other] = place.found.commands.slice(first, first + 2);
    stages.push(node.type === "Command" && !other && operators[index] !== "|&" ? only : undefined);
    return either(settle(outcome).diskAsSeen ? last.ok : { ...last.ok, diskAsSeen: false });
  }, either(state));
}

/** Follows a loop once for each of `rounds`, which set its variable. */
function visitLoop(
  body: readonly Bash.CompoundList[],
  state: State,
  place: Place,
  rounds: readonly ((state: State) => State)[] = [(same) => same],
): Outcome {
  const round = (start: State, where: Place): State =>
    body.reduce((last, list) => settle(visit(list, last, where)), start);
  const trial = { ...place, trial: true, found: { commands: [], obstacles: new Set<string>(), errors: 0 } };
  const steady = unsettle(state, round({ ...state, changed: new Set() }, trial));
  if (!place.trial) for (const enter of rounds) round(enter(steady), place);
  return either(steady);
}

function visitFor(node: Bash.For | Bash.Select, state: State, place: Place): Outcome {
  const name = node.name.value;
  const [words, start] = expanding(state, place, (expander) => node.wordlist?.flatMap((w) => expandWord(w, expander)));
  const any = { ...unknownWord(name), secret: words?.some((word) => word.secret), numeric: words?.every(isNumber) };
  const followed = node.type === "For" && words?.length && words.length <= MAX_ROUNDS ? [...new Set(words)] : [any];
  if (/^[A-Z_]{2,}$|_proxy$/.test(name)) {
    run({ text: `for ${name}`, words: [], assignments: [{ name, value: any }], redirects: [] }, start, place);
  }
  const rounds = followed.map((word) => (steady: State) => assign(steady, name, word));
  const total = roundsOver(node.type === "For" ? words : undefined);
  return visitLoop([node.body], assign(start, name), repeated(place, total / rounds.length), rounds);
}

function visitTest(test: Bash.TestExpression, expander: Expander, place: Place): void {
  if (test.type === "TestNot") visitTest(test.operand, expander, place);
  else if (test.type === "TestGroup") visitTest(test.expression, expander, place);
  else if (test.type === "TestLogical") for (const operand of test.operands) visitTest(operand, expander, place);
  else {
    const operands = test.type === "TestUnary" ? [test.operand] : [test.left, test.right];
    const words = operands.map((operand) => expandUnsplit(operand, expander));
    const evaluates = /^-[vR]$/.test(test.operator)
      ? !words.every(({ shape }) => /^\w+$/.test(shape))
      : /^-(?:eq|ne|lt|le|gt|ge)$/.test(test.operator) && !words.every(isNumber);
    if (evaluates) place.found.obstacles.add(EVALUATES_TEXT);
  }
}

/** Runs `expand` at one point of the line, and returns its result with the state after it. */
function expanding<T>(state: State, place: Place, expand: (expander: Expander) => T): [T, State] {
  let after = state;
  const { commands, obstacles } = place.found;
  const expander = createExpander(state, {
    obstacle: (reason) => void obstacles.add(reason),
    assigned() {
      after = { ...state, tracking: false };
    },
    visit(script) {
      const first = commands.length;
      visitScript(script, after, within(place, { substituted: true, pipeline: undefined }));
      return commands.slice(first);
    },
  });
  return [expand(expander), after];
}

function visitCommand(node: Bash.Command, state: State, place: Place, piped?: Command["upstream"]): Outcome {
  const written = node.name ? [node.name, ...node.args] : [];
  const [{ words, redirects }, expanded] = expanding(state, place, (expander) => ({
    words: written.flatMap((arg) => (arg.type === "Word" ? expandWord(arg, expander) : declared(arg, expander))),
    redirects: redirectsOf(node.redirects, expander),
  }));
  const assignments: Assignment[] = [];
  let assigned = expanded;
  for (const part of node.prefix) {
    if (part.type !== "Assignment") continue;
    const [value, next] = expanding(assigned, place, (expander) => assignedValue(part, expander));
    assignments.push({ name: part.name, value });
    assigned = assign(next, part.name, value);
  }
  const upstream = node.redirects.some(({ operator }) => operator.startsWith("<")) ? undefined : piped;
  const invocation = { text: place.source.slice(node.pos, node.end), words, assignments, redirects, upstream };
  if (words.length === 0) return run(invocation, assigned, place);
  // Assignments before a program are for it alone, but `eval`, `cd` and a new shell would see them.
  const lent = assignments.filter(({ name }) => name !== "IFS" || words[0]?.value !== "read");
  const start = lent.reduce((next, { name }) => assign(next, name), expanded);
  return run(invocation, start, place);
}

function assignedValue(assignment: Bash.Assignment, expander: Expander): Word {
  const { value, append, index } = assignment;
  if (value.type === "Word" && !append && !index) return expandUnsplit(value, expander);
  expander.inspect(assignment);
  return { ...unknownWord(assignment.text), secret: assignment.text.includes("$") };
}

/** The `NAME=value` argument of `export` and its kin. */
function declared(assignment: Bash.Assignment, expander: Expander): Word {
  const word = assignedValue(assignment, expander);
  const shape = `${assignment.name}=${word.shape}`;
  return { ...word, text: assignment.text, shape, value: word.value === undefined ? undefined : shape };
}

function redirectsOf(nodes: readonly Bash.Redirection[], expander: Expander): Redirect[] {
  return nodes.flatMap((node): Redirect[] => {
    if (node.descriptor) expander.inspect(node.descriptor);
    if (node.type === "HereDoc") return [{ kind: "text", target: expandHereDoc(node, expander) }];
    if (!node.target) return [];
    if (node.type === "HereString") return [{ kind: "text", target: expandUnsplit(node.target, expander) }];
    const kind = node.operator === "<" || node.operator === "<&" ? "read" : "write";
    return expandWord(node.target, expander)
      .filter(({ shape }) => !(node.operator.endsWith("&") && /^(?:\d+-?|-)$/.test(shape)))
      .map((target) => ({ kind, target, appends: node.operator.endsWith(">>") }));
  });
}

/** Records one command and whatever it starts. */
function run(invocation: Invocation, state: State, place: Place): Outcome {
  place.budget.words -= invocation.words.length + 1;
  if (place.budget.words < 0 || place.wrappers > MAX_WRAPPERS) throw new RangeError("Too many words or wrappers.");
  const [name] = invocation.words;
  const program = name?.value === undefined || name.glob ? undefined : basename(name.value);
  const { cwds, cwdKnown } = state;
  const alone: Command = { ...place.around, ...invocation, program, cwds, cwdKnown, wraps: [], transparent: false };
  const alias = name && place.aliases?.get(name.text);
  const wrapping = alias ? unwrapAlias(alias, alone) : unwrap(alone);
  const wraps: Command[] = [];
  const command: Command = { ...alone, wraps, transparent: wrapping?.transparent ?? false };
  place.found.commands.push(command);
  if (!wrapping) return afterCommand(state, command);

  const first = place.found.commands.length;
  // An alias is not expanded again in its own text.
  const aliases = alias ? new Map([...(place.aliases ?? [])].filter(([key]) => key !== name.text)) : place.aliases;
  const inside = { ...within(place, { wrapper: command }), wrappers: place.wrappers + 1, aliases };
  const sameShell = Boolean(alias) || /^(?:eval|command|builtin|source|\.)$/.test(program ?? "");
  // Another process sees only the variables that were exported.
  const inherited = [...state.variables.keys()].filter((key) => key !== "HOME");
  const start = sameShell ? state : inherited.reduce((next, key) => assign(next, key), state);
  const outcomes = wrapping.launches.map((launch) => visitLaunch(launch, start, inside));
  wraps.push(...place.found.commands.slice(first).filter(({ wrapper }) => wrapper === command));
  return (sameShell && outcomes[0]) || either(state);
}

function visitLaunch(launch: Launch, state: State, place: Place): Outcome {
  if (launch.kind === "program") {
    const { words, assignments = [], directory } = launch;
    const text = words.map((word) => word.text).join(" ");
    const start = assignments.reduce((next, { name }) => assign(next, name), state);
    return run({ text, words, assignments, redirects: [] }, directory ? moveTo(start, directory) : start, place);
  }
  const { code } = launch;
  if (code.value === undefined) {
    run({ text: code.text, words: [unknownWord(code.text)], assignments: [], redirects: [] }, state, place);
    if (code.shape === UNKNOWN) return either({ ...state, tracking: false });
  }
  const source = code.shape.replaceAll(UNKNOWN, "${1}");
  return visitScript(parse(source), state, { ...place, source });
}
