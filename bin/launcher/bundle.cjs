const fs = require("node:fs");
const path = require("node:path");
const { cacheDir, isWritable, publish, remove, root } = require("./places.cjs");

const SOURCES = ["bin/cli", "bin/frontends", "extensions"];
const RECIPE = ["scripts/bundle", "package.json", "package-lock.json"];
const KEPT_BUILDS = { least: 3, most: 30 };
const KEPT_MS = 24 * 60 * 60 * 1000;

const MOVE_CACHE = "Set XDG_CACHE_HOME to a folder that you can write to.";
const NO_BUNDLER = `onecode could not be built, because npm left out part of its bundler, as it does on a Node before 20.19.
Run "npm run release" in a clone and install the tarball that it prints, or install again on a newer Node.`;
/** @type {Record<string, string>} */
const FIXES = {
  ERR_MODULE_NOT_FOUND: `Its dependencies are missing: run "npm install" in ${root}.`,
  EACCES: MOVE_CACHE,
  EROFS: MOVE_CACHE,
  ENOTDIR: MOVE_CACHE,
};

/**
 * The folder of an up-to-date bundle, built now if there is none. A release ships one. Anything else builds into a
 * folder named after its inputs, so a rebuild never changes files under a running onecode.
 * @returns {Promise<string>}
 */
async function ensureBundle() {
  const prebuilt = path.join(root, "bundle");
  if (fs.existsSync(prebuilt)) return prebuilt;

  // npm never packs a lockfile. An installed copy changes only by being installed again, which renews package.json.
  const isCheckout = fs.existsSync(path.join(root, "package-lock.json"));
  const recipeId = fingerprint(isCheckout ? RECIPE : ["package.json"]);
  const id = isCheckout ? recipeId + fingerprint(SOURCES) : recipeId;
  const local = path.join(root, ".build");
  if (fs.existsSync(path.join(local, id))) return path.join(local, id);

  const builds = isWritable(root) ? local : path.join(cacheDir(), "builds", digest(root));
  const bundle = path.join(builds, id);
  if (fs.existsSync(bundle)) return bundle;

  if (process.stderr.isTTY && !isCheckout) process.stderr.write("onecode: preparing for the first run\n");
  const parts = path.join(builds, `parts-${recipeId}`);
  try {
    const { buildBundle } = await import("../../scripts/bundle/build.mjs");
    await publish(bundle, (out) => buildBundle({ out, parts }));
  } catch (error) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    if (message.includes("native binding")) throw new Error(NO_BUNDLER);
    const fix = FIXES[code ?? ""] ?? "";
    throw new Error(`onecode could not be built in ${builds}: ${message}\n${fix}`.trim());
  }
  prune(builds, parts);
  return bundle;
}

/**
 * @param {string[]} entries Files and folders, relative to the package.
 * @returns {string} A name that changes when any file among them does.
 */
function fingerprint(entries) {
  /** @type {(file: string) => string} */
  const describe = (file) => {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (!stats) return "";
    if (!stats.isDirectory()) return `${file}:${stats.size}:${stats.mtimeMs}:${stats.ino}`;
    return fs
      .readdirSync(file)
      .map((name) => describe(`${file}/${name}`))
      .join();
  };
  return digest(entries.map((entry) => describe(path.join(root, entry))).join());
}

/**
 * @param {string} text
 * @returns {string}
 */
function digest(text) {
  return require("node:crypto").hash("sha1", text).slice(0, 10);
}

/**
 * Removes old builds. Recent ones stay, since a running onecode may still load a side file from them.
 * @param {string} builds
 * @param {string} currentParts
 * @returns {void}
 */
function prune(builds, currentParts) {
  const newestFirst = fs
    .readdirSync(builds)
    .filter((name) => !name.startsWith("."))
    .map((name) => path.join(builds, name))
    .filter((dir) => dir !== currentParts)
    .map((dir) => ({ dir, age: Date.now() - (fs.statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? 0) }))
    .sort((a, b) => a.age - b.age);
  for (const [rank, { dir, age }] of newestFirst.entries()) {
    if (rank >= (age > KEPT_MS ? KEPT_BUILDS.least : KEPT_BUILDS.most)) remove(dir);
  }
}

module.exports = { ensureBundle };
