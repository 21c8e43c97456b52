#!/usr/bin/env node
// Even Node 6 parses this file. The launcher behind it runs on 14.18 and later, and finds a newer Node if it needs one.
const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);

if (major >= 16 || (major === 14 && minor >= 18)) {
  require("./launcher/launch.cjs").launch(process.argv.slice(2));
} else {
  const needed = require("../package.json").engines.node.replace(">=", ">= ");
  console.error(`onecode requires Node ${needed}, and this is Node ${process.versions.node}. Install a newer one.`);
  process.exitCode = 1;
}
