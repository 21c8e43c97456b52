const { getHeapSpaceStatistics, setFlagsFromString } = require("node:v8");

/** V8's defaults. Should one change, Node's own modules only load without their code cache. */
const EAGER = "--invocation-count-for-maglev=400";
const GROWING = "--semi-space-growth-factor=2";

const PATIENT = "--invocation-count-for-maglev=8000";
const HELD = "--semi-space-growth-factor=1";

/** Both halves of the young generation together. In a long session it should hold the garbage of several requests. */
const YOUNG_BYTES = 8 * 1024 * 1024;
const YOUNG_BYTES_PER_REQUEST_BYTE = 64;

let growth = GROWING;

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
 * Lets the young generation grow only as far as requests of this size need. By itself V8 takes it to 128 MB, and
 * touching that much fresh memory costs more than it saves in collections. A limit can be set only before Node starts.
 * @param {number} requestBytes
 * @returns {void}
 */
function fitYoungGeneration(requestBytes) {
  const size = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space")?.space_size ?? 0;
  const wanted = size < Math.max(YOUNG_BYTES, YOUNG_BYTES_PER_REQUEST_BYTE * requestBytes) ? GROWING : HELD;
  if (wanted !== growth) setFlagsFromString(wanted);
  growth = wanted;
}

/**
 * A code cache fits only the flags that it was made under, so all are made and read under the defaults, as Node's were.
 * @template T
 * @param {() => T} work
 * @returns {T}
 */
function withDefaults(work) {
  setFlagsFromString(`${EAGER} ${GROWING}`);
  try {
    return work();
  } finally {
    setFlagsFromString(`${PATIENT} ${growth}`);
  }
}

module.exports = { bePatient, fitYoungGeneration, withDefaults };
