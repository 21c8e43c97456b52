const { spawn } = require("node:child_process");

/** @type {NodeJS.Signals[]} */
const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** @typedef {{ code: number | null, signal: NodeJS.Signals | null, forwarded?: NodeJS.Signals }} Outcome */

/**
 * Runs a program to its end, passing on the signals that would have ended this process.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnOptions} options
 * @returns {Promise<Outcome>}
 */
function runChild(program, args, options = {}) {
  const child = spawn(program, args, { stdio: "inherit", ...options });
  /** @type {NodeJS.Signals | undefined} */
  let forwarded;
  /** @type {(signal: NodeJS.Signals) => void} */
  const forward = (signal) => {
    forwarded = signal;
    child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("exit", (code, signal) => resolve({ code, signal, forwarded }));
  }).finally(() => {
    for (const signal of FORWARDED) process.off(signal, forward);
  });
}

/**
 * Ends this process the way that a child ended.
 * @param {Outcome} outcome
 * @returns {never}
 */
function endLike({ code, signal }) {
  if (signal) process.kill(process.pid, signal);
  process.exit(code ?? 1);
}

module.exports = { runChild, endLike };
