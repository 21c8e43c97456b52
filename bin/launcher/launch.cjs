const { ensureBundle } = require("./bundle.cjs");
const { loadBundle } = require("./load.cjs");
const { root } = require("./places.cjs");

/**
 * @param {string[]} argv
 * @returns {Promise<void>}
 */
async function launch(argv) {
  const manifest = require("../../package.json");
  const bundle = await ensureBundle();
  const piVersion = manifest.dependencies["@earendil-works/pi-coding-agent"];
  if (argv[0] === "--version" || argv[0] === "-v") return console.log(`onecode ${manifest.version} (pi ${piVersion})`);
  await loadBundle(bundle, process.stdout.isTTY ? "tui" : "print").run(
    { version: manifest.version, piVersion, root, bundle },
    argv,
  );
}

module.exports = { launch };
