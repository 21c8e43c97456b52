// What every npm script needs first in a fresh clone. Like the launcher, this runs on a Node that is too old for the rest.
const fs = require("node:fs");
const path = require("node:path");
const { endLike, runChild } = require("../bin/launcher/child.cjs");
const { findNode } = require("../bin/launcher/find-node.cjs");
const { isSupported } = require("../bin/launcher/node-version.cjs");
const { root } = require("../bin/launcher/places.cjs");

/**
 * Finds a suitable Node and installs the locked dependencies unless they are in place.
 * @param {"production" | "development"} purpose
 * @returns {Promise<{ node: string, env: NodeJS.ProcessEnv }>} In `env`, that Node leads `PATH`.
 */
async function prepareCheckout(purpose) {
  const node = isSupported(process.versions.node) ? process.execPath : await findNode();
  const env = { ...process.env, PATH: [path.dirname(node), process.env.PATH].join(path.delimiter) };
  if (!isInstalled(purpose)) {
    console.error("onecode: installing dependencies");
    // On the suitable Node, because npm silently skips optional packages whose `engines` the running one fails.
    const npm = process.env.npm_execpath ? [node, process.env.npm_execpath] : ["npm"];
    const [program = "", ...args] = [...npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    args.push(purpose === "production" ? "--omit=dev" : "--include=dev");
    const outcome = await runChild(program, args, { cwd: root, env, stdio: ["ignore", 2, 2] });
    if (outcome.code !== 0) endLike(outcome);
  }
  return { node, env };
}

/**
 * @param {"production" | "development"} purpose
 * @returns {boolean}
 */
function isInstalled(purpose) {
  /** @type {(file: string) => Record<string, { version: string, dev?: boolean, optional?: boolean, devOptional?: boolean }>} */
  const packagesIn = (file) => JSON.parse(fs.readFileSync(path.join(root, file), "utf8")).packages;
  // npm writes this record last, so an interrupted install has none.
  const record = "node_modules/.package-lock.json";
  if (!fs.existsSync(path.join(root, record))) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn("package-lock.json"))
    .filter(([place, { optional, devOptional }]) => place && !optional && !devOptional)
    .filter(([, { dev }]) => !dev || purpose === "development")
    .every(([place, { version }]) => installed[place]?.version === version);
}

module.exports = { prepareCheckout };
