const MINIMUM_NODE = require("../../package.json").engines.node.replace(">=", "");

/**
 * @param {string} a
 * @param {string} b
 * @returns {number}
 */
function compareVersions(a, b) {
  /** @type {(version: string) => number} */
  const rank = (version) => {
    const [, major = 0, minor = 0] = /(\d+)(?:\.(\d+))?/.exec(version) || [];
    return Number(major) * 1000 + Number(minor);
  };
  return rank(a) - rank(b);
}

/**
 * @param {string} version
 * @returns {boolean}
 */
function isSupported(version) {
  return compareVersions(version, MINIMUM_NODE) >= 0;
}

module.exports = { MINIMUM_NODE, compareVersions, isSupported };
