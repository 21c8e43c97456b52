const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { fetchNode } = require("./fetch-node.cjs");
const { MINIMUM_NODE, compareVersions, isSupported } = require("./node-version.cjs");
const { cacheDir, findOnPath, homeDir, remove } = require("./places.cjs");

const PROBE_TIMEOUT_MS = 10_000;

/**
 * A Node that can run onecode, for when the running one cannot. Rejects with a message for the user.
 * @returns {Promise<string>}
 */
async function findNode() {
  const { ONECODE_NODE, ONECODE_NO_NODE_DOWNLOAD } = process.env;
  if (ONECODE_NODE) {
    const named = (!ONECODE_NODE.includes("/") && findOnPath(ONECODE_NODE)[0]) || path.resolve(ONECODE_NODE);
    const version = versionOf(named);
    if (isSupported(version)) return named;
    throw tooOld(
      `ONECODE_NODE names ${ONECODE_NODE}, which ${version ? `is Node ${version}` : "does not run as Node"}.`,
    );
  }

  const fetched = path.join(cacheDir(), `node-24-${process.platform}-${process.arch}`);
  const fetchedNode = path.join(fetched, "bin", "node");
  const others = findOnPath("node").filter((node) => fs.realpathSync(node) !== process.execPath);
  const found = [...others, ...managedNodes(), fetchedNode].find(isUsable);
  if (found) return found;

  if (ONECODE_NO_NODE_DOWNLOAD && ONECODE_NO_NODE_DOWNLOAD !== "0") {
    throw tooOld("ONECODE_NO_NODE_DOWNLOAD is set, so none was fetched.");
  }
  try {
    // A cleaner may have removed part of an earlier fetch. Looking again spares one that another run has just finished.
    if (fs.existsSync(fetched) && !isUsable(fetchedNode)) remove(fetched);
    await fetchNode(fetched, isUsable);
    return fetchedNode;
  } catch (error) {
    throw tooOld(`Fetching one failed: ${/** @type {Error} */ (error).message}.`);
  }
}

/** @returns {string[]} What the usual version managers and Homebrew have installed, newest first within each. */
function managedNodes() {
  const { env } = process;
  const home = homeDir();
  const data = env.XDG_DATA_HOME || `${home}/.local/share`;
  const fnmDirs = env.FNM_DIR
    ? [env.FNM_DIR]
    : [`${data}/fnm`, `${home}/.fnm`, `${home}/Library/Application Support/fnm`];
  const folders = [
    `${env.NVM_DIR || `${home}/.nvm`}/versions/node`,
    ...fnmDirs.map((dir) => `${dir}/node-versions`),
    `${env.VOLTA_HOME || `${home}/.volta`}/tools/image/node`,
    `${env.ASDF_DATA_DIR || `${home}/.asdf`}/installs/nodejs`,
    `${env.MISE_DATA_DIR || `${data}/mise`}/installs/node`,
    `${env.NODENV_ROOT || `${home}/.nodenv`}/versions`,
    `${env.N_PREFIX || "/usr/local"}/n/versions/node`,
    `${env.HOMEBREW_PREFIX || "/opt/homebrew"}/Cellar/node`,
  ];
  return folders.flatMap((folder) =>
    listFolder(folder)
      .filter(isSupported)
      .sort((a, b) => compareVersions(b, a))
      .flatMap((version) => [`${folder}/${version}/bin/node`, `${folder}/${version}/installation/bin/node`]),
  );
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function listFolder(folder) {
  try {
    return fs.readdirSync(folder);
  } catch {
    // This version manager is not installed.
    return [];
  }
}

/**
 * @param {string} node
 * @returns {boolean}
 */
function isUsable(node) {
  return fs.existsSync(node) && isSupported(versionOf(node));
}

/**
 * @param {string} node
 * @returns {string} Empty if the program does not answer as Node does.
 */
function versionOf(node) {
  const { stdout } = spawnSync(node, ["--version"], { encoding: "utf8", timeout: PROBE_TIMEOUT_MS });
  return /^v(\d+\.\d+\.\d+)/.exec(stdout || "")?.[1] ?? "";
}

/**
 * @param {string} reason
 * @returns {Error}
 */
function tooOld(reason) {
  return new Error(
    `onecode requires Node >= ${MINIMUM_NODE}, and this is Node ${process.versions.node}. ${reason}\n` +
      "Install a newer Node (for example: nvm install 24), or set ONECODE_NODE to the path of one.",
  );
}

module.exports = { findNode };
