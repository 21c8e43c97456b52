const { isAscii } = require("node:buffer");
const { subscribe } = require("node:diagnostics_channel");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const vm = require("node:vm");
const { cacheDir, isWritable } = require("./places.cjs");
const { bePatient, fitYoungGeneration, withDefaults } = require("./v8-flags.cjs");

/** @typedef {{ run(installation: import("#core/host").Installation, argv: string[]): Promise<void> }} Entry */

/** Long enough for a first answer to begin, and too short for V8 to discard the start-up code as unused. */
const SAVE_AFTER_REQUEST_MS = 3000;

/**
 * Runs the bundle's files with a V8 code cache. Node's own compile cache is taken before any code has run; this one is
 * taken after a request to a model, so it also holds the functions that a session goes on to compile. Until there has
 * been such a run, a provisional cache serves.
 * @param {string} bundle
 * @param {string} mode Runs that execute different code keep different caches.
 * @returns {Entry}
 */
function loadBundle(bundle, mode) {
  /** @type {{ buildId: string }} */
  const { buildId } = JSON.parse(fs.readFileSync(path.join(bundle, "package.json"), "utf8"));
  const caches = isWritable(bundle) ? path.join(bundle, "code-cache") : path.join(cacheDir(), "code", buildId);
  // V8 checks little more than the length of the source, so the name has to identify the rest.
  const key = `${buildId}-${process.versions.v8}-${process.arch}-${mode}`;
  const nodeRequire = createRequire(path.join(bundle, "main.cjs"));
  /** @type {Map<string, unknown>} */
  const modules = new Map();
  /** @type {{ file: string, script: vm.Script, hasProvisional: boolean }[]} */
  const unsaved = [];

  /** @type {(id: string) => unknown} */
  const bundleRequire = (id) => {
    // The bundle asks for Node's own modules hundreds of times, and Node's loader is slow even when it has the answer.
    if (!modules.has(id)) modules.set(id, /^\.\/[^/]+\.cjs$/.test(id) ? load(id) : withDefaults(() => nodeRequire(id)));
    return modules.get(id);
  };

  /** @type {(id: string) => unknown} */
  const load = (id) => {
    const filename = path.join(bundle, id);
    const file = path.join(caches, `${path.basename(id, ".cjs")}-${key}`);
    const source = readAsFunction(filename);
    const final = readIfPresent(file);
    const cachedData = final ?? readIfPresent(`${file}.provisional`);
    const script = withDefaults(() => new vm.Script(source, { filename, cachedData }));
    if (cachedData) free(cachedData);
    const isCached = cachedData !== undefined && !script.cachedDataRejected;
    if (!(final && isCached)) unsaved.push({ file, script, hasProvisional: isCached });
    const module = { exports: {} };
    script.runInThisContext()(module.exports, bundleRequire, module, filename, bundle);
    return module.exports;
  };

  let hasRequested = false;
  /** @type {() => void} */
  const saveAll = () => {
    for (const { file, script, hasProvisional } of unsaved.splice(0)) {
      if (hasRequested) save(file, script);
      else if (!hasProvisional) save(`${file}.provisional`, script);
    }
  };
  subscribe("undici:request:create", (message) => {
    const { request } = /** @type {{ request: { method: string, contentLength: number | null } }} */ (message);
    if (request.method !== "POST") return;
    fitYoungGeneration(request.contentLength ?? 0);
    if (hasRequested) return;
    hasRequested = true;
    setTimeout(saveAll, SAVE_AFTER_REQUEST_MS).unref();
  });
  process.once("exit", saveAll);
  bePatient();
  return /** @type {Entry} */ (bundleRequire("./main.cjs"));
}

/**
 * Wrapped as bytes, since Node keeps a long Latin-1 string off V8's heap, and joining strings would copy it there.
 * @param {string} file
 * @returns {string}
 */
function readAsFunction(file) {
  const opening = "(function(exports,require,module,__filename,__dirname){";
  const closing = "\n})";
  const fd = fs.openSync(file, "r");
  const { size } = fs.fstatSync(fd);
  const bytes = Buffer.allocUnsafeSlow(opening.length + size + closing.length);
  bytes.write(opening);
  const read = fs.readSync(fd, bytes, opening.length, size, 0);
  fs.closeSync(fd);
  const end = opening.length + read + bytes.write(closing, opening.length + read);
  const source = bytes.toString(isAscii(bytes) ? "latin1" : "utf8", 0, end);
  free(bytes);
  return source;
}

/**
 * Gives a large buffer's memory back at once. The collector would get to it only after the peak of the start.
 * @param {Buffer} bytes
 * @returns {void}
 */
function free(bytes) {
  if (bytes.length > Buffer.poolSize) /** @type {ArrayBuffer} */ (bytes.buffer).transfer(0);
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
    fs.writeFileSync(
      scratch,
      withDefaults(() => script.createCachedData()),
    );
    fs.renameSync(scratch, file);
    fs.rmSync(`${file}.provisional`, { force: true });
  } catch {
    // Without a cache the next start is only slower.
    if (fs.existsSync(scratch)) fs.rmSync(scratch);
  }
}

module.exports = { loadBundle };
