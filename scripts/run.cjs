// `node scripts/run.cjs <script> [arguments]` runs a development script, even in a fresh clone on an old Node.
const { endLike, runChild } = require("../bin/launcher/child.cjs");
const { fail } = require("../bin/launcher/launch.cjs");
const { prepareCheckout } = require("./checkout.cjs");

prepareCheckout("development")
  .then(({ node, env }) => runChild(node, process.argv.slice(2), { env }))
  .then(endLike, fail);
