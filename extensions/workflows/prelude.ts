/** Bounds what a script that loops can send to the interface's thread. */
const MAX_CALLS = 5000;
const MAX_NOTES = 10_000;
const MAX_NOTE_LENGTH = 2000;

/**
 * What runs in the sandbox around a script. It reads `input` ({body, args, total}), and reaches onecode only through
 * `host.agent`, `host.load` and `host.note`.
 *
 * `scope` stands in for the async context that QuickJS lacks. The sandbox takes one answer at a time and runs all that
 * follows from it, so restoring the scope after each wait gives every call the branch and phase that it was made in.
 */
export const PRELUDE = String.raw`
let scope = { place: "", phase: undefined };
let spent = 0, calls = 0, notes = 0;
const asked = new Map();

const show = (value) => typeof value === "string" ? value : value instanceof Error ? String(value) : JSON.stringify(value);
function note(kind, text) {
  if (++notes > ${MAX_NOTES}) return;
  host.note(kind, notes === ${MAX_NOTES} ? "Further lines are left out." : String(text).slice(0, ${MAX_NOTE_LENGTH}));
}
const log = (...values) => note("log", values.map(show).join(" "));
function phase(title) {
  scope.phase = String(title);
  note("phase", scope.phase);
}
function count() {
  if (++calls > ${MAX_CALLS}) throw new RangeError("A run can make at most ${MAX_CALLS} calls.");
}

async function resuming(promise) {
  const outer = scope;
  try { return await promise; } finally { scope = outer; }
}
function within(step, parent, work) {
  const outer = scope;
  scope = { place: parent.place + "/" + step, phase: parent.phase };
  try { return work(); } finally { scope = outer; }
}
async function orNull(what, work) {
  try { return await work(); } catch (error) { log(what + " is null: " + show(error)); return null; }
}

async function agent(prompt, options) {
  count();
  const key = scope.place + " " + prompt;
  asked.set(key, (asked.get(key) ?? 0) + 1);
  const call = { prompt, options: options ?? {}, phase: scope.phase, place: scope.place + "#" + asked.get(key) };
  const answer = await resuming(host.agent(call));
  spent = answer.spent;
  if (answer.error) throw new Error(answer.error);
  return answer.value;
}

function parallel(thunks) {
  if (!Array.isArray(thunks) || thunks.some((thunk) => typeof thunk !== "function")) {
    throw new TypeError("parallel takes an array of functions, as in parallel([() => agent(prompt)]).");
  }
  return resuming(Promise.all(thunks.map((thunk, index) => orNull("Item " + index, () => within(index, scope, thunk)))));
}

function pipeline(items, ...stages) {
  if (!Array.isArray(items) || stages.some((stage) => typeof stage !== "function")) {
    throw new TypeError("pipeline takes an array and then functions, as in pipeline(items, (item) => agent(prompt)).");
  }
  const parent = { ...scope };
  return resuming(Promise.all(items.map((item, index) => orNull("Item " + index, async () => {
    let value = item;
    for (const [number, stage] of stages.entries()) {
      value = await within(index + "." + number, parent, () => stage(value, item, index));
    }
    return value;
  }))));
}

const budget = Object.freeze({
  total: input.total,
  spent: () => spent,
  remaining: () => input.total === null ? Infinity : Math.max(0, input.total - spent),
});

const absent = (name) => () => {
  throw new Error(name + " is not available, because a resumed run must make the same calls. Pass the value in args.");
};
const shadows = {
  Date: new Proxy(function () {}, {
    apply: absent("Date()"),
    construct: (_, given) => given.length > 0 ? new Date(...given) : absent("new Date()")(),
    get: (_, key) => key === "now" ? absent("Date.now()") : Date[key],
  }),
  Math: Object.create(Math, { random: { value: absent("Math.random()") } }),
  performance: { now: absent("performance.now()") },
  console: { log, info: log, warn: log, error: log, debug: log },
  host: undefined,
};

function start(body, args, isNested) {
  async function workflow(name, given) {
    if (isNested) throw new Error("A workflow that another one runs cannot call workflow().");
    count();
    const inner = await resuming(host.load(name));
    return resuming(within(name, scope, () => start(inner, given, true)));
  }
  const api = { ...shadows, agent, parallel, pipeline, phase, log, budget, workflow, args };
  const source = "({" + Object.keys(api) + "}) => async function () {'use strict'; " + body + "\n}";
  return (0, eval)(source)(api)();
}

return await start(input.body, input.args, false);`;
