const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const vm = require("node:vm");
const { digest } = require("./bundle.cjs");
const { cacheDir, isWritable } = require("./places.cjs");

/** @typedef {{ run(installation: import("#core/host").Installation, argv: string[]): Promise<void> }} Entry */

/**
 * Runs the bundle's files with a V8 code cache that is saved at exit. Node's own compile cache is taken before any
 * code has run; this one also holds the functions that a real session went on to compile.
 * @param {string} bundle
 * @param {string} mode Runs that execute different code keep different caches.
 * @returns {Entry}
 */
function loadBundle(bundle, mode) {
  /** @type {{ buildId: string }} */
  const { buildId } = JSON.parse(fs.readFileSync(path.join(bundle, "package.json"), "utf8"));
  const caches = isWritable(bundle) ? path.join(bundle, "code-cache") : path.join(cacheDir(), "code", digest(bundle));
  // V8 checks little more than the length of the source, so the name has to identify the rest.
  const key = `${buildId}-${process.versions.v8}-${process.arch}-${mode}`;
  const nodeRequire = createRequire(path.join(bundle, "main.cjs"));
  /** @type {Map<string, { exports: unknown }>} */
  const modules = new Map();
  /** @type {Map<string, vm.Script>} */
  const uncached = new Map();

  /** @type {(id: string) => unknown} */
  const bundleRequire = (id) => (id.startsWith("./") && id.endsWith(".cjs") ? load(id) : nodeRequire(id));

  /** @type {(id: string) => unknown} */
  const load = (id) => {
    const loaded = modules.get(id);
    if (loaded) return loaded.exports;
    const filename = path.join(bundle, id);
    const cacheFile = path.join(caches, `${path.basename(id, ".cjs")}-${key}`);
    const cachedData = readIfPresent(cacheFile);
    const source = fs.readFileSync(filename, "utf8");
    const script = new vm.Script(`(function(exports,require,module,__filename,__dirname){${source}\n})`, {
      filename,
      cachedData,
    });
    if (!cachedData || script.cachedDataRejected) uncached.set(cacheFile, script);
    const module = { exports: {} };
    modules.set(id, module);
    script.runInThisContext()(module.exports, bundleRequire, module, filename, bundle);
    return module.exports;
  };

  process.once("exit", (code) => {
    // A run that failed may have stopped early, and its cache would lack the code that matters.
    if (code === 0) for (const [file, script] of uncached) save(file, script);
  });
  return /** @type {Entry} */ (load("./main.cjs"));
}

/**
 * @param {string} file
 * @returns {Buffer | undefined}
 */
function readIfPresent(file) {
  try {
    return fs.readFileSync(file);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} file
 * @param {vm.Script} script
 * @returns {void}
 */
function save(file, script) {
  const scratch = `${file}.${process.pid}`;
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(scratch, script.createCachedData());
    fs.renameSync(scratch, file);
  } catch {
    // Without a cache the next start is only slower.
    if (fs.existsSync(scratch)) fs.rmSync(scratch);
  }
}

module.exports = { loadBundle };
