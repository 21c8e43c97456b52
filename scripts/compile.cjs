// `npm run compile`: builds the bundle if it is stale, and prints its folder.
const { ensureBundle } = require("../bin/launcher/bundle.cjs");
const { fail } = require("../bin/launcher/launch.cjs");

ensureBundle().then(console.log, fail);
