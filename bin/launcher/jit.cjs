const { setFlagsFromString } = require("node:v8");

/** V8's default. Should it change, Node's own modules only load without their code cache. */
const EAGER = "--invocation-count-for-maglev=400";
const PATIENT = "--invocation-count-for-maglev=8000";

/**
 * Has V8 wait 20 times as long before it optimises a function. Most of a session's code costs more to optimise than it
 * ever saves: a fifth of the CPU time of a tool call. It holds only for code that has not run yet.
 * @returns {void}
 */
function bePatient() {
  // Node would load these by itself, past `withDefaults`.
  require("node:fs/promises");
  require("node:stream/web");
  setFlagsFromString(PATIENT);
}

/**
 * A code cache fits only the flags that it was made under, and those of Node's own modules were made under the defaults.
 * @template T
 * @param {() => T} load
 * @returns {T}
 */
function withDefaults(load) {
  setFlagsFromString(EAGER);
  try {
    return load();
  } finally {
    setFlagsFromString(PATIENT);
  }
}

module.exports = { bePatient, withDefaults };
