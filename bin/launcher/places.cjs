const fs = require("node:fs");
const path = require("node:path");

/** The package's own folder. */
const root = path.join(__dirname, "..", "..");

/** @returns {string} */
function homeDir() {
  return process.env.HOME || require("node:os").homedir();
}

/** @returns {string} Where onecode keeps what it can make or fetch again. */
function cacheDir() {
  const xdg = process.env.XDG_CACHE_HOME;
  return path.join(xdg && path.isAbsolute(xdg) ? xdg : path.join(homeDir(), ".cache"), "onecode");
}

/**
 * @param {string} dir
 * @returns {boolean}
 */
function isWritable(dir) {
  try {
    fs.accessSync(dir, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} program
 * @returns {string[]} Every match. Relative entries of `PATH` are skipped: they lead into whatever project is open.
 */
function findOnPath(program) {
  const dirs = (process.env.PATH || "").split(path.delimiter).filter(path.isAbsolute);
  return dirs.map((dir) => path.join(dir, program)).filter((file) => fs.existsSync(file));
}

/**
 * Makes `target` appear whole or not at all: `fill` works in a scratch folder, which is then renamed. Of several
 * processes that race, the first wins and the others use its result.
 * @param {string} target
 * @param {(scratch: string) => Promise<void>} fill
 * @returns {Promise<void>}
 */
async function publish(target, fill) {
  const parent = path.dirname(target);
  fs.mkdirSync(parent, { recursive: true });
  sweepScratch(parent);
  const scratch = fs.mkdtempSync(path.join(parent, `.scratch-${process.pid}-`));
  try {
    await fill(scratch);
    fs.chmodSync(scratch, 0o755);
    try {
      fs.renameSync(scratch, target);
    } catch (error) {
      if (!fs.existsSync(target)) throw error;
    }
  } finally {
    remove(scratch);
  }
}

/**
 * Removes the scratch folders of processes that were killed.
 * @param {string} parent
 * @returns {void}
 */
function sweepScratch(parent) {
  for (const name of fs.readdirSync(parent)) {
    const owner = /^\.scratch-(\d+)-/.exec(name);
    if (owner && !isRunning(Number(owner[1]))) remove(path.join(parent, name));
  }
}

/**
 * @param {number} pid
 * @returns {boolean}
 */
function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === "EPERM";
  }
}

/**
 * @param {string} target
 * @returns {void}
 */
function remove(target) {
  fs.rmSync(target, { recursive: true, force: true });
}

module.exports = { root, homeDir, cacheDir, findOnPath, isRunning, isWritable, publish, remove };
