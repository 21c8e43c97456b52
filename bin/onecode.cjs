#!/usr/bin/env node
require("./launcher/launch.cjs").launch(process.argv.slice(2));
